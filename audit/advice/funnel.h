/* How many of a partition's nodes survive each of a job's conditions in turn. */
#ifndef SWHY_FUNNEL_H
#define SWHY_FUNNEL_H

#include "audit/replay/replay.h"

enum funnel_stage {
    FUNNEL_PARTITION,
    FUNNEL_ALLOWED, /* by its features, --exclude and --nodelist */
    FUNNEL_IN_SERVICE,
    FUNNEL_CPUS,
    FUNNEL_MEMORY,
    FUNNEL_GPUS,
    FUNNEL_ROOM, /* every other part of the request */
    FUNNEL_UNRESERVED,
    FUNNEL_NOT_KEPT,
    FUNNEL_STAGES
};

struct funnel {
    int nodes[FUNNEL_STAGES];
    int32_t each[RESOURCES]; /* the least that the job takes of one node */
    int64_t cpus;            /* that it could have of the nodes with room */
};

/* The last stage that a node passes, or NONE if it is not in the partition. With `if_empty`, as
 * though the node were up and had no jobs. The entry must be in a pool. */
int funnel_reach(const struct replay *replay, struct entry *entry, int node, bool if_empty);

struct funnel funnel_count(const struct replay *replay, struct entry *entry, bool if_empty);

#endif
