#include "audit/causes/trial.h"

bool cause_not_eligible(struct trial *trial)
{
    const struct waiter *waiter = trial->entry->waiter;
    if (waiter->eligible)
        return false;
    trial_doubt(trial, waiter->cohort->hold_up_estimated);
    trial->verdict.facts.in_use = waiter->cohort->eligible;
    return trial_rule(trial, CAUSE_NOT_ELIGIBLE, DETAIL_UNKNOWN + waiter->cohort->hold_up);
}
