/* How deep backfill's plan is made. On a long queue a bound turns some priority_reservation into
 * `scheduler` or `unexplained`, so there is none unless the plan would take too long. */
#ifndef SWHY_PLAN_DEPTH_H
#define SWHY_PLAN_DEPTH_H

#include "audit/infer/site.h"

/* A depth is how many jobs of each partition the plan looks at; with one, it also stops once no job
 * behind could start anyway. 0 is for as many as Slurm would. */
enum { DEFAULT_PLAN_DEPTH = -1 };

/* A depth applies only once a pass has looked at this many nodes in all. */
enum { PLAN_FREE_WORK = 2000 };

/* `asked` itself, unless it is DEFAULT_PLAN_DEPTH. */
int plan_depth_at(const struct site *site, int asked);

#endif
