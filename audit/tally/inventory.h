/* Plain counts of what the inputs hold, for comparing with what their owner expects. */
#ifndef SWHY_INVENTORY_H
#define SWHY_INVENTORY_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* Counts of rows as they are stored: nothing is estimated, or cut to the window. */
struct job_inventory {
    int64_t rows, with_nodes, pending, running, array_tasks;
    int64_t nodes, partitions, users; /* distinct ones */
    int64_t eligible_after_submit, eligible_unknown;
    /* Start less eligible, over the jobs with nodes. */
    int64_t total_wait, longest_wait, waits_of_an_hour, negative_waits;
    int64_t first_end, last_end; /* 0 if none ended */
};

struct job_inventory inventory_of_jobs(const struct records *records);

/* Deleted associations and QOS are not counted. */
struct policy_inventory {
    int64_t accounts, users; /* distinct ones that the associations name */
    int64_t user_assocs, assocs_with_limits, qos_with_limits;
};

struct policy_inventory inventory_of_policies(const struct records *records);

int64_t inventory_of_table(const struct records *records, enum table table);

/* As the description declares them. */
struct node_inventory {
    int64_t nodes, cpus, memory, gpus;
};

struct node_inventory inventory_of_cluster(const struct cluster *cluster);
struct node_inventory inventory_of_partition(const struct cluster *cluster,
                                             const struct partition *partition);

/* The distinct nodes under its switches or in its blocks. */
int inventory_of_topology(const struct cluster *cluster, const struct topology *topology);

#endif
