/* When each job held its nodes. */
#ifndef SWHY_RUNS_H
#define SWHY_RUNS_H

#include "audit/infer/history.h"

/* Fills history.runs, ends and pauses. The runs get their pieces from the split. */
void runs_build(struct history *history);

/* Makes an estimate of the CPUs of each run that was suspended at an unknown time. Needs the split.
 */
void runs_doubt_suspended(struct history *history);

/* The flags that follow from a request in a partition, which may be NULL. */
uint16_t run_flags(const struct request *request, const struct partition *partition);

/* How long the scheduler plans for a job with this limit, in seconds. */
int64_t run_planned_length(uint32_t time_limit, const struct partition *partition);

/* A federation's other clusters keep a copy of a pending job, and revoke it when it starts. */
static inline bool job_is_copy(const struct job_record *job)
{
    return job->state == JOB_REVOKED;
}

/* Runs end in no order, and their rows lie anywhere. A loop over history.ends or history.runs calls
 * these with its place, so that what comes next is in the cache by then. */
void runs_fetch_ends(const struct history *history, uint32_t place);
void runs_fetch_starts(const struct history *history, uint32_t run);

#endif
