#include "audit/simulate/workload.h"

#include "audit/infer/options.h"
#include "audit/infer/outages.h"
#include "audit/infer/policies.h"
#include "audit/infer/priority.h"
#include "audit/infer/runs.h"
#include "audit/infer/task_lists.h"
#include "audit/model/slurm_text.h"
#include "audit/replay/occupancy.h"
#include "audit/simulate/pinning.h"
#include "audit/simulate/run_times.h"

#include <math.h>

/* Slurm cuts off the decimals of a priority, and a row is written up to seconds after that. */
#define PRIORITY_SLACK 2.0

static bool started_before(const struct job_record *job, int64_t time)
{
    return job_ran(job) && job->start < time;
}

static struct errand read_errand(const struct history *recorded, const struct job_record *job)
{
    bool finished = job_ran(job) && job->end;
    bool stays = job->state == JOB_PREEMPTED || job->state <= JOB_SUSPENDED;
    return (struct errand){
        .seconds = finished ? MAX(job->end, job->start) - job->start : 0,
        .cancelled = job_ran(job) ? 0 : job->end,
        .outcome = finished && !stays ? job->state : JOB_COMPLETED,
        .is_open = !job_is_copy(job) && job->submit < recorded->window.end &&
                   (!job->end || job->end > recorded->window.start),
        .estimated = !finished,
    };
}

/* Time spent suspended is not run time. Only what began before the window stays on record. */
static void take_out_suspensions(struct workload *workload, int64_t start)
{
    GArray *suspensions = workload->records->suspensions;
    guint kept = 0;
    ARRAY_FOREACH (struct suspension_record, pause, suspensions) {
        const struct job_record *job = workload_job(workload, pause->job);
        struct errand *errand = workload_errand(workload, pause->job);
        int64_t length = (pause->end ? pause->end : job->end) - pause->start;
        errand->seconds -= (uint32_t)CLAMP(length, 0, errand->seconds);
        if (pause->start >= start || !started_before(job, start))
            continue;
        if (errand->is_open && pause->end > start)
            pause->end = 0;
        ARRAY_DATA(suspensions, struct suspension_record)[kept++] = *pause;
    }
    g_array_set_size(suspensions, kept);
}

/* The model preempts for itself, so the attempts that real preemption made are one job again: it
 * arrives with the first, and runs for as long as the last. */
static void join_attempts(struct workload *workload, bool *joined)
{
    g_autoptr(GHashTable) interrupted = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) order = ARRAY_NEW(struct timed);
    for (uint32_t row = 0; row < workload->errands->len; row++)
        if (workload_errand(workload, row)->is_open)
            timed_add(order, workload_job(workload, row)->submit, row);
    timed_sort(order);
    ARRAY_FOREACH (const struct timed, attempt, order) {
        const struct job_record *job = workload_job(workload, attempt->item);
        struct errand *errand = workload_errand(workload, attempt->item);
        gpointer id = GUINT_TO_POINTER(job->job_id);
        struct errand *first = g_hash_table_lookup(interrupted, id);
        if (first) {
            *first = *errand;
            joined[attempt->item] = true;
        }
        first = first ? first : errand;
        if (job->state == JOB_PREEMPTED) {
            first->estimated = true;
            g_hash_table_insert(interrupted, id, first);
        } else {
            g_hash_table_remove(interrupted, id);
        }
    }
}

struct priority_reading {
    const struct history *recorded;
    struct workload *workload;
    uint64_t *seen_at; /* for each association: the submit time and id of the latest sample */
    GHashTable *array_boosts; /* by array id */
};

/* A task's priority is stored as it starts, so only the array's own row tells anything. */
static void read_priority(struct priority_reading *reading, uint32_t row, const struct bid *bid)
{
    const struct history *recorded = reading->recorded;
    const struct job_record *job = records_job(recorded->records, row);
    const struct site *site = history_site_at(recorded, job->submit);
    const char *typed = options_of(recorded, job)->partition;
    if (!site->cluster->priority.multifactor || !job->priority ||
        (job->array_job_id && job->array_job_id != job->job_id))
        return;
    double weight = site->cluster->priority.weight_fairshare;
    double rest = job->priority - priority_of_request(recorded, site, bid, job->submit) -
                  priority_of_partition(site, bid->partition);
    double beyond = rest - CLAMP(rest, 0, weight);
    int assoc = history_payer(recorded, bid->payer)->assoc;
    uint64_t order = (uint64_t)job->submit << 32 | job->job_id;
    /* Which of several partitions the stored priority was for is not known. */
    if (strchr(typed ? typed : records_text(recorded->records, job->partition), ','))
        return;
    /* An array's row is written again for its last task, by then with the age that it has. */
    if (job->array_job_id ? beyond < -PRIORITY_SLACK : fabs(beyond) > PRIORITY_SLACK) {
        int32_t boost = (int32_t)CLAMP(beyond, -INT32_MAX, INT32_MAX);
        workload_errand(reading->workload, row)->boost = boost;
        if (job->array_job_id)
            g_hash_table_insert(reading->array_boosts, GUINT_TO_POINTER(job->array_job_id),
                                GINT_TO_POINTER(boost));
    } else if (weight > 0 && assoc != NONE && !job->array_job_id &&
               job->submit < recorded->window.start && order > reading->seen_at[assoc]) {
        reading->seen_at[assoc] = order;
        reading->workload->shares_seen[assoc] = (rest - beyond) / weight;
    }
}

static void read_priorities(struct workload *workload, const struct history *recorded)
{
    guint assocs = recorded->records->assocs->len;
    g_autofree uint64_t *seen_at = g_new0(uint64_t, assocs);
    g_autoptr(GHashTable) array_boosts = g_hash_table_new(NULL, NULL);
    struct priority_reading reading = {recorded, workload, seen_at, array_boosts};
    workload->shares_seen = g_new(double, assocs);
    for (guint i = 0; i < assocs; i++)
        workload->shares_seen[i] = NONE;
    for (uint32_t i = 0; i < history_run_count(recorded); i++) {
        const struct run *run = history_run(recorded, i);
        read_priority(&reading, run->job,
                      &(struct bid){recorded->request_of[run->job], run->payer, run->partition, 0});
    }
    ARRAY_FOREACH (const struct cohort, cohort, recorded->cohorts) {
        for (uint32_t m = 0; m < cohort->member_count; m++) {
            uint32_t row = history_member(recorded, cohort->first_member + m)->job;
            if (!job_ran(records_job(recorded->records, row)))
                read_priority(&reading, row, cohort_bids(recorded, cohort));
        }
    }
    for (uint32_t row = 0; g_hash_table_size(array_boosts) && row < workload->errands->len; row++) {
        gpointer array = GUINT_TO_POINTER(workload_job(workload, row)->array_job_id);
        if (array)
            workload_errand(workload, row)->boost =
                GPOINTER_TO_INT(g_hash_table_lookup(array_boosts, array));
    }
}

static void make_pending(struct job_record *job)
{
    if (job_ran(job) && (!job->eligible || (job->eligible == UNLIMITED && !job->array_job_id)))
        job->eligible = job->submit;
    job->start = job->end = job->modified = 0;
    job->nodelist = job->node_shares = job->tres_alloc = 0;
    job->state = JOB_PENDING;
    job->flags = 0;
}

static void add_row(GArray *jobs, GArray *errands, const struct job_record *job,
                    const struct errand *errand)
{
    g_array_append_vals(jobs, job, 1);
    g_array_append_vals(errands, errand, 1);
}

/* Gives each task of a row of unsplit ones its own row, and leaves out the joined attempts and
 * the jobs that came after the window, whose real runs do not belong in a simulated history. */
static void arrange_rows(struct workload *workload, const struct history *recorded,
                         const bool *joined)
{
    guint count = workload->errands->len;
    GArray *jobs = g_array_sized_new(FALSE, TRUE, sizeof(struct job_record), count);
    GArray *errands = g_array_sized_new(FALSE, TRUE, sizeof(struct errand), count);
    g_autofree uint32_t *moved_to = g_new(uint32_t, count);
    for (uint32_t row = 0; row < count; row++) {
        struct job_record job = *workload_job(workload, row);
        const struct errand *errand = workload_errand(workload, row);
        const char *tasks = errand->is_open ? task_lists_text(recorded, row) : NULL;
        uint32_t first = 0;
        uint32_t last = 0;
        uint32_t step = 0;
        moved_to[row] = jobs->len;
        if (joined[row] || job.submit >= recorded->window.end)
            continue;
        if (!tasks)
            add_row(jobs, errands, &job, errand);
        job.array_tasks = 0;
        while (tasks && task_list_next(&tasks, &first, &last, &step))
            for (job.array_task_id = first; job.array_task_id <= last; job.array_task_id += step)
                add_row(jobs, errands, &job, errand);
    }
    ARRAY_FOREACH (struct suspension_record, pause, workload->records->suspensions)
        pause->job = moved_to[pause->job];
    g_array_unref(workload->records->jobs);
    g_array_unref(workload->errands);
    workload->records->jobs = jobs;
    workload->errands = errands;
}

/* A job that was running keeps its start. Its end is the audit's, unless it was preempted. */
static void carry_over_runs(struct workload *workload, const struct history *recorded)
{
    int64_t start = recorded->window.start;
    for (uint32_t i = 0; i < history_run_count(recorded); i++) {
        const struct run *run = history_run(recorded, i);
        struct errand *errand = workload_errand(workload, run->job);
        bool preempted = workload_job(workload, run->job)->state == JOB_PREEMPTED;
        if (!started_before(workload_job(workload, run->job), start))
            continue;
        errand->is_open &= run->end > start;
        errand->estimated &= preempted;
        uint32_t length = run->end - workload_job(workload, run->job)->start;
        if (preempted)
            errand->seconds = MAX(errand->seconds, length);
        else if (!workload_job(workload, run->job)->end)
            errand->seconds = length;
    }
}

/* What the queue looked like, and when nodes slept or were busy with an epilog. */
static void forget_real_schedule(struct records *records)
{
    guint kept = 0;
    ARRAY_FOREACH (const struct event_record, event, records->events)
        if (!event->node || !status_in_service(outage_status(event)))
            g_array_index(records->events, struct event_record, kept++) = *event;
    g_array_set_size(records->events, kept);
    g_array_set_size(records->sightings, 0);
    g_array_set_size(records->scheduler_reports, 0);
}

struct workload *workload_create(const struct history *recorded)
{
    const struct records *records = recorded->records;
    struct workload *workload = g_new0(struct workload, 1);
    g_autofree bool *joined = g_new0(bool, records->jobs->len);
    workload->records = records_copy(records);
    workload->records->window = recorded->window;
    forget_real_schedule(workload->records);
    workload->errands = g_array_sized_new(FALSE, TRUE, sizeof(struct errand), records->jobs->len);
    ARRAY_FOREACH (const struct job_record, job, records->jobs) {
        struct errand errand = read_errand(recorded, job);
        g_array_append_val(workload->errands, errand);
    }
    take_out_suspensions(workload, recorded->window.start);
    join_attempts(workload, joined);
    pinning_apply(workload, recorded);
    run_times_estimate(workload, joined);
    carry_over_runs(workload, recorded);
    read_priorities(workload, recorded);
    for (uint32_t row = 0; row < records->jobs->len; row++)
        if (workload_errand(workload, row)->is_open &&
            !started_before(workload_job(workload, row), recorded->window.start))
            make_pending(workload_job(workload, row));
    arrange_rows(workload, recorded, joined);
    return workload;
}

struct workload *workload_copy(const struct workload *workload)
{
    struct workload *copy = g_new(struct workload, 1);
    *copy = (struct workload){
        records_copy(workload->records),
        g_array_append_vals(ARRAY_NEW(struct errand), workload->errands->data,
                            workload->errands->len),
        g_memdup(workload->shares_seen, workload->records->assocs->len * (guint)sizeof(double)),
    };
    return copy;
}

void workload_destroy(struct workload *workload)
{
    if (!workload)
        return;
    records_destroy(workload->records);
    g_array_unref(workload->errands);
    g_free(workload->shares_seen);
    g_free(workload);
}
