#include "audit/causes/trial.h"
#include "audit/replay/gate.h"

bool cause_license(struct trial *trial)
{
    const struct check *check = gate_of(trial->replay, trial->entry)->license;
    if (!check)
        return false;
    trial_blame_check(trial, check, gate_in_use(trial->replay, check));
    trial_blame(trial, BLOCKER_LICENSE,
                history_gauge(trial->replay->history, check->rule.gauge)->subject);
    return trial_rule(trial, CAUSE_LICENSE, DETAIL_NONE);
}
