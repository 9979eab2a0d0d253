/* The least that each node must have held as each job started there. A job with free task placement
 * cannot have had more of a node than the later starts on it left over. */
#ifndef SWHY_LOOKAHEAD_H
#define SWHY_LOOKAHEAD_H

#include "audit/infer/history.h"

struct lookahead {
    GArray **of_node;
    int node_count;
};

/* What a run must have held on each of its nodes. */
typedef void lookahead_floor(void *context, const struct run *run, int nodes, int32_t *cpus,
                             int32_t *memory);

/* Follows only the nodes of runs whose tasks were placed freely. */
void lookahead_init(struct lookahead *lookahead, const struct history *history,
                    lookahead_floor *floor_of, void *context);
void lookahead_clear(struct lookahead *lookahead);

/* The most that the node must have held while the run was there, the run's own floor included. */
void lookahead_peak(const struct lookahead *lookahead, int node, const struct run *run,
                    int64_t *cpus, int64_t *memory);

#endif
