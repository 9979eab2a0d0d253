/* Equal vacancies, counted together. A bucket keeps its number for as long as it has nodes. */
#ifndef SWHY_BUCKETS_H
#define SWHY_BUCKETS_H

#include "audit/replay/occupancy.h"

#include <string.h>

/* How far a node's room can be relied on. A node with an estimate counts twice: as estimated
 * (UNSURE or DRAINING), and at best (HOPED). */
enum trust { TRUST_SURE, TRUST_UNSURE, TRUST_HOPED, TRUST_OUT, TRUST_DRAINING, TRUSTS };

struct vacancy {
    struct room room;
    uint16_t trust;
    uint16_t idle; /* switched on and in service, so the capacity ledger calls it idle */
};

struct bucket {
    struct vacancy vacancy; /* zeroed while it has no nodes */
    int32_t nodes;
    int32_t next; /* with the same hash, or among the empty ones */
};

struct buckets {
    GArray *list;
    int32_t *heads;
    uint32_t mask;
    int32_t first_empty;
};

/* For at most two vacancies on each of so many nodes. */
void buckets_init(struct buckets *buckets, int node_count);
void buckets_clear(struct buckets *buckets);

/* `nodes` is negative to take them out. Returns the bucket's number. */
int32_t buckets_add(struct buckets *buckets, const struct vacancy *vacancy, int32_t nodes);

static inline bool vacancy_equal(const struct vacancy *a, const struct vacancy *b)
{
    uint32_t differs = (uint32_t)(a->room.kind ^ b->room.kind) | (a->room.user ^ b->room.user) |
                       (a->room.owned ^ b->room.owned) | (uint32_t)(a->trust ^ b->trust) |
                       (uint32_t)(a->idle ^ b->idle);
    for (int slot = 0; slot < SLOTS; slot++)
        differs |= (uint32_t)(a->room.free[slot] ^ b->room.free[slot]);
    return !differs;
}

/* Whether it is part of the replay's best estimate of what is in service. */
static inline bool vacancy_counts(const struct vacancy *vacancy)
{
    return vacancy->trust <= TRUST_UNSURE;
}

static inline bool vacancy_is_estimate(const struct vacancy *vacancy)
{
    return vacancy->trust == TRUST_UNSURE || vacancy->trust == TRUST_DRAINING;
}

#endif
