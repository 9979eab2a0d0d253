/* Each node's allocation and state over the window. */
#ifndef SWHY_NODE_HISTORY_H
#define SWHY_NODE_HISTORY_H

#include "audit/replay/occupancy.h"

struct node_stretch {
    int node;
    struct period period;
    bool down;
    int32_t allocated[RESOURCES];
};

/* Reports every stretch of the period, in order of their ends. Nodes that are not part of the
 * cluster have none. */
void node_history_visit(const struct history *history, struct period period,
                        void (*visit)(const struct node_stretch *stretch, void *context),
                        void *context);

#endif
