/* Backfill's plan: whole nodes booked for waiting jobs. It stands until the next one is made. */
#ifndef SWHY_PLAN_H
#define SWHY_PLAN_H

#include "audit/model/base.h"

/* No rank: behind everyone. */
#define LAST_RANK INT32_MAX
#define STAND_IN_RANK (LAST_RANK - 1)

struct booking {
    struct period period;
    const int32_t *rank; /* its holder's place in the queue; NULL once the holder has left */
    uint32_t job;
    int partition;
    uint32_t first_node, node_count; /* in plan.nodes */
};

/* A time that is booked throughout. */
struct stint {
    uint32_t from, until;
};

/* Nodes with the same bookings mostly share a chain of links. Chain 0 is empty. */
struct link {
    int32_t booking, previous;
    uint32_t first_stint,
        stint_count;     /* in plan.stints, in order: the chain's bookings run together */
    uint32_t widest_gap; /* between two of them */
};

/* For each node, an outline of its stints. All are 0 for a node with none. */
enum outline {
    OUTLINE_FIRST_FROM,
    OUTLINE_FIRST_UNTIL,
    OUTLINE_LAST_UNTIL,
    OUTLINE_WIDEST_GAP,
    OUTLINES
};

struct plan {
    int64_t made_at;
    GArray *bookings, *links, *stints;
    GArray *nodes;     /* int */
    GArray *booked;    /* int: each node with a chain, once */
    int32_t *chain_of; /* for each node */
    uint32_t *outlines[OUTLINES];
    int32_t
        stints_for; /* jobs of this rank or later meet every booking that went into the stints */
};

/* On one node, the first in the queue whose booking shuts out jobs of this range of lengths. */
struct hold {
    int32_t shortest, beyond; /* seconds */
    int32_t rank;
};

#define HOLD_BEFORE_FIRST ((struct hold){.shortest = INT32_MAX})

void plan_init(struct plan *plan, int node_count);
void plan_clear(struct plan *plan);

/* Forgets every booking. */
void plan_restart(struct plan *plan, int64_t time);

/* Adds a booking of `count` nodes. Its fields for the nodes are filled in. */
void plan_book(struct plan *plan, struct booking booking, const int *nodes, int count);

/* Takes a booking out, because its holder has left. */
void plan_cancel(struct plan *plan, struct booking *booking);

/* Steps through a chain's holds, from the longest jobs to the shortest. */
bool plan_next_hold(const struct plan *plan, int32_t chain, struct hold *hold);

/* What a booking would add to the holds of a chain whose bookings are all for jobs ahead of it. */
struct hold plan_added_hold(const struct plan *plan, int32_t chain, const struct booking *added);

/* The rank of the first job for which the chain's nodes are closed to a job of this length. */
int32_t plan_first_holder(const struct plan *plan, int32_t chain, int64_t seconds);

/* The earliest time from `time` on at which such a job meets no booking of a rank up to `rank`. */
int64_t plan_next_gap(const struct plan *plan, int32_t chain, int64_t time, int64_t seconds,
                      int32_t rank);

/* The first booking of that rank, or NULL. */
const struct booking *plan_booking_of(const struct plan *plan, int32_t rank);

#endif
