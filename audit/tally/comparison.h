/* The recorded schedule, the model's for the same cluster, and the model's after a change. */
#ifndef SWHY_COMPARISON_H
#define SWHY_COMPARISON_H

#include "audit/causes/verdict.h"
#include "audit/simulate/schedule.h"
#include "audit/tally/standing.h"

/* What is to be scheduled, and where. */
struct proposal {
    const struct workload *workload;
    const struct cluster *cluster;
};

/* A simulated schedule, and what the ordinary audit finds in it. */
struct projection {
    struct schedule *schedule;
    struct history *history;
    uint64_t by_cause[CAUSES]; /* job-seconds */
};

/* A job that could have started without the change, and never can with it. */
struct casualty {
    uint32_t job; /* in the changed projection's records */
    enum detail detail;
};

struct comparison {
    struct standings standings;
    struct projection *baseline, *changed; /* the same, if no change was proposed */
    GArray *casualties;                    /* struct casualty */
    uint64_t impossible_in_baseline;       /* jobs that the model can never start, even unchanged */
    GPtrArray *changes;                    /* char *: for people; the caller adds them */
};

/* `changed` may be NULL. Its workload must be a copy of the baseline's, with the same rows.
 * The result borrows the clusters, and is the same for any number of threads. */
struct comparison *comparison_create(const struct history *recorded, struct proposal baseline,
                                     const struct proposal *changed,
                                     struct schedule_options options, int threads);
/* Accepts NULL. */
void comparison_destroy(struct comparison *comparison);

static inline const struct standing_row *comparison_total(const struct comparison *comparison)
{
    return ARRAY_DATA(comparison->standings.rows[GROUPING_ALL], struct standing_row);
}

#endif
