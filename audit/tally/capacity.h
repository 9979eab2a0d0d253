/* The capacity ledger: each resource-second of the cluster, counted once. */
#ifndef SWHY_CAPACITY_H
#define SWHY_CAPACITY_H

#include "audit/tally/claims.h"
#include "audit/tally/tally.h"

/* Where everything is at one moment. */
struct capacity {
    struct replay *replay;
    struct claims claims;
    int64_t (*now)[RESOURCES][CLASSES]; /* for each node group */
    /* The same without the claims and reserved cores, and with all that no one wants as no_demand.
     * Only the kinds that have changed are counted again. */
    int64_t (*unclaimed)[RESOURCES][CLASSES];
    struct kind_entry *entered; /* for each kind, what that holds of it */
    int64_t excess[RESOURCES];
    bool reserves_cores;
    int wanting;       /* waiters that wait for resources */
    int *wanted;       /* for each kind: how many pools of such waiters hold it */
    int32_t *withheld; /* for each kind: the reserved CPUs of each node */
    int64_t until;     /* a reservation then begins or ends */
};

void capacity_init(struct capacity *capacity, struct replay *replay);
void capacity_clear(struct capacity *capacity);

/* A waiter's side of the ledger, kept by the caller from capacity_enrol() to capacity_dismiss(). */
struct capacity_seat {
    const struct entry *wants; /* the entry with which it waits for resources, or NULL */
    struct claimant claimant;
};

void capacity_enrol(struct capacity *capacity, struct capacity_seat *seat);
/* Call after capacity_enrol(), and whenever the waiter's standing or its number of tasks changes.
 */
void capacity_follow(struct capacity *capacity, struct capacity_seat *seat,
                     const struct waiter *waiter);
void capacity_dismiss(struct capacity *capacity, struct capacity_seat *seat);

/* Fills capacity.now and the claims, for `time`. */
void capacity_settle(struct capacity *capacity, int64_t time);

#endif
