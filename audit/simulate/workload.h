/* The window's submissions, with all that the real scheduler did to them taken out. */
#ifndef SWHY_WORKLOAD_H
#define SWHY_WORKLOAD_H

#include "audit/infer/history.h"

/* What a row of the workload will do, which the scheduler cannot know. */
struct errand {
    uint32_t seconds;   /* to run in all, suspensions aside */
    uint32_t overrun;   /* of those, how many lay beyond its time limit */
    uint32_t cancelled; /* while it was pending; 0 if it was not */
    uint32_t outcome;   /* enum job_state, once it has run */
    int32_t boost;      /* priority beyond its factors: nice, a site factor, an administrator */
    bool is_open;       /* it was not over when the window began */
    bool estimated;     /* its run time is not on record */
    bool default_memory, default_time; /* as far as the row shows, it asked for none */
};

struct workload {
    /* Jobs that started before the window keep their nodes. The others are pending, each array
     * task in a row of its own, with their completed requests spelled out as options. */
    struct records *records;
    GArray *errands; /* struct errand, for each job */
    /* For each association, its fair-share factor as last stored before the window, or NONE. */
    double *shares_seen;
};

/* Nothing in the result depends on when a job started within the window. */
struct workload *workload_create(const struct history *recorded);
struct workload *workload_copy(const struct workload *workload);
/* Accepts NULL. */
void workload_destroy(struct workload *workload);

static inline struct job_record *workload_job(const struct workload *workload, uint32_t row)
{
    return &ARRAY_DATA(workload->records->jobs, struct job_record)[row];
}

static inline struct errand *workload_errand(const struct workload *workload, uint32_t row)
{
    return &ARRAY_DATA(workload->errands, struct errand)[row];
}

#endif
