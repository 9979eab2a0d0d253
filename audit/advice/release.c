#include "audit/advice/release.h"

#include "audit/advice/holders.h"
#include "audit/infer/cohorts.h"
#include "audit/infer/node_lists.h"

static bool is_just_before(int64_t time, int64_t end)
{
    return time <= end && time >= end - CLOCK_SLACK;
}

static uint64_t *nodes_of(const struct history *history, uint32_t job)
{
    const struct node_list *list =
        node_list_of_text(history, records_job(history->records, job)->nodelist);
    uint64_t *set = bitset_new(history_node_count(history));
    for (uint32_t r = 0; list && r < list->range_count; r++)
        for (int i = 0; i < node_list_ranges(history, list)[r].count; i++)
            bitset_put(set, node_list_ranges(history, list)[r].first + i, true);
    return set;
}

static bool ran_on(const struct history *history, const struct run *run, const uint64_t *nodes)
{
    g_autofree uint64_t *own = nodes_of(history, run->job);
    return bitset_meet(own, nodes, history_node_count(history));
}

static void find_ended(const struct history *history, const uint64_t *nodes,
                       struct release *release)
{
    const struct spell *spell = release->spell;
    struct holders ended = {0};
    struct meter scratch;
    meter_init(&scratch, history);
    for (uint32_t i = timed_after(history->ends, spell->period.end - 1);
         timed_at(history->ends, i) == spell->period.end; i++) {
        const struct run *run = history_run(history, timed_item(history->ends, i));
        int64_t amount = spell->gauge == NONE
                             ? ran_on(history, run, nodes)
                             : holder_share(&scratch, spell->gauge, run, spell->period.end);
        if (amount)
            holders_add(&ended, (struct holder){timed_item(history->ends, i), amount});
    }
    meter_clear(&scratch);
    if (!ended.count)
        return;
    release->kind = RELEASE_JOB_ENDED;
    release->job = history_run(history, ended.named->run)->job;
    release->others = ended.count - 1;
    release->amount = spell->gauge == NONE ? 0 : ended.amount;
}

static void find_returned(const struct history *history, const uint64_t *nodes,
                          struct release *release)
{
    ARRAY_FOREACH (const struct outage, outage, history->outages) {
        if (outage->period.end == release->spell->period.end && outage->status >= NODE_DRAINING &&
            bitset_has(nodes, outage->node)) {
            release->kind = RELEASE_NODE_RETURNED;
            release->node = outage->node;
            return;
        }
    }
}

static enum release_kind blocker_went(const struct history *history, const struct spell *spell)
{
    const struct ruling *ruling = &spell->verdict.ruling;
    int64_t end = spell->period.end;
    if (ruling->blocker_kind == BLOCKER_JOB) {
        const struct job_record *rival = records_job(history->records, ruling->blocker);
        if (is_just_before(job_leave(rival), end))
            return job_ran(rival) ? RELEASE_RIVAL_STARTED : RELEASE_RIVAL_CANCELLED;
    }
    if (ruling->blocker_kind == BLOCKER_OWNER &&
        policy_next_change(history, (int)ruling->blocker, end - 1) <= end + CLOCK_SLACK)
        return RELEASE_LIMIT_CHANGED;
    ARRAY_FOREACH (const struct reservation, reservation, history->reservations)
        if (ruling->blocker_kind == BLOCKER_RESERVATION &&
            reservation->record->name == ruling->blocker && reservation->period.end == end)
            return RELEASE_RESERVATION_ENDED;
    return RELEASE_UNKNOWN;
}

struct release release_find(const struct history *history, uint32_t job, const GArray *spells)
{
    struct release release = {0};
    ARRAY_FOREACH (const struct spell, spell, spells)
        if (spell->verdict.ruling.detail != DETAIL_CYCLE)
            release.spell = spell;
    if (!release.spell || release.spell->verdict.ruling.cause == CAUSE_NOT_ELIGIBLE ||
        release.spell->verdict.ruling.cause >= CAUSE_SCHEDULER)
        return release;
    g_autofree uint64_t *nodes = nodes_of(history, job);
    release.job = release.spell->verdict.ruling.blocker;
    release.kind = blocker_went(history, release.spell);
    if (!release.kind && release.spell->verdict.ruling.cause != CAUSE_IMPOSSIBLE_REQUEST)
        find_ended(history, nodes, &release);
    if (!release.kind && release.spell->gauge == NONE)
        find_returned(history, nodes, &release);
    return release;
}
