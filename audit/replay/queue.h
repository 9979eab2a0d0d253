/* The order in which the schedulers take the eligible entries. */
#ifndef SWHY_QUEUE_H
#define SWHY_QUEUE_H

#include "audit/replay/replay.h"

/* Gives the entry its priority and rank. */
void queue_insert(struct replay *replay, struct entry *entry);
void queue_remove(struct replay *replay, struct entry *entry);

/* Works out every priority as of `time`, and sorts. The plan must be empty. */
void queue_reorder(struct replay *replay, int64_t time);

static inline struct entry *queue_entry(const struct replay *replay, guint index)
{
    return g_ptr_array_index(replay->queue, index);
}

/* For a loop over the whole queue, which may not fit the cache. */
static inline void queue_fetch_ahead(const struct replay *replay, guint index)
{
    enum { AHEAD = 12 };
    if (index + AHEAD < replay->queue->len)
        memory_fetch(queue_entry(replay, index + AHEAD), 3 * CACHE_LINE);
}

#endif
