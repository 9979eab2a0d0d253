/* The lengths of the shown jobs' waits, gathered by any key. histogram.h says which count. */
#ifndef SWHY_WAITS_H
#define SWHY_WAITS_H

#include "audit/tally/headcount.h"
#include "audit/tally/histogram.h"
#include "audit/tally/tally.h"

struct waits {
    struct histogram lengths;
    struct headcount who;
};

/* Valid during the visit. */
struct job_wait {
    const struct job_record *job; /* its owner and request are this one's */
    const struct bid *bid;
    int label;  /* its partition, or list of them */
    bool alike; /* those three are as in the visit before */
    enum outcome outcome;
    uint32_t eligible, end; /* the window's end, if it still waits */
    uint32_t tasks;
};

void waits_visit(const struct tally *tally, void (*visit)(const struct job_wait *, void *context),
                 void *context);

/* Where such a wait belongs. The result must stay valid. */
typedef struct waits *waits_finder(void *context, const struct job_wait *wait);

void waits_gather(const struct tally *tally, waits_finder *find, void *context);

void waits_merge(struct waits *sum, const struct waits *other);

/* The run's job if the filter shows it, else NULL. */
const struct job_record *run_shown(const struct tally *tally, const struct run *run);

/* How much of the run lies within the window. */
static inline uint64_t run_seconds(const struct history *history, const struct run *run)
{
    return (uint64_t)period_overlap(history->window, run->start, run->end);
}

/* The CPUs that it holds. */
uint64_t run_cpus(const struct history *history, const struct run *run);

#endif
