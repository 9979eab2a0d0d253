/* Plays the submissions under a simple scheduler: priority order, limits, preemption by partition,
 * and backfill that books whole nodes. Jobs start in a pass, or at once if no booking is in the
 * way. It shares no code with swhy's replay, so that each tests the other. */
#ifndef SWHY_BENCH_SCHEDULER_H
#define SWHY_BENCH_SCHEDULER_H

#include "tests/bench/generator/world.h"

/* Fills the records' jobs, events and reservations. */
void scheduler_run(struct world *world);

#endif
