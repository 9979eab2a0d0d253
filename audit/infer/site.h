/* A cluster description, arranged for the replay: interchangeable nodes are gathered into kinds. */
#ifndef SWHY_SITE_H
#define SWHY_SITE_H

#include "audit/model/bitset.h"
#include "audit/model/cluster.h"
#include "audit/model/texts.h"

/* What a node hands out. The first three slots mean the same on every node; each kind of node
 * gives the others to such counters as it has. */
enum resource { RESOURCE_CPU, RESOURCE_MEM, RESOURCE_GPU, RESOURCES, SLOTS = 8 };

/* A further resource: another GRES, one GPU type among several, or a partition's MaxCPUsPerNode. */
struct counter {
    char *gres; /* NULL for a partition's CPUs */
    char *type; /* "" for any */
    int partition;
};

/* Nodes with the same hardware and partitions, by which capacity is reported. */
struct node_group {
    char *name;     /* "batch+long 64c 250G 4xa100" */
    char *gpu_type; /* "" without GPUs, or where they have no type */
};

/* Nodes that no job, partition or reservation of the history tells apart. */
struct kind {
    const struct node *hardware;
    int group;
    int first_node, node_count;
    int32_t size[SLOTS];
    int counters[SLOTS]; /* for the later slots: index into history.counters, or NONE */
    bool guessed;        /* jobs ran there, but the description has no such node */
};

struct site_partition {
    const struct partition *config; /* NULL if the description does not give its nodes */
    uint64_t *kinds;
};

struct site {
    int64_t since;
    /* Outside this, the nodes may have been others, or out of service with no record of it. */
    struct period sure;
    const struct cluster *cluster; /* Slurm's defaults where there is no description */
    bool described;                /* the nodes are known, so fit can be judged */
    int *kind_of;                  /* for each node of the history; NONE if it is not here */
    struct kind *kinds;
    int kind_count;
    struct site_partition *partitions; /* for each partition of the history */
    int64_t total_cpus;
    int total_nodes;
    struct priority_scale {
        double partition, qos, assoc; /* the largest of each, by which Slurm divides */
    } top;
};

/* The slot in which nodes of this kind count `counter`, or NONE. */
static inline int kind_slot(const struct kind *kind, int counter)
{
    for (int slot = RESOURCES; slot < SLOTS; slot++)
        if (kind->counters[slot] == counter)
            return slot;
    return NONE;
}

/* How many CPUs the select plugin hands out at a time on such a node. */
int kind_cpu_grain(const struct kind *kind, const struct cluster *cluster);

/* For each partition, the number of one among those with which it shares nodes, directly or
 * through others. The caller frees it. */
int *site_islands(const struct site *site, int partition_count);

struct history;

/* Makes history.sites, with the groups and counters. Needs the nodes and the requests' names. */
void sites_build(struct history *history, const GPtrArray *clusters);
void site_clear(struct site *site, int partition_count);

/* The index of a counter, or NONE if no node needs one for this. */
int counter_find(const struct history *history, const char *gres, const char *type, int partition);

#endif
