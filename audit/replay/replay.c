#include "audit/replay/replay.h"

#include "audit/infer/pace.h"
#include "audit/infer/passes.h"
#include "audit/infer/priority.h"
#include "audit/replay/gate.h"
#include "audit/replay/guest.h"
#include "audit/replay/holds.h"
#include "audit/replay/planner.h"
#include "audit/replay/queue.h"
#include "audit/replay/waiter.h"

static void open_node(void *supply, int node)
{
    supply_open(supply, node);
}

static void apply_node_events(struct replay *replay)
{
    node_events_apply(&replay->node_events, replay->now,
                      &(struct node_listener){&replay->supply, open_node, &replay->meter});
    replay->nodes_changed = replay->supply.opened->len > 0;
    supply_close(&replay->supply);
    gate_notice_meter(replay);
}

static void depart(struct replay *replay, struct waiter *waiter)
{
    const struct cohort *cohort = waiter->cohort;
    struct departure departure = {waiter, waiter->next_member, waiter->next_member};
    uint32_t tasks = 0;
    while (departure.end_member < cohort->first_member + cohort->member_count &&
           history_member(replay->history, departure.end_member)->leave <= replay->now)
        tasks += history_member(replay->history, departure.end_member++)->tasks;
    waiter->next_member = departure.end_member;
    waiter->tasks -= tasks;
    for (int i = 0; i < waiter->entry_count; i++)
        if (waiter->entries[i].rank && waiter->entries[i].is_real)
            replay->queued_tasks -= tasks;
    g_array_append_val(replay->departures, departure);
    if (!waiter->tasks)
        waiter_withdraw(replay, waiter);
}

static int64_t next_arrival(const struct replay *replay)
{
    const GArray *cohorts = replay->history->cohorts;
    return replay->next_cohort < cohorts->len
               ? history_cohort(replay->history, replay->next_cohort)->submit
               : NEVER;
}

void replay_set_alarm(struct replay *replay, struct waiter *waiter, int64_t time)
{
    if (time >= waiter->alarm || time >= waiter->rebind_at || waiter->is_probe)
        return;
    waiter->alarm = time;
    timed_push(replay->alarms, time, waiter->number);
}

static void ring_alarms(struct replay *replay)
{
    while (timed_at(replay->alarms, 0) <= replay->now) {
        struct waiter *waiter = replay_waiter(replay, timed_item(replay->alarms, 0));
        timed_pop(replay->alarms);
        if (!waiter || MIN(waiter->alarm, waiter->rebind_at) > replay->now)
            continue;
        waiter->alarm = NEVER;
        if (waiter->rebind_at <= replay->now)
            waiter_bind(replay, waiter);
        for (int i = 0; i < waiter->entry_count; i++)
            waiter->entries[i].gate.until = 0;
        replay_mark(replay, waiter);
    }
}

static void apply_queue_events(struct replay *replay)
{
    const struct history *history = replay->history;
    for (; timed_at(history->departures, replay->next_departure) <= replay->now;
         replay->next_departure++)
        depart(replay,
               replay_waiter(replay, timed_item(history->departures, replay->next_departure)));
    ring_alarms(replay);
    for (; next_arrival(replay) <= replay->now; replay->next_cohort++) {
        const struct cohort *cohort = history_cohort(history, replay->next_cohort);
        if (cohort_end(history, cohort) > replay->now)
            waiter_arrive(replay, replay->next_cohort, cohort_bids(history, cohort),
                          cohort->bid_count, false);
    }
}

static void restart_plan(struct replay *replay, int64_t time)
{
    struct period passes = passes_around(replay->history, time);
    int64_t priorities_at = priority_moment(replay->history, replay->site, passes.start);
    replay->next_pass = passes.end;
    holds_restart_plan(&replay->supply, time);
    if (priorities_at != replay->priorities_at)
        queue_reorder(replay, priorities_at);
}

static void forget_last_step(struct replay *replay)
{
    for (guint i = 0; i < replay->marked->len; i++)
        ((struct waiter *)g_ptr_array_index(replay->marked, i))->marked = false;
    ARRAY_FOREACH (const struct departure, departure, replay->departures)
        if (!departure->waiter->tasks)
            waiter_free(replay, departure->waiter);
    replay->marked->len = replay->departures->len = replay->newcomers->len = 0;
}

void replay_step(struct replay *replay, int64_t time)
{
    forget_last_step(replay);
    /* Passes are skipped while nothing waits. The last of them left an empty plan. */
    if (replay->next_pass && replay->next_pass < time) {
        restart_plan(replay, passes_around(replay->history, time - 1).start);
        planner_pass(replay->planner);
    }
    bool pass = time >= replay->next_pass;
    replay->now = time;
    replay->allowance = pace_allowance(replay->history, replay->site->cluster, time);
    if (pass)
        restart_plan(replay, time);
    apply_node_events(replay);
    apply_queue_events(replay);
    if (pass)
        planner_pass(replay->planner);
    else if (replay->newcomers->len)
        planner_add_newcomers(replay->planner);
    supply_settle(&replay->supply, time);
}

int64_t replay_next_time(struct replay *replay)
{
    const struct history *history = replay->history;
    int64_t times[] = {
        node_events_next(&replay->node_events),
        next_arrival(replay),
        timed_at(history->departures, replay->next_departure),
        timed_at(replay->alarms, 0),
        supply_next_due(&replay->supply),
        replay->waiters->len ? replay->next_pass : NEVER,
    };
    int64_t next = NEVER;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        next = MIN(next, times[i]);
    return next;
}

struct replay *replay_create(const struct history *history, int64_t time,
                             struct replay_settings settings, size_t margin)
{
    struct replay *replay = g_new(struct replay, 1);
    const struct site *site = history_site_at(history, time);
    *replay = (struct replay){
        .history = history,
        .site = site,
        .settings = {plan_depth_at(site, settings.plan_depth)},
        .margin = margin,
        .rulebook = rulebook_create(history),
        .reservation_kinds = guest_reservation_kinds(history, site),
        .subscribers = g_new0(GArray *, keyed_count(&history->policies->gauges)),
        .waiters = g_ptr_array_new(),
        .stand_ins = g_ptr_array_new(),
        .waiter_of_cohort = g_hash_table_new(NULL, NULL),
        .queue = g_ptr_array_new(),
        .queued_in = g_new0(int, keyed_count(&history->partitions)),
        .newcomers = g_ptr_array_new(),
        .share_memos = g_new0(struct share_memo, history->policies->owners->len),
        .alarms = g_array_new(FALSE, FALSE, sizeof(struct timed)),
        .marked = g_ptr_array_new(),
        .departures = g_array_new(FALSE, FALSE, sizeof(struct departure)),
        .next_departure = timed_after(history->departures, time),
    };
    supply_init(&replay->supply, history, time);
    node_events_init(&replay->node_events, &replay->supply.occupancy, time);
    meter_init(&replay->meter, history);
    domains_init(&replay->domains, history, site);
    keyed_init(&replay->shapes, sizeof(void *));
    replay->planner = planner_create(replay);
    replay_step(replay, time);
    return replay;
}

void replay_destroy(struct replay *replay)
{
    if (!replay)
        return;
    forget_last_step(replay);
    for (guint i = 0; i < replay->waiters->len; i++)
        waiter_free(replay, g_ptr_array_index(replay->waiters, i));
    for (uint32_t g = 0; g < keyed_count(&replay->history->policies->gauges); g++)
        g_clear_pointer(&replay->subscribers[g], g_array_unref);
    for (guint r = 0; r < replay->history->reservations->len; r++)
        g_free(replay->reservation_kinds[r]);
    planner_destroy(replay->planner);
    waiter_free_shapes(replay);
    domains_clear(&replay->domains);
    meter_clear(&replay->meter);
    supply_clear(&replay->supply);
    rulebook_destroy(replay->rulebook);
    g_free(replay->reservation_kinds);
    g_free(replay->subscribers);
    g_free(replay->queued_in);
    g_ptr_array_unref(replay->waiters);
    g_ptr_array_unref(replay->stand_ins);
    g_hash_table_unref(replay->waiter_of_cohort);
    g_ptr_array_unref(replay->queue);
    g_ptr_array_unref(replay->newcomers);
    g_ptr_array_unref(replay->marked);
    g_array_unref(replay->alarms);
    g_free(replay->share_memos);
    g_array_unref(replay->departures);
    g_free(replay);
}
