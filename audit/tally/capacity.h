/* The capacity ledger: each resource-second of the cluster, counted once. */
#ifndef SWHY_CAPACITY_H
#define SWHY_CAPACITY_H

#include "audit/tally/claims.h"
#include "audit/tally/tally.h"

/* Where everything is at one moment. */
struct capacity {
    const struct replay *replay;
    struct claims claims;
    int64_t (*now)[RESOURCES][CLASSES]; /* for each node group */
    int wanting;                        /* waiters that wait for resources */
    int *wanted;                        /* for each kind: how many pools of such waiters hold it */
    int32_t *withheld;                  /* for each kind: the reserved CPUs of each node */
    int64_t until;                      /* a reservation then begins or ends */
};

void capacity_init(struct capacity *capacity, const struct replay *replay);
void capacity_clear(struct capacity *capacity);

/* Tell it of each standing as it begins (`sign` 1) and as it ends (-1). */
void capacity_follow(struct capacity *capacity, struct waiter *waiter,
                     const struct standing *standing, int sign);

/* Fills capacity.now and the claims, for `time`. */
void capacity_settle(struct capacity *capacity, int64_t time);

#endif
