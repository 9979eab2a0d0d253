/* Whether a job could start at all: on an empty cluster, with every node up. */
#ifndef SWHY_IMPOSSIBLE_H
#define SWHY_IMPOSSIBLE_H

#include "audit/replay/shape.h"

enum flaw {
    FLAW_NONE,
    FLAW_CPU,
    FLAW_MEM,
    FLAW_GRES,
    FLAW_NODES,
    FLAW_FEATURES,
    FLAW_TIME_LIMIT,
    FLAW_LIMIT,
    FLAW_ACCESS,
};

struct impossibility {
    enum flaw flaw;
    int64_t asked, most; /* in the flaw's own unit; minutes for the time limit */
    bool per_node;
    bool by_setting; /* `most` is a setting of the partition, not its hardware */
};

/* Against the hardware of the nodes that are part of the cluster now. */
struct impossibility impossible_on_hardware(const struct shape *shape, int partition,
                                            const struct occupancy *occupancy,
                                            struct domains *domains);

/* Against the partition's settings, some of which a QOS with these flags may override. */
struct impossibility impossible_in_partition(const struct shape *shape, const struct payer *payer,
                                             unsigned qos_flags);

#endif
