/* The cluster at one past second, as sinfo and squeue would have shown it, with reasons. */
#ifndef SWHY_OVERVIEW_H
#define SWHY_OVERVIEW_H

#include "audit/advice/node_states.h"
#include "audit/advice/tight_limits.h"
#include "audit/tally/tally.h"

/* A job, or a row of array tasks, that waited. */
struct queued {
    uint32_t job, cohort, tasks;
    int64_t place; /* among all eligible jobs, from 1; 0 if it was not eligible */
    uint32_t priority;
    struct verdict verdict;
    int reason; /* index into overview.reasons */
};

/* The jobs that waited for one reason. */
struct queue_reason {
    struct verdict verdict; /* the first one's */
    int64_t jobs, cpus;
    int64_t fitting; /* jobs for which nodes had room */
    int users;
    bool certain;
    bool several_blockers; /* nodes were kept for more than one job */
};

/* The filter's partitions choose the nodes; all of it chooses jobs and limits. */
struct overview {
    const struct history *history;
    int64_t time;
    bool described;                       /* the nodes are known */
    bool doubtful;                        /* the self-audit is poor */
    int64_t capacity[RESOURCES][CLASSES]; /* as in the capacity ledger */
    int64_t size[RESOURCES];
    GArray *nodes;                          /* struct node_row */
    GArray *limits;                         /* struct tight_limit */
    GArray *running;                        /* uint32_t: runs, by start */
    GArray *queue;                          /* struct queued, in order; then those not eligible */
    GArray *reasons;                        /* struct queue_reason, by their first job */
    int64_t waiting, fitting, not_eligible; /* jobs */
};

/* `time` must lie in the history's window. Borrows the history. */
void overview_init(struct overview *overview, const struct history *history, int64_t time,
                   const struct filter *filter, struct replay_settings settings);
void overview_clear(struct overview *overview);

#endif
