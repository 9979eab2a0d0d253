/* How far down the queue a backfill pass gets, given bf_max_job_test and its relatives, and
 * what sdiag showed. */
#ifndef SWHY_DEPTH_H
#define SWHY_DEPTH_H

#include "audit/replay/replay.h"

struct depth *depth_create(struct replay *replay);
void depth_destroy(struct depth *depth);

/* Sets entry.unreached throughout the queue, and marks the waiters for which it changed. */
void depth_mark(struct depth *depth);

/* How many of the entry's jobs one pass takes up: all, but only some tasks of an array. */
int64_t entry_turns(const struct replay *replay, const struct entry *entry);

/* Whether the schedulers try the entry at all. */
static inline bool entry_is_considered(const struct entry *entry)
{
    return entry->home && !entry->impossibility.flaw && !entry->partition_down;
}

#endif
