/* Placement in the shape that the job, or the topology plugin, requires of the network. */
#ifndef SWHY_LAYOUT_H
#define SWHY_LAYOUT_H

#include "audit/replay/placement.h"

enum layout {
    LAYOUT_ANY,
    LAYOUT_CONTIGUOUS,
    LAYOUT_BLOCK,
    LAYOUT_TREE,     /* under one top switch */
    LAYOUT_SWITCHES, /* and under few enough leaves */
};

/* What binds the shape for good, and what binds it while it still waits for --switches. */
enum layout layout_required(const struct shape *shape);
enum layout layout_wished(const struct shape *shape);

/* For how long after it becomes eligible the job holds out for its switches. */
int64_t layout_patience(const struct shape *shape);

/* As placement_find(). The candidates must be in the order of the nodes. `widest`, unless NULL,
 * receives the most candidates that any one run, block, tree or set of leaves holds. */
bool layout_find(const struct shape *shape, enum layout layout, const struct candidate *candidates,
                 int count, GArray *chosen, int *widest);

#endif
