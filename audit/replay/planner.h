/* Makes backfill's plan from the queue, as Slurm's backfill pass does. */
#ifndef SWHY_PLANNER_H
#define SWHY_PLANNER_H

#include "audit/replay/replay.h"

/* With assoc_limit_stop, backfill guesses this wait for a job that only a limit stops. */
enum { LIMIT_STOP_WAIT = 500 };

struct planner *planner_create(struct replay *replay);
void planner_destroy(struct planner *planner);

/* Fills the plan, which must be empty. */
void planner_pass(struct planner *planner);

/* Between passes, adds the newcomers to the plan without moving anyone else. Slurm's main scheduler
 * runs on each submission, and keeps a partition's nodes for the first job that finds them busy. */
void planner_add_newcomers(struct planner *planner);

#endif
