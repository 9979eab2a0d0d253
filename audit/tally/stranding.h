/* Which running jobs stranded a node group's CPUs and GPUs. Those that held a larger share of a
 * node's memory than of its CPUs, or of either than of its GPUs, divide what the capacity ledger
 * calls stranded, in proportion to that excess and never beyond it. They do so
 * hour by hour, so the result does not depend on the window. */
#ifndef SWHY_STRANDING_H
#define SWHY_STRANDING_H

#include "audit/tally/headcount.h"
#include "audit/tally/recap.h"

enum habit {
    HABIT_NO_MEMORY_SIZE, /* and no default, so the job took all of it */
    HABIT_DEFAULT_MEMORY,
    HABIT_MUCH_MEMORY,
    HABIT_NO_GPU,
    HABIT_MUCH_PER_GPU,
    HABITS
};

struct stranding {
    int group;
    enum habit habit;
    const int32_t *node_size; /* by enum resource */
    uint64_t stranded[RESOURCES];
    uint64_t (*hours)[RESOURCES]; /* the same for each hour of the window */
    const char *key;              /* of its action, once that is listed */
    struct headcount who;
    const struct run *example; /* with the largest excess */
};

/* struct stranding, for the shown jobs outside the partitions that are `spared`. `groups` are the
 * recap's. The array frees its items. */
GArray *strandings_of(const struct tally *tally, const GArray *groups, const bool *spared);

#endif
