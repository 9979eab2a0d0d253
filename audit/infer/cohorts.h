/* Gathers the jobs that waited into cohorts. */
#ifndef SWHY_COHORTS_H
#define SWHY_COHORTS_H

#include "audit/infer/history.h"

/* Fills history.cohorts, members, bids and departures. Needs the preludes. */
void cohorts_build(struct history *history);

/* When the job stopped waiting; UNLIMITED if it has not. */
uint32_t job_leave(const struct job_record *job);

#endif
