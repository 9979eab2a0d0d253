/* Finds the lanes whose counts have crossed a threshold that a verdict can rest on. */
#ifndef SWHY_POOL_NEWS_H
#define SWHY_POOL_NEWS_H

#include "audit/replay/pool.h"

/* COLUMN_SEEN has a bit, a sign, for each threshold that is not reached. They come in threes, one
 * octal digit each: as estimated, and then by two readings that can only cast doubt on that. From
 * the lowest, the digits are for fit, fit with every node up, and the totals of CPUs, memory and
 * GPUs. */
enum { SIGN_BITS = 15, SIGNS_OF_FIT = 07, SIGNS_OF_SHORTAGE = 077770, SIGNS_OF_DOUBT = 066660 };

/* Appends each lane whose verdict may have changed since the last call. */
void pool_settle(struct pool *pool, int64_t now, GPtrArray *stirred);

/* Appends each lane in the queue whose counts say that the plan leaves it room. */
void pool_list_hopeful(struct pool *pool, GPtrArray *lanes);

/* The rank is free, and another job may have it by the next pool_settle(). */
void pool_forget_holder(struct pool *pool, int32_t rank);

/* The lane has news at that time, unless it is set anew. It may be NEVER. */
static inline void lane_set_due(const struct lane *lane, int64_t time)
{
    *lane_cell(lane, COLUMN_DUE) = (int32_t)(uint32_t)MIN(time, UNLIMITED);
    lane->pool->next_due = MIN(lane->pool->next_due, time);
}

#endif
