/* sacctmgr's listings of things that begin and end. */
#ifndef SWHY_SACCTMGR_PERIODS_H
#define SWHY_SACCTMGR_PERIODS_H

#include "audit/input/sacctmgr.h"

bool sacctmgr_add_events(struct sacctmgr *sacctmgr, GError **error);

/* Also sets reservation_id in each of `owners` (struct job_owner). */
bool sacctmgr_add_reservations(struct sacctmgr *sacctmgr, GArray *owners, GError **error);

/* Ends the open jobs that the controller has forgotten, as sacctmgr's own repair would. */
void sacctmgr_end_runaways(struct sacctmgr *sacctmgr);

#endif
