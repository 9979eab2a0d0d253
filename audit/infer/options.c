#include "audit/infer/options.h"

static void add_partition_list(struct history *history, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    history_add_partition(history, list);
    for (char **name = names; *name; name++)
        history_add_partition(history, *name);
}

static void add_options(struct history *history, const struct job_record *job)
{
    text_id key[] = {job->script_options, job->submit_options};
    bool added = false;
    uint32_t number = keyed_number(&history->options, key, sizeof key, &added);
    if (!added)
        return;
    struct job_options *options = KEYED_VALUE(&history->options, struct job_options, number);
    *options = JOB_OPTIONS_EMPTY;
    for (size_t i = 0; i < G_N_ELEMENTS(key); i++)
        job_options_parse(options, records_text(history->records, key[i]));
}

void options_build(struct history *history)
{
    const struct records *records = history->records;
    g_autofree bool *partition_seen = g_new0(bool, texts_count(records->texts));
    const struct job_record *previous = NULL;
    ARRAY_FOREACH (const struct job_record, job, records->jobs) {
        if (!previous || previous->submit_options != job->submit_options ||
            previous->script_options != job->script_options)
            add_options(history, job);
        if (!partition_seen[job->partition])
            add_partition_list(history, records_text(records, job->partition));
        partition_seen[job->partition] = true;
        previous = job;
    }
}

const struct job_options *options_of(const struct history *history, const struct job_record *job)
{
    text_id key[] = {job->script_options, job->submit_options};
    return KEYED_VALUE(&history->options, struct job_options,
                       keyed_find(&history->options, key, sizeof key));
}
