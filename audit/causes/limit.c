#include "audit/causes/trial.h"
#include "audit/replay/gate.h"

void trial_blame_check(struct trial *trial, const struct check *check, int64_t in_use)
{
    struct facts *facts = &trial->verdict.facts;
    if (check->rule.owner != NONE)
        trial_blame(trial, BLOCKER_OWNER, (uint32_t)check->rule.owner);
    facts->have = check->rule.cap;
    facts->need = check->want;
    facts->in_use = in_use;
    facts->field = (uint8_t)check->rule.field;
    facts->tres_id = check->rule.tres_id;
}

bool cause_limit(struct trial *trial)
{
    const struct gate *gate = gate_of(trial->replay, trial->entry);
    trial_doubt(trial, gate->estimated);
    if (gate->until > trial->replay->now)
        trial->until = MIN(trial->until, gate->until);
    if (!gate->limit)
        return false;
    trial_blame_check(trial, gate->limit, gate_in_use(trial->replay, gate->limit));
    return trial_rule(trial, CAUSE_LIMIT, DETAIL_REASON + gate->limit->rule.reason);
}
