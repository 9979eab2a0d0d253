/* Shares out what is idle among the waiting jobs that fit there, so that nothing counts twice.
 * The jobs nearest to starting claim first, so a limit is blamed only for what would otherwise
 * have been used. */
#ifndef SWHY_CLAIMS_H
#define SWHY_CLAIMS_H

#include "audit/causes/sweep.h"

/* What one waiter takes from one kind of node. */
struct claim {
    struct waiter *waiter;
    int kind;
    bool stranded; /* those nodes would otherwise count as that */
    int64_t amounts[RESOURCES];
};

struct claims {
    const struct replay *replay;
    GArray *claimants;
    GArray *list; /* struct claim: the result */
    /* What is still unclaimed, by groups of equal nodes. */
    int32_t *free[RESOURCES], *nodes, *bucket;
    int count, capacity;
};

void claims_init(struct claims *claims, const struct replay *replay);
void claims_clear(struct claims *claims);

/* Whether a waiter with this standing claims anything. */
bool claims_admit(const struct standing *standing);
void claims_add(struct claims *claims, struct waiter *waiter, const struct standing *standing);
void claims_remove(struct claims *claims, const struct waiter *waiter,
                   const struct standing *standing);

/* Fills claims.list. `withheld` gives, for each kind, the reserved CPUs of each node. */
void claims_settle(struct claims *claims, const int32_t *withheld);

#endif
