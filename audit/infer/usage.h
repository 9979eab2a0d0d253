/* Decayed usage, which GrpTRESMins and GrpWall watch. The database does not hold it, so it is
 * estimated from slurmdbd's rollups and then from the jobs. */
#ifndef SWHY_USAGE_H
#define SWHY_USAGE_H

#include "audit/infer/meter.h"

/* Starts each gauge of usage from the rollups. */
struct usage *usage_create(const struct history *history);
/* Accepts NULL. */
void usage_destroy(struct usage *usage);

/* Notes the rates of the gauges that changed at `time`. Times must not go back. */
void usage_follow(struct usage *usage, const struct meter *meter, int64_t time);

/* When PriorityUsageResetPeriod last cleared all usage, up to `time`; 0 if never. */
int64_t usage_last_reset(const struct usage *usage, int64_t time);

/* False for a gauge that was added afterwards. */
bool usage_follows(const struct usage *usage, int gauge);

/* In TRES-minutes. */
double usage_minutes(const struct usage *usage, int gauge, int64_t time);

#endif
