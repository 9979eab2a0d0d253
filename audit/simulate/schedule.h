/* A workload scheduled on a cluster, as the accounting rows that Slurm would have written. */
#ifndef SWHY_SCHEDULE_H
#define SWHY_SCHEDULE_H

#include "audit/replay/impossible.h"
#include "audit/simulate/workload.h"

struct schedule_options {
    /* When the controller's periodic passes fall is not recorded, and a second's difference can
     * reorder much. The workload is run so many times, with other timings, and the run with the
     * median waiting is kept. 0 chooses by the size of the workload. */
    int runs;
    int plan_depth; /* from plan_depth_at() */
};

struct schedule {
    /* The workload's rows in their order, then one for each time that a job was requeued. */
    struct records *records;
    GPtrArray *clusters; /* the one cluster, borrowed */
    uint8_t *flaws;      /* for each of the workload's rows, enum flaw: why it could never start */
    int runs;
    uint64_t least_waiting, most_waiting; /* among the runs, in job-seconds */
    uint64_t starts, estimated_starts;    /* within the window; and with an estimated run time */
    double cpu_seconds, estimated_cpu_seconds; /* that those jobs used within it */
};

/* Adds texts to the workload's records, so each thread needs a workload of its own. */
struct schedule *schedule_create(const struct workload *workload, const struct cluster *cluster,
                                 struct schedule_options options);
/* Accepts NULL. */
void schedule_destroy(struct schedule *schedule);

#endif
