/* What is left in the records of causes that the replay cannot see. */
#include "audit/causes/trial.h"
#include "audit/infer/pace.h"
#include "audit/infer/reservations.h"
#include "audit/model/reasons.h"

static bool meets_known_reservation(const struct trial *trial)
{
    const struct replay *replay = trial->replay;
    const struct shape *shape = trial->entry->shape;
    const struct cohort *cohort = trial->entry->waiter->cohort;
    for (guint r = 0; r < replay->history->reservations->len; r++) {
        const struct period *period = &history_reservation(replay->history, (int)r)->period;
        if (replay->reservation_kinds[r] && period->end > cohort->eligible &&
            period->start < (int64_t)cohort_end(replay->history, cohort) + shape->seconds &&
            bitset_meet(replay->reservation_kinds[r], shape->domain->kinds,
                        replay->site->kind_count))
            return true;
    }
    return false;
}

/* Only a limit that the replay cannot follow exactly may be named by its reason alone. */
static bool traced_limit(struct trial *trial, unsigned reason)
{
    const struct entry *entry = trial->entry;
    int found = 0;
    enum owner_kind kind = OWNER_ASSOC;
    enum policy_field field = POLICY_GRP_JOBS;
    if (!reason_is_limit(reason, &kind, &field) ||
        !(entry->estimated || field == POLICY_GRP_TRES_MINS || field == POLICY_GRP_WALL))
        return false;
    while (found < entry->first_license && entry->checks[found].rule.reason != reason)
        found++;
    if (found < entry->first_license)
        trial_blame(trial, BLOCKER_OWNER, (uint32_t)entry->checks[found].rule.owner);
    else if (!entry->estimated)
        return false;
    return trial_rule(trial, CAUSE_LIMIT, DETAIL_REASON + reason);
}

static bool traced_license(struct trial *trial)
{
    const struct history *history = trial->replay->history;
    const struct license_asks *asks = policies_licenses(history, &trial->entry->shape->request);
    /* A licence that is served from outside, or not tracked, has users that no row shows. */
    if (asks && asks->count)
        trial_blame(trial, BLOCKER_LICENSE, history_gauge(history, asks->gauges[0])->subject);
    return trial_rule(trial, CAUSE_LICENSE, DETAIL_NONE);
}

static bool traced_reason(struct trial *trial, unsigned reason)
{
    switch (reason) {
    case REASON_NONE:
        return false;
    case REASON_PARTITION_DOWN:
        return !trial->replay->history->records->partition_outages->len &&
               trial_rule(trial, CAUSE_SCHEDULER, DETAIL_PARTITION_DOWN);
    case REASON_LICENSES:
        return traced_license(trial);
    /* A reservation that is deleted before it begins leaves no row. */
    case REASON_NODE_NOT_AVAILABLE:
    case REASON_RESERVATION:
        return !meets_known_reservation(trial) &&
               trial_rule(trial, CAUSE_RESERVATION,
                          reason == REASON_RESERVATION ? DETAIL_ADVANCE : DETAIL_MAINTENANCE);
    default:
        return traced_limit(trial, reason);
    }
}

bool traces_may_apply(struct replay *replay, struct entry *entry)
{
    const struct cohort *cohort = entry->waiter->cohort;
    const struct period *silence = &replay->history->silence;
    struct trial trial = {.replay = replay, .entry = entry};
    return cohort->prelude != PRELUDE_NONE || traced_reason(&trial, cohort->reason) ||
           (replay->now <
                silence->end + pace_longest_allowance(replay->history, replay->site->cluster) &&
            cohort_end(replay->history, cohort) > silence->start);
}

bool cause_traced(struct trial *trial, int64_t since)
{
    const struct history *history = trial->replay->history;
    const struct cohort *cohort = trial->entry->waiter->cohort;
    if (trial->entry->rank == STAND_IN_RANK ||
        (cohort->reason == REASON_NONE && !history->silence.end))
        return false;
    int64_t allowance = trial_allowance(trial);
    int64_t end = cohort_end(history, cohort);
    /* The first seconds of a stretch are the scheduler's, unless the stretch is the whole story.
     * One that is under way as the replay begins is taken to reach back. */
    int64_t beginning = MAX(history->window.start, trial->replay->site->since);
    bool whole_story =
        since == MAX(cohort->eligible, beginning) && end - cohort->eligible > allowance;
    struct period silence = {history->silence.start, history->silence.end + allowance};
    bool traced = false;
    if (trial_within(trial, silence) && MIN(end, history->silence.end) - since > allowance)
        traced = trial_rule(trial, CAUSE_SCHEDULER, DETAIL_CONTROLLER_DOWN);
    else if (whole_story || trial->replay->now >= since + allowance)
        traced = traced_reason(trial, cohort->reason);
    trial->verdict.ruling.traced = traced;
    return traced;
}
