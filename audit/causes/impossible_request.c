#include "audit/causes/trial.h"

bool cause_impossible_request(struct trial *trial)
{
    const struct entry *entry = trial->entry;
    const struct impossibility *impossibility = &entry->impossibility;
    struct facts *facts = &trial->verdict.facts;
    trial_doubt(trial, entry->estimated);
    if (!impossibility->flaw)
        return false;
    if (impossibility->flaw == FLAW_LIMIT) {
        trial_blame_check(trial, entry->never_passes, 0);
        trial_doubt(trial, entry->never_passes->rule.estimated);
    } else {
        facts->have = impossibility->most;
        facts->need = impossibility->asked;
        facts->per_node = impossibility->per_node;
        facts->by_setting = impossibility->by_setting;
    }
    return trial_rule(trial, CAUSE_IMPOSSIBLE_REQUEST,
                      DETAIL_CPU + (impossibility->flaw - FLAW_CPU));
}
