/* Lifts the rule that stopped a job, just far enough, and sees what happens. */
#ifndef SWHY_RULE_CHANGES_H
#define SWHY_RULE_CHANGES_H

#include "audit/advice/remedy.h"

/* False unless the cause is a limit, licence, partition setting, reservation or wish for a layout.
 * Otherwise remedy.outcome says whether the job then starts, or what stops it next. The kind is
 * REMEDY_KINDS where the change is no advice: no one moves maintenance for one job. */
bool rule_changes_lift(const struct subject *subject, struct remedy *remedy);

#endif
