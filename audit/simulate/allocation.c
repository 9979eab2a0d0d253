#include "audit/simulate/allocation.h"

#include "audit/infer/extras.h"
#include "audit/infer/usage.h"
#include "audit/simulate/grant.h"
#include "audit/simulate/pending.h"
#include "audit/simulate/ticket.h"

enum stay { STAY_BEGINS, STAY_ENDS, STAY_PAUSES, STAY_RESUMES };

void allocation_note_node(struct controller *controller, int node)
{
    const struct node_state *state = &controller->occupancy.nodes[node];
    const struct kind *kind = occupancy_kind(&controller->occupancy, node);
    /* A node that is not in the description only sees out the jobs that it has. */
    bool usable = status_in_service(state->status) && !kind->guessed;
    bitset_put(controller->usable, node, usable);
    bitset_put(controller->open, node,
               usable && state->used[RESOURCE_CPU] < kind->size[RESOURCE_CPU]);
}

static void change_nodes(struct controller *controller, uint32_t number, enum stay stay)
{
    const struct allocation *allocation = controller_allocation(controller, number);
    for (uint32_t p = 0; p < allocation->piece_count; p++) {
        const struct piece *piece = &allocation->pieces[p];
        struct tenant tenant = tenant_of(&allocation->run, number, piece);
        for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++) {
            if (controller->site->kind_of[node] == NONE)
                continue;
            if (stay == STAY_BEGINS)
                occupancy_add(&controller->occupancy, node, &tenant);
            else if (stay == STAY_ENDS)
                occupancy_remove(&controller->occupancy, node, number);
            else
                occupancy_pause(&controller->occupancy, node, number, stay == STAY_PAUSES);
            allocation_note_node(controller, node);
        }
    }
    controller->releases += stay == STAY_ENDS || stay == STAY_PAUSES;
}

/* `sign` is 1 as the job takes its nodes and -1 as it leaves them. */
static void hold(struct controller *controller, uint32_t number, int sign, int64_t time)
{
    const struct history *history = controller->history;
    const struct allocation *allocation = controller_allocation(controller, number);
    const struct payer *payer = history_payer(history, allocation->run.payer);
    struct charge charge = {
        .job = workload_job(controller->workload, allocation->row),
        .request = history_request(history, history->request_of[allocation->row]),
        .tres = records_text(history->records, allocation->tres),
        .payer = allocation->run.payer,
        .start = allocation->run.start,
        .due = allocation->run.due,
        .pieces = allocation->pieces,
        .pieces_end = allocation->pieces + allocation->piece_count,
    };
    change_nodes(controller, number, sign > 0 ? STAY_BEGINS : STAY_ENDS);
    meter_charge(&controller->meter, &charge, sign);
    usage_follow(history->policies->usage, &controller->meter, time);
    meter_settle(&controller->meter);
    shares_charge(controller->shares, payer->assoc,
                  sign * shares_rate(history, charge.tres, payer->qos), time);
}

static uint32_t add(struct controller *controller, const struct allocation *allocation)
{
    uint32_t number = controller->allocations->len;
    g_array_append_vals(controller->allocations, allocation, 1);
    hold(controller, number, 1, allocation->run.start);
    return number;
}

static void finish(struct controller *controller, uint32_t number, int64_t time)
{
    controller_allocation(controller, number)->is_over = true;
    controller_allocation(controller, number)->run.end = (uint32_t)time;
    hold(controller, number, -1, time);
    controller->wants_pass = true;
}

static void suspend(struct controller *controller, uint32_t number, int64_t time)
{
    struct allocation *allocation = controller_allocation(controller, number);
    allocation->paused_at = (uint32_t)time;
    allocation->left = (uint32_t)MAX(1, allocation->run.end - time);
    allocation->run.end = UNLIMITED;
    change_nodes(controller, number, STAY_PAUSES);
    g_array_append_val(controller->paused, number);
}

static bool has_cpus_back(const struct controller *controller, const struct allocation *allocation)
{
    for (uint32_t p = 0; p < allocation->piece_count; p++) {
        const struct piece *piece = &allocation->pieces[p];
        for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++)
            if (controller->site->kind_of[node] != NONE &&
                controller->occupancy.nodes[node].used[RESOURCE_CPU] + piece->cpus >
                    occupancy_kind(&controller->occupancy, node)->size[RESOURCE_CPU])
                return false;
    }
    return true;
}

static void resume_jobs(struct controller *controller, int64_t time)
{
    guint kept = 0;
    ARRAY_FOREACH (const uint32_t, number, controller->paused) {
        struct allocation *allocation = controller_allocation(controller, *number);
        struct suspension_record pause = {allocation->paused_at, time, *number};
        if (!has_cpus_back(controller, allocation)) {
            g_array_index(controller->paused, uint32_t, kept++) = *number;
            continue;
        }
        allocation->paused_at = 0;
        allocation->run.end = (uint32_t)MIN(time + allocation->left, UNSET);
        change_nodes(controller, *number, STAY_RESUMES);
        timed_push(controller->ends, allocation->run.end, *number);
        g_array_append_val(controller->pauses, pause);
    }
    controller->paused->len = kept;
}

void allocation_end_until(struct controller *controller, int64_t time)
{
    while (timed_at(controller->ends, 0) <= time) {
        int64_t end = timed_at(controller->ends, 0);
        uint32_t number = timed_item(controller->ends, 0);
        const struct allocation *allocation = controller_allocation(controller, number);
        timed_pop(controller->ends);
        if (!allocation->is_over && allocation->run.end == end)
            finish(controller, number, end);
    }
    if (controller->paused->len)
        resume_jobs(controller, time);
}

/* The job's own QOS or partition says how it is preempted. */
static bool is_requeued(const struct controller *controller, const struct run *run)
{
    const struct cluster *cluster = controller->site->cluster;
    unsigned mode =
        cluster->preempt_type == PREEMPT_BY_QOS
            ? (unsigned)policy_number(controller->history,
                                      history_payer(controller->history, run->payer)->qos,
                                      POLICY_PREEMPT_MODE, controller->now, 0)
            : controller->site->partitions[run->partition].config->preempt_mode;
    return (mode & (PREEMPT_REQUEUE | PREEMPT_CANCEL) ? mode : cluster->preempt_mode) &
           PREEMPT_REQUEUE;
}

static void preempt(struct controller *controller, uint32_t number, enum grip grip)
{
    struct allocation *victim = controller_allocation(controller, number);
    if (grip == GRIP_MEMORY) {
        suspend(controller, number, controller->now);
        return;
    }
    finish(controller, number, controller->now);
    victim->preempted = true;
    victim->requeued = is_requeued(controller, &victim->run);
    if (victim->requeued)
        timed_push(controller->requeues, controller->now + REQUEUE_DELAY, number);
}

static bool is_short_of_room(const struct controller *controller, const struct piece *piece)
{
    const struct kind *kind = occupancy_kind(&controller->occupancy, piece->first_node);
    struct room room;
    occupancy_room(&controller->occupancy, piece->first_node, PLAIN_VIEW, 0, &room);
    piece_add_to(controller->history, piece, kind, -1, room.free);
    for (int slot = 0; slot < SLOTS; slot++)
        if (room.free[slot] < 0)
            return true;
    return false;
}

/* Slurm takes the jobs on the fewest nodes first. */
static void make_room(struct controller *controller, const struct shape *shape,
                      const struct piece *piece)
{
    const struct node_state *state = &controller->occupancy.nodes[piece->first_node];
    while (is_short_of_room(controller, piece)) {
        const struct allocation *best = NULL;
        enum grip best_grip = GRIP_ALL;
        for (int i = 0; i < state->tenant_count; i++) {
            const struct tenant *tenant = &state->tenants[i];
            const struct allocation *other = controller_allocation(controller, tenant->run);
            enum grip grip = views_grip(&controller->occupancy.views, shape->view,
                                        tenant->partition, tenant->payer);
            if (grip != GRIP_ALL && !tenant->pauses &&
                (!best || other->piece_count < best->piece_count)) {
                best = other;
                best_grip = grip;
            }
        }
        if (!best)
            return;
        preempt(controller, (uint32_t)(best - controller_allocation(controller, 0)), best_grip);
    }
}

/* Holds the nodes, although the job has not yet left the queue. */
static enum attempt place(struct controller *controller, const struct ticket *ticket,
                          struct off_limits off_limits)
{
    const struct shape *shape = &ticket->class->shape;
    if (!selection_make(controller, ticket, off_limits))
        return ATTEMPT_NO_NODES;
    struct allocation allocation = grant_make(controller, ticket);
    if (!ticket_may_take(controller, ticket, &allocation)) {
        g_free(allocation.pieces);
        return ATTEMPT_OVER_LIMIT;
    }
    for (uint32_t p = 0; selection_preempts(controller, shape) && p < allocation.piece_count; p++)
        make_room(controller, shape, &allocation.pieces[p]);
    add(controller, &allocation);
    return ATTEMPT_STARTED;
}

static void confirm(struct controller *controller, uint32_t number, uint16_t scheduler)
{
    struct allocation *allocation = controller_allocation(controller, number);
    allocation->started_by = scheduler;
    timed_push(controller->ends, allocation->run.end, number);
    pending_leave(controller, allocation->row);
}

enum attempt allocation_try(struct controller *controller, const struct ticket *ticket,
                            struct off_limits off_limits, uint16_t scheduler)
{
    enum attempt attempt = place(controller, ticket, off_limits);
    if (attempt == ATTEMPT_STARTED)
        confirm(controller, controller->allocations->len - 1, scheduler);
    return attempt;
}

static bool place_component(struct controller *controller, struct pending *part,
                            struct off_limits off_limits)
{
    for (int i = 0; i < part->ticket_count; i++)
        if (ticket_permit(controller, &part->tickets[i]) <= PERMIT_ON_HELD_NODES &&
            place(controller, &part->tickets[i], off_limits) == ATTEMPT_STARTED)
            return true;
    return false;
}

static bool each_has_room(struct controller *controller, struct pending *pending,
                          struct off_limits off_limits)
{
    struct pending *part = pending;
    do {
        bool has_room = false;
        for (int i = 0; i < part->ticket_count && !has_room; i++)
            has_room = ticket_permit(controller, &part->tickets[i]) <= PERMIT_ON_HELD_NODES &&
                       selection_exists(controller, &part->tickets[i], off_limits);
        if (!has_room)
            return false;
        part = part->next_component;
    } while (part != pending);
    return true;
}

bool allocation_try_together(struct controller *controller, struct pending *pending,
                             struct off_limits off_limits)
{
    uint32_t first = controller->allocations->len;
    struct pending *part = pending;
    bool placed =
        pending->next_component != pending && each_has_room(controller, pending, off_limits);
    do {
        placed = placed && place_component(controller, part, off_limits);
        part = part->next_component;
    } while (part != pending);
    for (uint32_t number = first; number < controller->allocations->len; number++) {
        if (placed) {
            confirm(controller, number, JOB_STARTED_BY_BACKFILL);
        } else {
            hold(controller, number, -1, controller->now);
            g_free(controller_allocation(controller, number)->pieces);
        }
    }
    if (!placed)
        controller->allocations->len = first;
    return placed;
}

void allocation_adopt_runs(struct controller *controller)
{
    const struct history *history = controller->history;
    int64_t start = history->window.start;
    g_autofree int64_t *paused_for = g_new0(int64_t, history->records->jobs->len);
    g_autofree int64_t *paused_since = g_new0(int64_t, history->records->jobs->len);
    ARRAY_FOREACH (const struct suspension_record, pause, history->records->suspensions) {
        if (pause->end)
            paused_for[pause->job] += MAX(0, pause->end - pause->start);
        else
            paused_since[pause->job] = pause->start;
    }
    for (uint32_t i = 0; i < history_run_count(history) && history_run(history, i)->start < start;
         i++) {
        const struct run *run = history_run(history, i);
        const struct job_record *job = workload_job(controller->workload, run->job);
        const struct errand *errand = workload_errand(controller->workload, run->job);
        uint32_t count = run[1].first_piece - run[0].first_piece;
        struct allocation allocation = {
            .row = run->job,
            .run = *run,
            .pieces = g_memdup(history_piece(history, run->first_piece),
                               count * (guint)sizeof(struct piece)),
            .piece_count = count,
            .tres = job->tres_alloc,
        };
        if (errand->is_open)
            allocation.run.end =
                (uint32_t)CLAMP(job->start + paused_for[run->job] + errand->seconds,
                                paused_since[run->job] ? 0 : start + 1, UNSET);
        allocation_end_until(controller, run->start);
        timed_push(controller->ends, allocation.run.end, add(controller, &allocation));
    }
    for (uint32_t number = 0; number < controller->allocations->len; number++) {
        uint32_t row = controller_allocation(controller, number)->row;
        if (paused_since[row] && workload_errand(controller->workload, row)->is_open &&
            !controller_allocation(controller, number)->is_over)
            suspend(controller, number, paused_since[row]);
    }
}
