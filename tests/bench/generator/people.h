/* The account tree: departments, their groups, and users. */
#ifndef SWHY_BENCH_PEOPLE_H
#define SWHY_BENCH_PEOPLE_H

#include "tests/bench/generator/world.h"

/* Fills the world's associations, and the records' associations and QOS. */
void people_create(struct world *world);

/* A user of that department, or (NULL) of any. A few users submit most jobs. */
int people_pick(struct world *world, const char *department);

#endif
