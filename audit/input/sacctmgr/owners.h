/* Associations and QOS. Default listings lack ids and parents, so these are pieced together from
 * the transaction log and the jobs, and made up where neither has them. */
#ifndef SWHY_SACCTMGR_OWNERS_H
#define SWHY_SACCTMGR_OWNERS_H

#include "audit/input/sacct/jobs.h"
#include "audit/input/sacctmgr.h"

/* Each fills its table in the records, and sets its id in each of `owners` (struct job_owner). */
bool sacctmgr_add_assocs(struct sacctmgr *sacctmgr, GArray *owners, GError **error);
bool sacctmgr_add_qos(struct sacctmgr *sacctmgr, GArray *owners, GError **error);

/* Without WOPLimits, sacctmgr shows inherited limits as if they were set where they are shown.
 * Takes those out, unless the records' changes say that they were set there. */
void sacctmgr_drop_inherited(struct records *records);

/* All but the QOS that may be preempted, which are listed by name. */
bool sacctmgr_read_policy(struct sacctmgr *sacctmgr, const struct sacctmgr_row *row,
                          struct policy *policy, GError **error);

/* Ids that we make up begin here, clear of any that the transaction log may use. */
enum { SACCTMGR_FIRST_MADE_UP_ID = 10000001 };

#endif
