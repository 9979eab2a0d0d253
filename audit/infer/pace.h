/* How long backfill's passes really took and how far they got, from sdiag's reports. */
#ifndef SWHY_PACE_H
#define SWHY_PACE_H

#include "audit/infer/history.h"

/* Fills history.paces and history.longest_pass. */
void pace_build(struct history *history);

/* How long a job that could start may wait for a pass to reach it, as passes went at `time`. */
int64_t pace_allowance(const struct history *history, const struct cluster *cluster, int64_t time);

/* The most that this can be at any time. */
static inline int64_t pace_longest_allowance(const struct history *history,
                                             const struct cluster *cluster)
{
    return cycle_allowance(cluster) + history->longest_pass;
}

/* How many of the queue's jobs a pass looked at; NEVER unless passes were seen to stop short. */
int64_t pace_reach(const struct history *history, int64_t time);

#endif
