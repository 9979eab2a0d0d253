/* Changes a pool's counts as nodes come free, are taken, or are held by the plan. */
#ifndef SWHY_POOL_COUNT_H
#define SWHY_POOL_COUNT_H

#include "audit/replay/pool.h"

/* So many nodes that had one room have another, which may be empty. */
struct swap {
    const struct room *from, *to;
    int32_t nodes;
};

/* So many nodes that had one vacancy have another. */
void pool_count(struct pool *pool, const struct site *site, const struct vacancy *from,
                const struct vacancy *to, int32_t nodes);
/* The same for their being held. */
void pool_count_held(struct pool *pool, const struct site *site, const struct swap *swap,
                     const struct hold *hold);
/* The same for one lane, given the first job for which they are closed to it. */
void lane_count_held(struct lane *lane, const struct room *room, int32_t holder, int32_t nodes);
void pool_forget_held(struct pool *pool);
void lane_forget_held(struct lane *lane);

#endif
