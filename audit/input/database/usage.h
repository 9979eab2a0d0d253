/* What was used before the window, as far as a GrpTRESMins or GrpWall limit counts it. */
#ifndef SWHY_DATABASE_USAGE_H
#define SWHY_DATABASE_USAGE_H

#include "audit/input/database/session.h"
#include "audit/model/records.h"

/* Reads the rollups of each QOS with such a limit, now or in the past, and of each association at
 * or under one: whole hours back to midnight, days for two months or more, and months before. */
bool usage_read(struct session *session, struct records *records, GError **error);

#endif
