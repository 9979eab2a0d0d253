#include "audit/infer/cohorts.h"

#include "audit/infer/bids.h"
#include "audit/infer/hold_ups.h"
#include "audit/infer/phases.h"
#include "audit/infer/policies.h"
#include "audit/infer/runs.h"
#include "audit/infer/sightings.h"
#include "audit/infer/task_lists.h"
#include "audit/model/reasons.h"

#include <stdlib.h>
#include <string.h>

/* Jobs of one second wait alike if all of this is equal. */
struct likeness {
    uint32_t array_job_id, eligible, request, partition, assoc_id, qos_id, user, reservation_id;
    uint32_t submit_options, script_options, lone_job, prelude_start, prelude, reason;
    uint32_t throttled;  /* a task of its array was, by its reason or its late time_eligible */
    uint32_t sighted_as; /* a job id */
};

struct waiting {
    struct likeness likeness;
    uint32_t leave, task, job;
};

struct gathering {
    struct history *history;
    struct bid_maker bids;
    struct hold_ups hold_ups;
    GArray *second; /* struct waiting: the jobs submitted in one second */
    GHashTable *first_component;
};

uint32_t job_leave(const struct job_record *job)
{
    uint32_t leave = job_ran(job) ? job->start : job->end;
    return leave ? MAX(leave, job->submit) : UNLIMITED;
}

/* The stored reasons that can name a cause of which nothing else is left. */
static uint16_t telling_reason(unsigned reason)
{
    enum owner_kind owner = OWNER_ASSOC;
    enum policy_field limit = POLICY_GRP_JOBS;
    if (reason == REASON_PARTITION_INACTIVE)
        return REASON_PARTITION_DOWN;
    bool telling = reason == REASON_PARTITION_DOWN || reason == REASON_NODE_NOT_AVAILABLE ||
                   reason == REASON_LICENSES || reason == REASON_RESERVATION ||
                   reason_is_limit(reason, &owner, &limit);
    return telling ? (uint16_t)reason : REASON_NONE;
}

/* Each component of a heterogeneous job, and an array's row that no list of tasks could name. */
static bool waits_alone(const struct job_record *job)
{
    bool has_list = job->array_tasks && job->array_task_id == UNSET;
    return job->het_job_id || (job->array_job_id && job->array_task_id > INT32_MAX && !has_list);
}

static struct waiting describe(const struct history *history, uint32_t number)
{
    const struct job_record *job = records_job(history->records, number);
    uint32_t prelude_start = 0;
    enum prelude prelude = history_prelude(history, number, &prelude_start);
    uint32_t eligible = job->eligible ? MAX(job->eligible, job->submit) : UNLIMITED;
    if (job_ran(job))
        eligible = MIN(eligible, job_leave(job));
    struct sightings seen = sightings_of(history, job);
    return (struct waiting){
        {job->array_job_id, eligible, history->request_of[number], job->partition, job->assoc_id,
         job->qos_id, job->user, job->reservation_id, job->submit_options, job->script_options,
         waits_alone(job) ? number + 1 : 0, prelude_start, prelude,
         job->array_job_id || job->reason == REASON_NONE ? REASON_NONE
                                                         : telling_reason(job->reason),
         false, seen.count ? seen.items[0]->job_id : 0},
        job_leave(job),
        job->array_job_id ? job->array_task_id : job->job_id,
        number,
    };
}

static int by_array(const void *a, const void *b)
{
    const struct waiting *x = a;
    const struct waiting *y = b;
    if (x->likeness.array_job_id != y->likeness.array_job_id)
        return COMPARE(x->likeness.array_job_id, y->likeness.array_job_id);
    return x->task != y->task ? COMPARE(x->task, y->task) : COMPARE(x->job, y->job);
}

static int by_likeness(const void *a, const void *b)
{
    const struct waiting *x = a;
    const struct waiting *y = b;
    int order = memcmp(&x->likeness, &y->likeness, sizeof x->likeness);
    if (order)
        return order;
    return x->leave != y->leave ? COMPARE(x->leave, y->leave) : by_array(a, b);
}

/* Rows mostly come in order already. */
static void sort(struct waiting *jobs, size_t count, int (*compare)(const void *, const void *))
{
    for (size_t i = 1; i < count; i++) {
        if (compare(&jobs[i - 1], &jobs[i]) > 0) {
            qsort(jobs, count, sizeof *jobs, compare);
            return;
        }
    }
}

/* A task's own time_eligible is when the throttle last let go, so the array's earliest counts.
 * If even that task was throttled, earlier ones lie outside the window. */
static void date_array(struct gathering *gathering, struct waiting *tasks, size_t count)
{
    const struct history *history = gathering->history;
    const struct waiting *first = tasks;
    g_autofree uint32_t *own_rows = g_new(uint32_t, count);
    size_t own_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (tasks[i].likeness.eligible < first->likeness.eligible)
            first = &tasks[i];
        if (tasks[i].task != UNSET)
            own_rows[own_count++] = tasks[i].task;
    }
    const struct job_record *job = records_job(history->records, first->job);
    bool throttled = job->reason == REASON_ARRAY_THROTTLE || job->eligible == UNLIMITED;
    uint32_t eligible =
        throttled && (job->submit < history->window.start || job->eligible == UNLIMITED)
            ? job->submit
            : first->likeness.eligible;
    for (size_t i = 0; i < count && !throttled; i++) {
        job = records_job(history->records, tasks[i].job);
        throttled =
            job->reason == REASON_ARRAY_THROTTLE || job->eligible > (int64_t)eligible + CLOCK_SLACK;
    }
    for (size_t i = 0; i < count; i++) {
        tasks[i].likeness.eligible = eligible;
        tasks[i].likeness.throttled = throttled;
        if (records_job(history->records, tasks[i].job)->array_tasks)
            task_lists_add(gathering->history, tasks[i].job, own_rows, own_count);
    }
}

static void link_component(struct gathering *gathering, struct cohort *cohort, uint32_t het_job_id)
{
    GArray *cohorts = gathering->history->cohorts;
    gpointer key = GUINT_TO_POINTER(het_job_id);
    guint first = GPOINTER_TO_UINT(g_hash_table_lookup(gathering->first_component, key));
    struct cohort *leader = first ? &g_array_index(cohorts, struct cohort, first - 1) : NULL;
    if (!leader || cohort_end(gathering->history, leader) <= cohort->submit) {
        g_hash_table_insert(gathering->first_component, key, GUINT_TO_POINTER(cohorts->len + 1));
        return;
    }
    cohort->next_component =
        leader->next_component == NONE ? (int32_t)first - 1 : leader->next_component;
    leader->next_component = (int32_t)cohorts->len;
}

static void add_members(struct history *history, struct cohort *cohort, const struct waiting *jobs,
                        size_t count)
{
    const struct waiting *head = NULL;
    for (size_t i = 0; i < count; i++) {
        struct member member = {jobs[i].job, jobs[i].leave, task_lists_count(history, jobs[i].job),
                                0};
        g_array_append_val(history->members, member);
        cohort->started |= job_ran(records_job(history->records, jobs[i].job));
        if (member.leave < history->window.end && (!i || jobs[i - 1].leave != member.leave))
            timed_add(history->departures, member.leave, history->cohorts->len);
    }
    for (size_t i = count; i-- > 0;) {
        if (!head || jobs[i].task <= head->task)
            head = &jobs[i];
        g_array_index(history->members, struct member, cohort->first_member + i).head = head->job;
    }
    cohort->job_id = head->likeness.array_job_id ? head->likeness.array_job_id : head->task;
}

static void add_cohort(struct gathering *gathering, const struct waiting *jobs, size_t count)
{
    struct history *history = gathering->history;
    const struct job_record *job = records_job(history->records, jobs->job);
    struct cohort cohort = {
        .submit = job->submit,
        .eligible = jobs->likeness.eligible,
        .first_member = history->members->len,
        .member_count = (uint32_t)count,
        .prelude_start = jobs->likeness.prelude_start,
        .next_component = NONE,
        .sighted = jobs->likeness.sighted_as != 0,
        .is_array = job->array_job_id != 0,
        .asks_reservation = job->reservation_id != 0,
        .label = history_add_partition(history, records_text(history->records, job->partition)),
        .reason = telling_reason(job->reason),
        .prelude = (uint8_t)jobs->likeness.prelude,
    };
    cohort.throttle =
        policies_throttle(history->policies, job->array_job_id, &cohort.throttle_gauge);
    cohort.throttle_unknown = jobs->likeness.throttled && cohort.throttle_gauge == NONE;
    add_members(history, &cohort, jobs, count);
    bid_maker_fill(&gathering->bids, jobs->job, &cohort);
    if (cohort.eligible > cohort.submit)
        hold_ups_explain(&gathering->hold_ups, job, &cohort);
    phases_add(history, &cohort);
    if (job->het_job_id)
        link_component(gathering, &cohort, job->het_job_id);
    g_array_append_val(history->cohorts, cohort);
}

static void gather_second(struct gathering *gathering, uint32_t submit)
{
    const struct history *history = gathering->history;
    struct waiting *jobs = ARRAY_DATA(gathering->second, struct waiting);
    size_t count = gathering->second->len;
    sort(jobs, count, by_array);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && jobs[end].likeness.array_job_id == jobs[first].likeness.array_job_id)
            end++;
        if (jobs[first].likeness.array_job_id)
            date_array(gathering, jobs + first, end - first);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (jobs[i].leave > MAX(submit, history->window.start) &&
            task_lists_count(history, jobs[i].job))
            jobs[kept++] = jobs[i];
    sort(jobs, kept, by_likeness);
    for (size_t first = 0, end = 0; first < kept; first = end) {
        while (end < kept &&
               memcmp(&jobs[end].likeness, &jobs[first].likeness, sizeof jobs->likeness) == 0)
            end++;
        add_cohort(gathering, jobs + first, end - first);
    }
    g_array_set_size(gathering->second, 0);
}

void cohorts_build(struct history *history)
{
    const struct records *records = history->records;
    struct gathering gathering = {.history = history,
                                  .second = g_array_new(FALSE, FALSE, sizeof(struct waiting)),
                                  .first_component = g_hash_table_new(NULL, NULL)};
    g_autoptr(GArray) order =
        g_array_sized_new(FALSE, FALSE, sizeof(struct timed), records->jobs->len);
    for (uint32_t j = 0; j < records->jobs->len; j++)
        if (records_job(records, j)->submit < history->window.end &&
            !job_is_copy(records_job(records, j)))
            timed_add(order, records_job(records, j)->submit, j);
    timed_sort(order);

    bid_maker_init(&gathering.bids, history);
    hold_ups_init(&gathering.hold_ups, history);
    for (uint32_t i = 0; i < order->len; i++) {
        struct waiting waiting = describe(history, timed_item(order, i));
        g_array_append_val(gathering.second, waiting);
        if (timed_at(order, i + 1) != timed_at(order, i))
            gather_second(&gathering, (uint32_t)timed_at(order, i));
    }
    timed_sort(history->departures);
    hold_ups_clear(&gathering.hold_ups);
    bid_maker_clear(&gathering.bids);
    g_hash_table_unref(gathering.first_component);
    g_array_unref(gathering.second);
}
