/* Plays the history's starts, ends, suspensions and outages onto the nodes. */
#ifndef SWHY_NODE_EVENTS_H
#define SWHY_NODE_EVENTS_H

#include "audit/infer/meter.h"
#include "audit/replay/occupancy.h"

struct node_events {
    struct occupancy *occupancy;
    uint32_t next_run, next_end, next_pause, next_edge;
};

struct node_listener {
    void *context;
    void (*will_change)(void *context, int node); /* may be NULL */
    struct meter *meter;                          /* charged for each run; may be NULL */
};

/* The occupancy must be empty. The first node_events_apply() must be for `time`. */
void node_events_init(struct node_events *events, struct occupancy *occupancy, int64_t time);

/* The next second with an event, or NEVER. */
int64_t node_events_next(const struct node_events *events);

/* Applies everything up to and including `time`. */
void node_events_apply(struct node_events *events, int64_t time,
                       const struct node_listener *listener);

#endif
