/* Lengths of waits, counted in fixed bins so that periods can be merged.
 *
 * A job's wait runs from eligibility until it starts or is cancelled. The whole of it counts in the
 * period in which it ended. A job that still waits at a period's end counts there too, with its
 * wait so far, but apart: merging drops it in favour of what the later period says. */
#ifndef SWHY_HISTOGRAM_H
#define SWHY_HISTOGRAM_H

#include "audit/model/base.h"

/* One bin for each second below 16, then eight for each doubling. */
enum { HISTOGRAM_BINS = 240 };

enum outcome { OUTCOME_STARTED, OUTCOME_CANCELLED, OUTCOME_WAITING, OUTCOMES };

struct histogram {
    uint64_t jobs[OUTCOMES][HISTOGRAM_BINS];
};

static inline int histogram_bin(uint32_t seconds)
{
    int shift = MAX((int)g_bit_storage(seconds) - 4, 0);
    return 8 * shift + (int)(seconds >> shift);
}

/* The shortest wait in a bin. For HISTOGRAM_BINS, one more than the longest in any. */
int64_t histogram_bin_start(int bin);

/* Adds other jobs of the same period. */
void histogram_add(struct histogram *sum, const struct histogram *other);

/* Of one outcome, or for OUTCOMES of all. */
uint64_t histogram_jobs(const struct histogram *histogram, enum outcome outcome);

/* The wait that `percent` of all the jobs did not exceed: the middle of its bin, and so within
 * 6.25%. 0 without jobs. */
int64_t histogram_percentile(const struct histogram *histogram, int percent);

/* "started", "cancelled" or "waiting". */
const char *outcome_name(enum outcome outcome);

#endif
