/* Shares out what is idle among the waiting jobs that fit there, so that nothing counts twice.
 * At each backfill pass the jobs nearest to starting claim first, so a limit is blamed only for
 * what would otherwise have been used. In between, a claim stands until its nodes or its job
 * change. */
#ifndef SWHY_CLAIMS_H
#define SWHY_CLAIMS_H

#include "audit/causes/sweep.h"
#include "audit/tally/lots.h"

/* A waiter's side of it, kept by the caller from claims_enrol() to claims_dismiss(). */
struct claimant {
    const struct entry *entry; /* that the next three are about */
    const struct shape *shape;
    int64_t asks;        /* like `wanted`, for all its tasks */
    int64_t wanted, got; /* in the weight of shape_quorum(); it wants none unless it fits */
    int32_t seat;
    int32_t claims;
    uint8_t cause;
    bool needs_several; /* nodes, or freely placed tasks */
    bool had_no_room;
    bool forfeits;   /* its claims are to be given up */
    bool is_earning; /* set with each claim; the caller may clear it once there are none */

    int64_t holds[RESOURCES], holds_since;
    uint64_t
        earned[RESOURCES]; /* resource-seconds, up to `holds_since`; the caller may zero them */
};

/* What one waiter takes from one bucket of nodes. */
struct claim {
    struct claimant *claimant; /* NULL once it has left */
    int32_t bucket;
    int32_t kind;
    uint8_t cause; /* under which it is counted */
    bool stranded; /* those nodes would otherwise count as that */
    int64_t weight;
    int64_t amounts[RESOURCES];
};

struct seat {
    struct claimant *claimant;
    struct lot_filter filter;
};

enum { BARREN_KEPT = 8 };

struct claims {
    struct replay *replay;
    GArray *list;                           /* struct claim */
    int64_t (*by_source)[2][RESOURCES];     /* sums of the list for each kind: idle, and stranded */
    int64_t (*by_cause)[RESOURCES][CAUSES]; /* and for each node group */
    int64_t now;
    struct lots lots;
    GArray *seats, *empty_seats;
    uint64_t *unmet[CAUSES]; /* the seats of those that want more */
    int unmet_count[CAUSES];
    uint64_t *hungry; /* and of those that have not seen every lot */
    int seat_capacity;
    GArray *stale; /* bool, for each bucket */
    GArray *stale_buckets;
    bool any_forfeits, any_new_cause;
    int64_t plan_made_at;
    /* Filters that no lot has passed, lately and within this second. */
    int32_t barren_least[RESOURCES][BARREN_KEPT], barren_kinds[BARREN_KEPT];
    int barren_count;
};

void claims_init(struct claims *claims, struct replay *replay);
void claims_clear(struct claims *claims);

void claims_enrol(struct claims *claims, struct claimant *claimant);
void claims_dismiss(struct claims *claims, struct claimant *claimant);

/* Call before claims_follow() if the waiter's number of tasks has changed. */
static inline void claimant_resize(struct claimant *claimant, const struct waiter *waiter)
{
    if (claimant->entry && claimant->entry->home)
        claimant->asks = (int64_t)waiter->tasks * shape_quorum(claimant->shape);
}

/* Call whenever the waiter's standing, or its number of tasks, has changed. */
void claims_follow(struct claims *claims, struct claimant *claimant, const struct waiter *waiter);

/* Brings claims.list up to date. `withheld` gives, for each kind, the reserved CPUs of each node;
 * `afresh` must be set if that has changed. */
void claims_settle(struct claims *claims, const int32_t *withheld, bool afresh, int64_t time);

/* Brings claimant.earned up to `time`. */
static inline void claimant_earn(struct claimant *claimant, int64_t time)
{
    for (int r = 0; r < RESOURCES && claimant->claims; r++)
        claimant->earned[r] += (uint64_t)(claimant->holds[r] * (time - claimant->holds_since));
    claimant->holds_since = time;
}

#endif
