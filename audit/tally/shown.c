#include "audit/tally/shown.h"

#include "audit/infer/policies.h"

const char *job_qos_name(const struct history *history, const struct job_record *job)
{
    int qos = policies_find_owner(history->policies, OWNER_QOS, job->qos_id);
    return qos == NONE ? "" : records_text(history->records, history_owner(history, qos)->name);
}

static bool passes(const char *const *list, const char *name)
{
    return !list || g_strv_contains(list, name);
}

static bool any_passes(const char *const *list, const char *names)
{
    g_auto(GStrv) split = g_strsplit(names, ",", 0);
    for (char **name = split; *name; name++)
        if (passes(list, *name))
            return true;
    return false;
}

bool filter_shows(const struct filter *filter, const struct history *history,
                  const struct job_record *job)
{
    const struct records *records = history->records;
    return passes(filter->users, records_text(records, job->user)) &&
           passes(filter->accounts, records_text(records, job->account)) &&
           (!filter->qos || passes(filter->qos, job_qos_name(history, job))) &&
           (!filter->partitions ||
            any_passes(filter->partitions, records_text(records, job->partition)));
}
