/* Who submits what, and when. */
#ifndef SWHY_BENCH_WORKLOAD_H
#define SWHY_BENCH_WORKLOAD_H

#include "tests/bench/generator/world.h"

/* Fills the world's submissions. */
void workload_create(struct world *world);

#endif
