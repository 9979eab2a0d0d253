/* The kinds of history that can be generated, and the slurm.conf of each. */
#ifndef SWHY_BENCH_SHAPE_H
#define SWHY_BENCH_SHAPE_H

#include "audit/model/base.h"

struct shape {
    const char *name, *summary;
    int size;              /* in units of 212 nodes */
    int seconds, warm_up;  /* the window's length, and the time simulated before it */
    int jobs;              /* of the everyday workload, about, within the window */
    int groups, members;   /* accounts in each department, and users in each of them */
    int bf_interval;       /* seconds */
    int plan_depth;        /* waiting jobs of each partition for which nodes are booked */
    int max_job_test;      /* in slurm.conf; more than ever wait */
    int distinct_jobs;     /* so many more, all different, arrive at once */
    int giant_array_tasks; /* one more array, of so many tasks */
};

/* Ends with a shape that has no name. */
extern const struct shape shapes[];

/* NULL if there is none of that name. */
const struct shape *shape_find(const char *name);

struct period shape_window(const struct shape *shape);

char *shape_slurm_conf(const struct shape *shape);

#endif
