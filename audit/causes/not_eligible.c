#include "audit/causes/trial.h"

bool cause_not_eligible(struct trial *trial)
{
    const struct waiter *waiter = trial->entry->waiter;
    trial_doubt(trial, waiter->phase.estimated);
    if (waiter->eligible)
        return false;
    trial->verdict.facts.in_use = waiter->phase.until;
    trial->verdict.facts.have = waiter->phase.since - waiter->cohort->submit;
    return trial_rule(trial, CAUSE_NOT_ELIGIBLE, DETAIL_UNKNOWN + waiter->phase.hold_up);
}
