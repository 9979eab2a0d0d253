/* The part of the capacity ledger that follows from the nodes alone. */
#ifndef SWHY_CENSUS_H
#define SWHY_CENSUS_H

#include "audit/replay/occupancy.h"

enum census_class {
    CENSUS_ALLOCATED,
    CENSUS_DOWN,
    CENSUS_POWERED_DOWN,
    CENSUS_STRANDED,
    CENSUS_IDLE,
    CENSUS_EXCESS, /* beyond the node's size, where a share was estimated: it lay on other nodes */
    CENSUS_CLASSES
};

/* Adds `sign` times the node's resources to each class. */
void census_count(const struct occupancy *occupancy, int node, int sign,
                  int64_t census[CENSUS_CLASSES][RESOURCES]);

/* A node that has run out of CPUs, or nearly of memory, strands what else it has. */
bool room_is_stranded(const struct site *site, const struct room *room);

#endif
