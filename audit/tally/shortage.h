/* What ran out, by node group and by GPU type. */
#ifndef SWHY_SHORTAGE_H
#define SWHY_SHORTAGE_H

#include "audit/tally/headcount.h"
#include "audit/tally/recap.h"

/* The first three are those of enum resource. */
enum want { WANT_OTHER_GRES = RESOURCES, WANT_ONE_PIECE, WANT_NODES_UP, WANTS };

/* A job's waiting for resources is divided among the groups that could hold it, by their CPUs. It
 * counts as a job in each of them. */
struct shortage {
    const char *group; /* "" in a row that sums a GPU type's groups */
    const char *gpu_type;
    struct {
        struct waited waited;
        struct headcount who;
    } of[WANTS];
    /* The length of the hours in which at least 90% of what was in service was allocated. */
    int64_t full_seconds[RESOURCES];
};

/* struct shortage: one for each of the recap's groups, in order, and then one for each GPU type.
 * Fills the groups' short_of, and names the scarce resource. `hours` (int64_t) gets short_of for
 * each hour, group and resource. */
GArray *shortages_of(const struct tally *tally, struct recap *recap, GArray *hours);

/* "cpu", "mem", "gpu", "gres", "fragmentation" or "nodes_down". */
const char *want_name(int want);

#endif
