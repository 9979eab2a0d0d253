/* Run times for the jobs that had not ended: the time limit, times the share of it that was used by
 * the array's other tasks, by the user's jobs with that limit, by all the user's, or by everyone's.
 */
#ifndef SWHY_RUN_TIMES_H
#define SWHY_RUN_TIMES_H

#include "audit/simulate/workload.h"

/* Sets each errand's overrun, and the seconds of those that are estimated. `ignored` has a flag for
 * each row. */
void run_times_estimate(struct workload *workload, const bool *ignored);

#endif
