/* The nodes at one moment, gathered as sinfo does, but by why what is free on them was not used. */
#ifndef SWHY_NODE_STATES_H
#define SWHY_NODE_STATES_H

#include "audit/advice/node_set.h"
#include "audit/replay/replay.h"

enum node_use {
    USE_FREE,
    USE_KEPT,     /* backfill's plan has it for a waiting job */
    USE_STRANDED, /* it has run out of CPUs or of memory, and has other things left */
    USE_RESERVED,
    USE_POWERED_DOWN,
    USE_DRAINING,
    USE_DOWN,
    USE_FULL,
    USES
};

struct node_row {
    int group;
    enum node_use use;
    struct node_set nodes;
    int empty; /* how many of them had no job */
    int64_t free[RESOURCES];
    int reservation;   /* for USE_RESERVED */
    uint32_t kept_for; /* for USE_KEPT: the job that was to start first, and when */
    int64_t kept_from;
    bool kept_for_others; /* there were more */
    text_id reason;       /* that the administrator gave for an outage, or 0 */
};

/* struct node_row, by group and use, for the kinds of node in `kinds`. */
GArray *node_states_gather(const struct replay *replay, const uint64_t *kinds);

#endif
