#include "audit/advice/probe.h"

#include "audit/replay/depth.h"
#include "audit/replay/gate.h"
#include "audit/replay/queue.h"
#include "audit/replay/waiter.h"

/* In each of the job's partitions. `request` is NULL for the job's own. */
static struct waiter *open_everywhere(const struct subject *subject, const struct request *request)
{
    const struct waiter *waiter = subject->waiter;
    g_autofree struct bid *bids = g_new(struct bid, waiter->entry_count);
    int count = 0;
    for (int i = 0; i < waiter->entry_count; i++) {
        struct bid bid = waiter->entries[i].bid;
        if (bid.as_submitted != subject->entry->bid.as_submitted)
            continue;
        bid.as_submitted = false;
        if (request)
            bid.request = request_intern(subject->history, request);
        bids[count++] = bid;
    }
    return waiter_arrive(subject->replay, waiter->number, bids, count, true);
}

struct waiter *probe_open_bid(const struct subject *subject, struct bid bid)
{
    bid.as_submitted = false;
    return waiter_arrive(subject->replay, subject->waiter->number, &bid, 1, true);
}

void probe_close(const struct subject *subject, struct waiter *probe)
{
    waiter_withdraw(subject->replay, probe);
    waiter_free(subject->replay, probe);
}

/* The main scheduler gives up on a partition at the first job that finds its nodes busy. */
static bool is_behind_a_blocked_job(struct replay *replay, const struct entry *probe)
{
    for (guint i = 0; queue_entry(replay, i) != probe; i++) {
        struct entry *other = queue_entry(replay, i);
        if (other->is_real && other->waiter->number != probe->waiter->number &&
            entry_is_considered(other) &&
            bitset_meet(other->shape->domain->kinds, probe->shape->domain->kinds,
                        replay->site->kind_count) &&
            !gate_of(replay, other)->limit && !gate_of(replay, other)->license)
            return true;
    }
    return false;
}

static bool needs_victims(struct replay *replay, struct entry *entry)
{
    const struct occupancy *occupancy = &replay->supply.occupancy;
    int64_t weight = 0;
    if (entry->shape->view == PLAIN_VIEW ||
        views_get(&occupancy->views, entry->shape->view)->jobs_per_core > 1)
        return false;
    g_autoptr(GArray) candidates = ARRAY_NEW(struct candidate);
    fit_candidates(&replay->supply, entry_open_lane(entry), BASIS_UNHELD, candidates);
    ARRAY_FOREACH (const struct candidate, candidate, candidates) {
        struct room room;
        occupancy_room(occupancy, candidate->node, PLAIN_VIEW, 0, &room);
        weight += shape_weight(entry->shape, shape_offer(entry->shape, &room));
    }
    return weight < shape_quorum(entry->shape);
}

struct outcome probe_judge(const struct subject *subject, struct waiter *probe)
{
    int64_t since = NEVER;
    struct trial trial = judge_waiter(subject->replay, probe, &since);
    struct outcome outcome = {.verdict = trial.verdict};
    /* A stored reason that the job's own verdict accounts for says nothing of the altered job. */
    bool explained =
        trial.verdict.ruling.traced && trial.verdict.ruling.cause == subject->verdict.ruling.cause;
    if (trial.verdict.ruling.detail != DETAIL_CYCLE && !explained)
        return outcome;
    outcome.by_backfill = is_behind_a_blocked_job(subject->replay, trial.entry);
    outcome.preempts = needs_victims(subject->replay, trial.entry);
    outcome.starts = !(outcome.by_backfill && subject->entry->unreached);
    if (!outcome.starts)
        outcome.verdict.ruling.detail = DETAIL_DEPTH;
    return outcome;
}

struct outcome probe_request(const struct subject *subject, const struct request *request)
{
    struct waiter *probe = open_everywhere(subject, request);
    struct outcome outcome = probe_judge(subject, probe);
    probe_close(subject, probe);
    return outcome;
}
