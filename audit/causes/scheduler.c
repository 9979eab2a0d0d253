#include "audit/causes/trial.h"

#include "audit/replay/pool_news.h"

bool cause_scheduler_down(struct trial *trial)
{
    bool gone = false;
    ARRAY_FOREACH (const struct period, blackout, trial->replay->history->blackouts)
        gone |= trial_within(trial, *blackout);
    ARRAY_FOREACH (const struct closing, closing, trial->replay->history->closings)
        if (closing->partition == trial->entry->bid.partition)
            trial_doubt(trial, trial_within(trial, closing->period));
    if (!gone && !trial->entry->partition_down)
        return false;
    trial_doubt(trial, true);
    return trial_rule(trial, CAUSE_SCHEDULER,
                      gone ? DETAIL_CONTROLLER_DOWN : DETAIL_PARTITION_DOWN);
}

/* The weight that a node adds to the lane's count of those that the plan leaves to it. */
static int32_t unheld_weight(const struct trial *trial, const struct lane *lane, int node)
{
    const struct supply *supply = &trial->replay->supply;
    int kind = trial->replay->site->kind_of[node];
    struct room room;
    if (kind == NONE || !bitset_has(lane->pool->kinds, kind) ||
        supply->occupancy.nodes[node].status != NODE_NOT_READY ||
        plan_first_holder(&supply->plan, supply->plan.chain_of[node], lane->shape->seconds) <
            trial->entry->rank)
        return 0;
    occupancy_room(&supply->occupancy, node, lane->pool->view, 0, &room);
    return shape_weight(lane->shape, lane_offer(lane, &room));
}

/* Slurm starts nothing on a node that is completing, and a job that takes a booting one waits. */
static bool waits_for_unready_nodes(struct trial *trial)
{
    const struct history *history = trial->replay->history;
    int64_t now = trial->replay->now;
    struct lane *lane = entry_open_lane(trial->entry);
    uint32_t edge = timed_after(history->unready_counts, now);
    uint32_t open = edge ? timed_item(history->unready_counts, edge - 1) : 0;
    trial->until = MIN(trial->until, timed_at(history->unready_counts, edge));
    if (!open)
        return false;
    /* The answer can change while the lane's counts do not. */
    trial->until = now + 1;
    int32_t ready = fit_weight(lane, BASIS_UNHELD);
    bool completing = false;
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    for (uint32_t i = timed_after(history->unready, now); open && i-- > 0;) {
        const struct outage *outage =
            &g_array_index(history->outages, struct outage, timed_item(history->unready, i));
        if (outage->period.end <= now)
            continue;
        open--;
        int32_t weight = unheld_weight(trial, lane, outage->node);
        completing |= weight && !outage->powering_up;
        if (g_hash_table_add(counted, GINT_TO_POINTER(outage->node)))
            ready -= weight;
    }
    if (ready >= shape_quorum(lane->shape))
        return false;
    trial->verdict.facts.by_setting = true;
    return trial_rule(trial, CAUSE_SCHEDULER, completing ? DETAIL_COMPLETING : DETAIL_POWERING_UP);
}

bool cause_scheduler_busy(struct trial *trial)
{
    const struct entry *entry = trial->entry;
    const struct cohort *cohort = entry->waiter->cohort;
    if (cohort->prelude == PRELUDE_PREEMPTING && entry->shape->view != PLAIN_VIEW &&
        trial_within(trial, (struct period){cohort->prelude_start, NEVER}))
        return trial_rule(trial, CAUSE_SCHEDULER, DETAIL_PREEMPTING);
    if (trial->replay->history->unready->len && waits_for_unready_nodes(trial))
        return true;
    return entry->unreached && trial_rule(trial, CAUSE_SCHEDULER, DETAIL_DEPTH);
}

int64_t trial_allowance(struct trial *trial)
{
    const struct replay *replay = trial->replay;
    const GArray *edges = replay->history->pace_edges;
    if (replay->history->longest_pass)
        trial->until = MIN(trial->until, timed_at(edges, timed_after(edges, replay->now)));
    return replay->allowance;
}

bool cause_scheduler_cycle(struct trial *trial, int64_t since)
{
    int64_t end = since + trial_allowance(trial);
    if (trial->replay->now >= end)
        return false;
    /* Most such stretches end sooner, which a lane forgets more cheaply than an alarm. */
    lane_set_due(&trial->entry->anywhere, end);
    return trial_rule(trial, CAUSE_SCHEDULER, DETAIL_CYCLE);
}
