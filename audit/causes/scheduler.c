#include "audit/causes/trial.h"

bool cause_scheduler_down(struct trial *trial)
{
    bool gone = false;
    ARRAY_FOREACH (const struct period, blackout, trial->replay->history->blackouts)
        gone |= trial_within(trial, *blackout);
    if (!gone && !trial->entry->partition_down)
        return false;
    trial_doubt(trial, true);
    return trial_rule(trial, CAUSE_SCHEDULER,
                      gone ? DETAIL_CONTROLLER_DOWN : DETAIL_PARTITION_DOWN);
}

bool cause_scheduler_busy(struct trial *trial)
{
    const struct entry *entry = trial->entry;
    const struct cohort *cohort = entry->waiter->cohort;
    if (cohort->prelude == PRELUDE_PREEMPTING && entry->shape->view != PLAIN_VIEW &&
        trial_within(trial, (struct period){cohort->prelude_start, NEVER}))
        return trial_rule(trial, CAUSE_SCHEDULER, DETAIL_PREEMPTING);
    return entry->unreached && trial_rule(trial, CAUSE_SCHEDULER, DETAIL_DEPTH);
}

bool cause_scheduler_cycle(struct trial *trial, int64_t since)
{
    int64_t allowance = cycle_allowance(trial->replay->site->cluster);
    return trial_within(trial, (struct period){since, since + allowance}) &&
           trial_rule(trial, CAUSE_SCHEDULER, DETAIL_CYCLE);
}
