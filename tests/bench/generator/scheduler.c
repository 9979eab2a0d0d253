#include "tests/bench/generator/scheduler.h"

#include "audit/model/reasons.h"
#include "tests/bench/generator/rows.h"

#include <string.h>

/* Slurm's default for bf_max_job_array_resv. */
enum { ARRAY_BOOKINGS = 20, NODE_DAYS_BETWEEN_DRAINS = 300 };

struct drain {
    int node;
    int64_t ordered, until; /* `until` is 0 while jobs still run there */
};

struct scheduler {
    struct world *world;
    struct machine machine;
    int64_t now;
    GPtrArray *queue; /* struct submission * */
    bool sorted;
    GSequence *running; /* struct tenant *, by end */
    GArray *drains;
    int *bookings; /* for each partition */
};

static int by_end(const void *a, const void *b, void *unused)
{
    const struct tenant *x = a, *y = b;
    (void)unused;
    return x->end != y->end ? COMPARE(x->end, y->end) : COMPARE(x->row, y->row);
}

/* Every job ages at the same rate, so the order of two jobs never changes. */
static int64_t standing(const struct world *world, const struct submission *submission)
{
    const struct priority_settings *priority = &world->cluster->priority;
    return (int64_t)world_association(world, submission->owner)->fair_share * priority->max_age -
           submission->eligible * priority->weight_age;
}

static int by_priority(const void *a, const void *b, void *world)
{
    const struct submission *x = *(struct submission *const *)a;
    const struct submission *y = *(struct submission *const *)b;
    int order = COMPARE(y->partition->priority_tier, x->partition->priority_tier);
    return order ? order : COMPARE(standing(world, y), standing(world, x));
}

static int gpus_of(const struct submission *submission)
{
    return submission->need.gpus_per_node * submission->need.nodes;
}

static void charge(struct world *world, struct submission *submission, int sign)
{
    submission->running += sign;
    world_association(world, submission->owner)->gpus_in_use += sign * gpus_of(submission);
    for (int at = submission->owner; at != NONE; at = world_association(world, at)->parent)
        world_association(world, at)->cpus_in_use += sign * submission->need.cpus;
}

static void end_job(struct scheduler *scheduler, struct tenant *tenant, enum job_state state)
{
    rows_end(scheduler->world, tenant->row, scheduler->now, state);
    machine_vacate(&scheduler->machine, tenant, scheduler->now);
    charge(scheduler->world, tenant->submission, -1);
    g_sequence_remove(tenant->place);
}

static void start_job(struct scheduler *scheduler, struct submission *submission, bool in_pass)
{
    const GArray *portions = scheduler->machine.portions;
    ARRAY_FOREACH (const struct portion, portion, portions)
        for (struct tenant *victim; (victim = machine_victim(&scheduler->machine, portion));)
            end_job(scheduler, victim, JOB_PREEMPTED);
    double run_time = submission->run_time * g_rand_double_range(scheduler->world->random, .7, 1.3);
    size_t size = portions->len * sizeof(struct portion);
    struct tenant *tenant = g_malloc(sizeof *tenant + size);
    tenant->submission = submission;
    tenant->due = scheduler->now + submission->time_limit;
    tenant->end = MIN(scheduler->now + (int64_t)run_time, tenant->due);
    tenant->portion_count = (int)portions->len;
    memcpy(tenant->portions, portions->data, size);
    tenant->row = rows_start(scheduler->world, tenant, scheduler->now, in_pass);
    tenant->place = g_sequence_insert_sorted(scheduler->running, tenant, by_end, NULL);
    machine_occupy(&scheduler->machine, tenant);
    charge(scheduler->world, submission, 1);
    submission->started++;
}

/* What keeps the next task from being considered for nodes at all, or REASON_NONE. */
static unsigned obstacle(const struct scheduler *scheduler, const struct submission *submission)
{
    const struct world *world = scheduler->world;
    if (scheduler->now < submission->eligible)
        return REASON_BEGIN_TIME;
    if (submission->time_limit > (int)submission->partition->max_time * MINUTE)
        return reason_from_name("PartitionTimeLimit");
    if (submission->throttle && submission->running >= submission->throttle)
        return REASON_ARRAY_THROTTLE;
    if (world_association(world, submission->owner)->gpus_in_use + gpus_of(submission) >
        world->gpus_per_user)
        return reason_for_limit(OWNER_QOS, POLICY_MAX_TRES_PER_USER, "gres");
    for (int at = submission->owner; at != NONE; at = world_association(world, at)->parent) {
        const struct association *account = world_association(world, at);
        if (account->cpu_cap && account->cpus_in_use + submission->need.cpus > account->cpu_cap)
            return reason_for_limit(OWNER_ASSOC, POLICY_GRP_TRES, "cpu");
    }
    if (scheduler->now < world->maintenance.end &&
        scheduler->now + submission->time_limit > world->maintenance.start)
        return REASON_NODE_NOT_AVAILABLE;
    return REASON_NONE;
}

static void book(struct scheduler *scheduler, struct submission *submission)
{
    const struct world *world = scheduler->world;
    int *bookings = &scheduler->bookings[submission->partition - world->cluster->partitions];
    int copies = MIN(submission->tasks - submission->started, ARRAY_BOOKINGS);
    submission->reason = *bookings ? REASON_PRIORITY : REASON_RESOURCES;
    while (copies-- && *bookings < world->shape->plan_depth &&
           machine_book(&scheduler->machine, submission, scheduler->now, world->maintenance))
        ++*bookings;
}

static void consider(struct scheduler *scheduler, struct submission *submission, bool in_pass)
{
    while (submission->started < submission->tasks) {
        unsigned reason = obstacle(scheduler, submission);
        if (reason) {
            submission->reason = (uint16_t)reason;
            return;
        }
        if (!machine_place(&scheduler->machine, submission, scheduler->now)) {
            book(scheduler, submission);
            return;
        }
        start_job(scheduler, submission, in_pass);
    }
}

/* Returns false once the node is back. Slurm records a drain only when the node is empty. */
static bool follow_drain(struct scheduler *scheduler, struct drain *drain)
{
    struct host *host = &scheduler->machine.hosts[drain->node];
    if (!drain->until && !host->stays->len) {
        drain->until = scheduler->now + world_between(scheduler->world, 4, 60) * HOUR;
        rows_drain(scheduler->world, drain->node,
                   (struct period){MAX(drain->ordered, host->last_vacated), drain->until});
    }
    host->draining = !drain->until || scheduler->now < drain->until;
    return host->draining;
}

static void drain_nodes(struct scheduler *scheduler)
{
    struct world *world = scheduler->world;
    double node_days = (double)world->cluster->node_count * world->shape->bf_interval / DAY;
    if (world_chance(world, node_days / NODE_DAYS_BETWEEN_DRAINS)) {
        struct drain drain = {world_between(world, 0, world->cluster->node_count - 1),
                              scheduler->now, 0};
        if (!scheduler->machine.hosts[drain.node].draining)
            g_array_append_val(scheduler->drains, drain);
    }
    for (guint i = scheduler->drains->len; i--;)
        if (!follow_drain(scheduler, &g_array_index(scheduler->drains, struct drain, i)))
            g_array_remove_index(scheduler->drains, i);
}

static void run_pass(struct scheduler *scheduler)
{
    GPtrArray *queue = scheduler->queue;
    guint kept = 0;
    drain_nodes(scheduler);
    machine_begin_pass(&scheduler->machine);
    memset(scheduler->bookings, 0, scheduler->world->cluster->partition_count * sizeof(int));
    if (!scheduler->sorted)
        g_ptr_array_sort_with_data(queue, by_priority, scheduler->world);
    scheduler->sorted = true;
    for (guint i = 0; i < queue->len; i++) {
        struct submission *submission = queue->pdata[i];
        if (submission->give_up <= scheduler->now) {
            rows_end(scheduler->world, submission->row, scheduler->now, JOB_CANCELLED);
            continue;
        }
        consider(scheduler, submission, true);
        if (submission->started < submission->tasks)
            queue->pdata[kept++] = submission;
    }
    g_ptr_array_set_size(queue, (int)kept);
}

static void submit(struct scheduler *scheduler, struct submission *submission)
{
    rows_submit(scheduler->world, submission);
    consider(scheduler, submission, false);
    if (submission->started == submission->tasks)
        return;
    g_ptr_array_add(scheduler->queue, submission);
    scheduler->sorted = false;
}

static void advance(struct scheduler *scheduler, int64_t time)
{
    while (!g_sequence_is_empty(scheduler->running)) {
        struct tenant *tenant = g_sequence_get(g_sequence_get_begin_iter(scheduler->running));
        if (tenant->end > time)
            break;
        scheduler->now = tenant->end;
        end_job(scheduler, tenant, tenant->end == tenant->due ? JOB_TIMEOUT : JOB_COMPLETED);
    }
    scheduler->now = time;
}

void scheduler_run(struct world *world)
{
    struct scheduler scheduler = {
        .world = world,
        .queue = g_ptr_array_new(),
        .running = g_sequence_new(g_free),
        .drains = ARRAY_NEW(struct drain),
        .bookings = g_new0(int, world->cluster->partition_count),
    };
    struct submission *next = ARRAY_DATA(world->submissions, struct submission);
    const struct submission *end = next + world->submissions->len;
    machine_init(&scheduler.machine, world->cluster);
    rows_begin(world);
    for (int64_t pass = world->span.start; pass < world->span.end;) {
        advance(&scheduler, pass);
        run_pass(&scheduler);
        for (pass += world->shape->bf_interval; next < end && next->submit < pass; next++) {
            advance(&scheduler, next->submit);
            submit(&scheduler, next);
        }
    }
    advance(&scheduler, world->span.end);
    rows_finish(world);
    machine_clear(&scheduler.machine);
    g_ptr_array_unref(scheduler.queue);
    g_sequence_free(scheduler.running);
    g_array_unref(scheduler.drains);
    g_free(scheduler.bookings);
}
