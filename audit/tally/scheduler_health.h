/* What a series of sdiag reports says of the scheduler, across resets of its counters. */
#ifndef SWHY_SCHEDULER_HEALTH_H
#define SWHY_SCHEDULER_HEALTH_H

#include "audit/model/cluster.h"
#include "audit/model/scheduler_report.h"

/* Seconds. sdiag leaves out the time in which backfill sleeps. */
struct cycle_times {
    int64_t cycles;
    double mean, longest; /* the longest that a report showed as its last */
};

struct scheduler_health {
    int reports, resets;
    struct period period; /* from the first report to the last */
    struct cycle_times main, backfill;
    int64_t jobs_submitted, jobs_started, jobs_backfilled;
    int64_t longest_dbd_queue;

    /* Each report shows the last backfill pass; these are over the distinct ones. A depth counts
     * the queue's entries that the pass looked at, and `tried` those that it tried to place. */
    int sampled_passes, short_passes; /* a short pass stopped before the end of the queue */
    double mean_depth, mean_tried, mean_queue;
    int64_t most_tried, longest_queue;

    bool has_exits; /* 23.11 and later */
    int64_t exits[BACKFILL_EXITS];

    const char *setting; /* the one to change, such as "bf_max_job_test"; NULL if none */
    char finding[320];   /* one or two sentences, also if all is well; "" without reports */
};

/* `reports` (struct scheduler_report) are oldest first. Those within `window` are used, or all if
 * none is. `settings` is NULL if the cluster's are not known. */
struct scheduler_health scheduler_health_of(const GArray *reports, struct period window,
                                            const struct scheduler_settings *settings);

/* For people: "reached the end of the queue", "hit bf_max_job_test". */
const char *backfill_exit_name(enum backfill_exit reason);

#endif
