#include "audit/input/sacct/span.h"

#include <inttypes.h>
#include <time.h>

#include "audit/model/timed.h"

enum {
    /* Fewer jobs or holes than this prove nothing: refused submissions use up ids too. */
    ENOUGH = 20,
    /* A longer run of missing ids may be a new FirstJobId, or another cluster of a federation. */
    LONGEST_HOLE = 1000,
};

struct outline {
    int64_t first_submit, last_arrival, first_end, last_time;
    long open;
    bool one_user, one_account, one_state;
};

struct ids {
    int64_t present, missing, holes;
};

static struct outline outline_of(const struct records *records)
{
    const struct job_record *first = records_job(records, 0);
    struct outline outline = {.first_submit = NEVER,
                              .first_end = NEVER,
                              .one_user = first->user != 0,
                              .one_account = first->account != 0,
                              .one_state = true};
    ARRAY_FOREACH (struct job_record, job, records->jobs) {
        /* Eligible can be a --begin time in the future, so it counts only for jobs that ran. */
        int64_t arrival = MAX(job->submit, job->start ? MIN(job->eligible, job->start) : 0);
        outline.first_submit = MIN(outline.first_submit, job->submit);
        outline.last_arrival = MAX(outline.last_arrival, arrival);
        outline.first_end = MIN(outline.first_end, job->end ? job->end : NEVER);
        outline.last_time = MAX(outline.last_time, MAX(arrival, MAX(job->start, job->end)));
        outline.open += !job->end;
        outline.one_user &= job->user == first->user;
        outline.one_account &= job->account == first->account;
        outline.one_state &= job->state == first->state;
    }
    return outline;
}

/* Counts the ids between those of jobs submitted before `boundary`, and between those after. */
static void count_ids(const struct records *records, int64_t boundary, struct ids *early,
                      struct ids *late)
{
    g_autoptr(GArray) sorted = ARRAY_NEW(struct timed);
    int64_t unnumbered[2] = {0};
    uint32_t first_late = UINT32_MAX;
    ARRAY_FOREACH (struct job_record, job, records->jobs) {
        uint32_t id = job->job_id ? job->job_id : job->array_job_id;
        bool requeued = job->eligible != job->submit && !job->array_job_id;
        timed_add(sorted, id, 0);
        unnumbered[job->submit >= boundary] += !job->job_id;
        if (job->submit >= boundary && !requeued)
            first_late = MIN(first_late, job->array_job_id ? job->array_job_id : id);
    }
    timed_sort(sorted);
    for (uint32_t i = 0; i < sorted->len; i++) {
        int64_t step = i ? timed_at(sorted, i) - timed_at(sorted, i - 1) : 1;
        struct ids *ids = timed_at(sorted, i) > first_late ? late : early;
        ids->present += step > 0;
        ids->holes += step > 1;
        ids->missing += CLAMP(step - 1, 0, LONGEST_HOLE);
    }
    /* Tasks without ids of their own fill some of the holes. */
    struct ids *parts[] = {early, late};
    for (int i = 0; i < 2; i++) {
        parts[i]->present += unnumbered[i];
        parts[i]->missing -= MIN(parts[i]->missing, unnumbered[i]);
    }
}

/* A cluster that usually holds many jobs does not empty just as the last one arrives, unless the
 * jobs that were still there were left out. */
static bool drains_as_last_arrives(const struct records *records, const struct outline *outline)
{
    double job_seconds = 0;
    double remaining = 0;
    if (outline->open || outline->last_arrival <= outline->first_end)
        return false;
    ARRAY_FOREACH (struct job_record, job, records->jobs) {
        int64_t stay = MIN(job->end, outline->last_arrival) - MAX(job->submit, outline->first_end);
        job_seconds += (double)MAX(stay, 0);
        remaining += job->end > outline->last_arrival;
    }
    double usual = job_seconds / (double)(outline->last_arrival - outline->first_end);
    return usual >= ENOUGH && remaining * 10 < usual;
}

/* What the jobs have in common, if that is why so many ids are missing; or NULL. */
static const char *selection(const struct outline *outline, struct ids ids)
{
    if (outline->one_user && ids.missing >= 2 && ids.missing * 5 >= ids.present)
        return "are all one user's";
    if (ids.holes < ENOUGH / 4 || ids.missing * 2 < ids.present)
        return NULL;
    if (outline->one_account)
        return "are all one account's";
    if (outline->one_state)
        return "are all in one state";
    return ids.holes >= ENOUGH && ids.missing > ids.present ? "seem to be a selection" : NULL;
}

static const char *local_text(int64_t time, char buffer[32])
{
    time_t moment = time;
    struct tm local;
    strftime(buffer, 32, "%Y-%m-%dT%H:%M:%S", localtime_r(&moment, &local));
    return buffer;
}

void sacct_span_assess(struct records *records, bool known_complete)
{
    struct coverage *coverage = &records->coverage[TABLE_JOBS];
    if (!records->jobs->len)
        return;
    struct outline outline = outline_of(records);
    struct ids early = {0};
    struct ids late = {0};
    count_ids(records, outline.first_end, &early, &late);
    struct ids all = {early.present + late.present, early.missing + late.missing,
                      early.holes + late.holes};
    /* sacct -S leaves out the jobs that had ended by then, but not older ones that had not. */
    bool begins_late =
        early.missing >= ENOUGH && early.missing * 4 >= early.present && late.present >= ENOUGH;
    const char *common = selection(&outline, begins_late || !outline.one_user ? late : all);
    char time[32];
    coverage->first = outline.first_submit;
    coverage->last = outline.last_time;
    if (known_complete)
        return;
    if (common) {
        records->gaps |= GAP_OTHER_JOBS;
        records_note(records,
                     "The jobs %s, and at least %" PRId64 " ids between them are missing, so nodes "
                     "would look freer than they were. Export all jobs, with sacct -a.",
                     common, begins_late ? late.missing : all.missing);
    } else if (begins_late && drains_as_last_arrives(records, &outline)) {
        records->gaps |= GAP_OTHER_JOBS;
        records_note(records,
                     "These are only the jobs that ended in a period, from %s, so nodes would look "
                     "freer than they were. Export with -S and -E, but without -s.",
                     local_text(outline.first_end, time));
    } else if (begins_late) {
        /* With -E in the past, later arrivals are missing while earlier jobs run on. */
        coverage->first = outline.first_end;
        coverage->last = MAX(outline.last_arrival, outline.first_end);
        records_note(records, "sacct's output lacks the jobs that ended before %s.",
                     local_text(outline.first_end, time));
    }
}

void sacct_span_check_window(struct records *records)
{
    const struct coverage *held = &records->coverage[TABLE_JOBS];
    bool has_older_jobs = false;
    ARRAY_FOREACH (struct job_record, job, records->jobs)
        has_older_jobs |= job->submit < held->first;
    if (!has_older_jobs || records->gaps & GAP_OTHER_JOBS)
        return;
    /* The export began some time before the first job that it holds ended. */
    int64_t slack = MAX(HOUR, ENOUGH * (held->last - held->first) / records->jobs->len);
    char time[32];
    if (records->window.start >= held->first - slack)
        return;
    records->gaps |= GAP_OTHER_JOBS;
    records_note(records,
                 "The window begins before the export does, so nodes would look freer than they "
                 "were. Use -S %s or later.",
                 local_text(held->first, time));
}
