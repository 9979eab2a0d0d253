/* One waiting job at one second: who stood in its way, and what only looked as if it did. */
#ifndef SWHY_SCENE_H
#define SWHY_SCENE_H

#include "audit/advice/funnel.h"
#include "audit/advice/holders.h"
#include "audit/advice/node_set.h"
#include "audit/causes/sweep.h"

enum { SCENE_UNITS = 8, SCENE_LIMITS = 2, SCENE_IDLE = 3 };

/* The nodes that the job may use, and the jobs on them. */
struct crowd {
    int64_t size[RESOURCES], held[RESOURCES]; /* of those in service */
    enum resource scarce;                     /* by which the holders are measured */
    struct holders holders;
    int own_jobs;     /* how many of the holders belong to the job's owner */
    int unsized_jobs; /* how many set no memory size, and so took a whole node's */
    struct node_set busy, down;
};

/* The waiting job for which backfill kept nodes. */
struct rival {
    bool known;
    uint32_t job;
    int64_t start; /* as planned; 0 where there is no backfill, and so no plan */
    int node_count;
    struct node_set kept; /* those of its nodes that had room for the job */
    int awaited;          /* the run on its nodes that was due last, or NONE */
    int awaited_node;
    uint32_t priority, own_priority;
    bool outranks; /* by PriorityTier, preemption or a reservation, whatever the priorities */
};

/* A leaf switch or a block. */
struct unit_view {
    const char *name;
    int nodes, free;
    struct holders holders; /* on its other nodes, by how many of them each has */
    struct node_set taken;
};

struct limit_view {
    struct check check;
    int64_t in_use;
};

enum idle_reason {
    IDLE_OTHER_PARTITION,
    IDLE_NOT_ALLOWED,
    IDLE_TOO_SMALL,
    IDLE_RESERVED,
    IDLE_KEPT
};

/* Wholly idle nodes that were of no use to the job. */
struct idle_view {
    enum idle_reason reason;
    uint32_t subject; /* the partition, or the job for which they were kept */
    int rival_nodes;  /* how many that job needs */
    struct node_set nodes;
};

struct scene {
    int64_t time;
    struct verdict verdict;
    bool has_nodes;   /* they are known, and with them the funnel, the crowd and the idle nodes */
    bool whole_nodes; /* it takes every CPU of its nodes */
    int other_partitions; /* in which it waited too, and got no further */
    struct funnel funnel;
    struct crowd crowd;
    struct limit_view limit; /* where a limit or licence is the cause, with the next two */
    bool has_limit;
    struct holders limit_holders;
    struct rival rival;
    int reservation; /* the one to blame, in history.reservations, or NONE */
    int unit_count, units_in_all;
    struct unit_view units[SCENE_UNITS]; /* most free nodes first */
    int roomy_limit_count, idle_count;
    struct limit_view roomy_limits[SCENE_LIMITS];
    struct idle_view idle[SCENE_IDLE];
};

/* The waiter must have a standing, and be eligible. */
void scene_observe(struct scene *scene, struct replay *replay, struct waiter *waiter);

#endif
