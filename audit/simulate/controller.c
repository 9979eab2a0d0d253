#include "audit/simulate/controller.h"

#include "audit/infer/usage.h"
#include "audit/simulate/allocation.h"
#include "audit/simulate/backfill.h"
#include "audit/simulate/main_pass.h"
#include "audit/simulate/pending.h"
#include "audit/simulate/ticket.h"

/* batch_sched_delay: submissions and ends call for a pass, but no more often than this. */
enum { PASS_DELAY = 3 };

/* What is still to come. */
struct agenda {
    struct controller *controller;
    const struct clocks *clocks;
    struct backfill *backfill;
    GArray *arrivals, *cancellations; /* struct timed: cohorts, and rows */
    uint32_t next_arrival, next_cancellation, next_edge;
    int64_t last_pass;
};

/* The first time from `time` on that lies a whole number of intervals from `phase`. */
static int64_t tick_from(int64_t time, int64_t phase, int64_t interval)
{
    return interval > 0 ? time + ((phase - time) % interval + interval) % interval : NEVER;
}

static int64_t next_full_pass(const struct agenda *agenda, int64_t time)
{
    return tick_from(time, agenda->clocks->full_pass, agenda->controller->settings->sched_interval);
}

static int64_t next_backfill(const struct agenda *agenda, int64_t time)
{
    const struct scheduler_settings *settings = agenda->controller->settings;
    return settings->backfill
               ? tick_from(time, agenda->clocks->backfill, MAX(1, settings->bf_interval))
               : NEVER;
}

static int64_t next_calculation(const struct agenda *agenda, int64_t time)
{
    const struct priority_settings *settings = &agenda->controller->site->cluster->priority;
    return settings->multifactor
               ? tick_from(time, agenda->clocks->priorities, settings->calc_period)
               : NEVER;
}

/* sched_interval=-1 turns the main scheduler off altogether. */
static int64_t next_short_pass(const struct agenda *agenda, int64_t time)
{
    const struct controller *controller = agenda->controller;
    return controller->wants_pass && controller->settings->sched_interval > 0
               ? MAX(time, agenda->last_pass + PASS_DELAY)
               : NEVER;
}

static int64_t next_time(const struct agenda *agenda)
{
    const struct controller *controller = agenda->controller;
    int64_t soonest = controller->now + 1;
    int64_t times[] = {
        timed_at(controller->ends, 0),
        timed_at(controller->requeues, 0),
        timed_at(agenda->arrivals, agenda->next_arrival),
        timed_at(agenda->cancellations, agenda->next_cancellation),
        timed_at(controller->history->outage_edges, agenda->next_edge),
        next_calculation(agenda, soonest),
        next_short_pass(agenda, soonest),
        controller->queue->len ? next_full_pass(agenda, soonest) : NEVER,
        controller->queue->len ? next_backfill(agenda, soonest) : NEVER,
    };
    int64_t next = NEVER;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        next = MIN(next, times[i]);
    return MAX(next, soonest);
}

static void apply_outages(struct agenda *agenda)
{
    struct controller *controller = agenda->controller;
    const struct history *history = controller->history;
    for (; timed_at(history->outage_edges, agenda->next_edge) <= controller->now;
         agenda->next_edge++) {
        uint32_t edge = timed_item(history->outage_edges, agenda->next_edge);
        const struct outage *outage = &g_array_index(history->outages, struct outage, edge / 2);
        if (controller->site->kind_of[outage->node] == NONE)
            continue;
        occupancy_outage(&controller->occupancy, outage->node, outage->status, edge % 2 ? -1 : 1);
        allocation_note_node(controller, outage->node);
        controller->releases++;
        controller->wants_pass = true;
    }
}

static void apply_cancellations(struct agenda *agenda)
{
    struct controller *controller = agenda->controller;
    for (; timed_at(agenda->cancellations, agenda->next_cancellation) <= controller->now;
         agenda->next_cancellation++)
        pending_leave(controller, timed_item(agenda->cancellations, agenda->next_cancellation));
    pending_sweep(controller);
}

static void apply_job_events(struct agenda *agenda)
{
    struct controller *controller = agenda->controller;
    allocation_end_until(controller, controller->now);
    for (; timed_at(controller->requeues, 0) <= controller->now; timed_pop(controller->requeues))
        pending_return(controller,
                       controller_allocation(controller, timed_item(controller->requeues, 0)));
    for (; timed_at(agenda->arrivals, agenda->next_arrival) <= controller->now;
         agenda->next_arrival++) {
        pending_arrive(controller,
                       history_cohort(controller->history,
                                      timed_item(agenda->arrivals, agenda->next_arrival)));
        controller->wants_pass = true;
    }
}

static bool is_down(const struct controller *controller)
{
    ARRAY_FOREACH (const struct period, blackout, controller->history->blackouts)
        if (controller->now >= blackout->start && controller->now < blackout->end)
            return true;
    return false;
}

static void run_schedulers(struct agenda *agenda)
{
    struct controller *controller = agenda->controller;
    int64_t now = controller->now;
    bool full = next_full_pass(agenda, now) == now;
    if (is_down(controller)) {
        controller->wants_pass = false;
        return;
    }
    if (full || next_short_pass(agenda, now) == now) {
        controller->wants_pass = false;
        agenda->last_pass = now;
        main_pass_run(controller, full);
    }
    if (next_backfill(agenda, now) == now)
        backfill_run(agenda->backfill);
}

static void step(struct agenda *agenda)
{
    struct controller *controller = agenda->controller;
    apply_outages(agenda);
    apply_cancellations(agenda);
    if (next_calculation(agenda, controller->now) == controller->now) {
        shares_calculate(controller->shares, controller->now);
        pending_reorder(controller);
    }
    if (!agenda->clocks->passes_first)
        apply_job_events(agenda);
    run_schedulers(agenda);
    if (agenda->clocks->passes_first)
        apply_job_events(agenda);
}

static struct agenda make_agenda(struct controller *controller, const struct clocks *clocks)
{
    struct agenda agenda = {.controller = controller,
                            .clocks = clocks,
                            .backfill = backfill_create(controller),
                            .arrivals = ARRAY_NEW(struct timed),
                            .cancellations = ARRAY_NEW(struct timed)};
    for (uint32_t c = 0; c < controller->history->cohorts->len; c++)
        timed_add(agenda.arrivals, history_cohort(controller->history, c)->eligible, c);
    for (uint32_t row = 0; row < controller->workload->errands->len; row++)
        if (workload_errand(controller->workload, row)->cancelled)
            timed_add(agenda.cancellations, workload_errand(controller->workload, row)->cancelled,
                      row);
    timed_sort(agenda.arrivals);
    timed_sort(agenda.cancellations);
    return agenda;
}

static struct controller *create(const struct workload *workload, struct history *history)
{
    struct controller *controller = g_new(struct controller, 1);
    const struct site *site = history_site_at(history, history->window.start);
    int nodes = history_node_count(history);
    /* The history's usage followed the runs that it knows. This one follows the simulation. */
    usage_destroy(history->policies->usage);
    history->policies->usage = usage_create(history);
    *controller = (struct controller){
        .workload = workload,
        .history = history,
        .site = site,
        .settings = &site->cluster->scheduler,
        .now = history->window.start,
        .usable = bitset_new(nodes),
        .open = bitset_new(nodes),
        .releases = 1,
        .rulebook = rulebook_create(history),
        .shares = shares_create(history, workload),
        .reservation_kinds = guest_reservation_kinds(history, site),
        .queue = g_ptr_array_new(),
        .emptied = g_ptr_array_new(),
        .pending_of = g_new0(struct pending *, workload->errands->len),
        .first_priorities = g_new0(uint32_t, workload->errands->len),
        .flaws = g_new0(uint8_t, workload->errands->len),
        .allocations = ARRAY_NEW(struct allocation),
        .ends = g_array_new(FALSE, FALSE, sizeof(struct timed)),
        .requeues = g_array_new(FALSE, FALSE, sizeof(struct timed)),
        .paused = ARRAY_NEW(uint32_t),
        .pauses = ARRAY_NEW(struct suspension_record),
        .candidates = g_array_sized_new(FALSE, FALSE, sizeof(struct candidate), (guint)nodes),
        .chosen = g_array_new(FALSE, FALSE, sizeof(struct candidate)),
        .text = g_string_new(NULL),
    };
    occupancy_init(&controller->occupancy, history, controller->now);
    meter_init(&controller->meter, history);
    domains_init(&controller->domains, history, site);
    keyed_init(&controller->classes, sizeof(struct job_class *));
    for (int node = 0; node < nodes; node++)
        if (site->kind_of[node] != NONE)
            allocation_note_node(controller, node);
    return controller;
}

/* Also notes, of those that still wait, which can never start. */
static void empty_queue(struct controller *controller)
{
    for (guint i = 0; i < controller->queue->len; i++)
        ticket_permit(controller, controller_ticket(controller, i));
    for (uint32_t row = 0; row < controller->workload->errands->len; row++)
        pending_leave(controller, row);
    pending_sweep(controller);
}

struct controller *controller_run(const struct workload *workload, struct history *history,
                                  const struct clocks *clocks, int plan_depth)
{
    struct controller *controller = create(workload, history);
    struct agenda agenda = make_agenda(controller, clocks);
    controller->plan_depth = plan_depth;
    allocation_adopt_runs(controller);
    shares_calculate(controller->shares, controller->now);
    for (int64_t time = controller->now; time < history->window.end; time = next_time(&agenda)) {
        controller->now = time;
        step(&agenda);
    }
    empty_queue(controller);
    backfill_destroy(agenda.backfill);
    g_array_unref(agenda.arrivals);
    g_array_unref(agenda.cancellations);
    return controller;
}

void controller_destroy(struct controller *controller)
{
    if (!controller)
        return;
    GArray *arrays[] = {controller->allocations, controller->ends,   controller->requeues,
                        controller->paused,      controller->pauses, controller->candidates,
                        controller->chosen};
    ARRAY_FOREACH (struct allocation, allocation, controller->allocations)
        g_free(allocation->pieces);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    for (uint32_t i = 0; i < keyed_count(&controller->classes); i++)
        g_free(*KEYED_VALUE(&controller->classes, struct job_class *, i));
    for (guint r = 0; r < controller->history->reservations->len; r++)
        g_free(controller->reservation_kinds[r]);
    keyed_clear(&controller->classes);
    domains_clear(&controller->domains);
    meter_clear(&controller->meter);
    occupancy_clear(&controller->occupancy);
    shares_destroy(controller->shares);
    rulebook_destroy(controller->rulebook);
    g_ptr_array_unref(controller->queue);
    g_ptr_array_unref(controller->emptied);
    g_string_free(controller->text, TRUE);
    g_free(controller->reservation_kinds);
    g_free(controller->usable);
    g_free(controller->open);
    g_free(controller->pending_of);
    g_free(controller->first_priorities);
    g_free(controller->flaws);
    g_free(controller);
}
