/* A simulated cluster: its people, what they submit, and the records that result. */
#ifndef SWHY_BENCH_WORLD_H
#define SWHY_BENCH_WORLD_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"
#include "tests/bench/generator/shape.h"

enum { TRES_GPU = TRES_FIRST_SITE, QOS_NORMAL = 1, MAINTENANCE_ID = 1 };

/* An account or a user, in the order of records.assocs: each account before all that is in it. */
struct association {
    int parent;      /* NONE for the root */
    int descendants; /* they follow it */
    int cpu_cap;     /* GrpTRES, or 0 */
    int fair_share;  /* its part of a job's priority, which never changes */
    int cpus_in_use, gpus_in_use;
};

struct amounts {
    int cpus, memory, gpus;
};

/* What a job needs. Its CPUs are dealt out over its nodes, between `least` and `most` on each. */
struct need {
    int nodes; /* 0: as many as it takes */
    int cpus, least, most;
    int mem_per_cpu, mem_per_node, gpus_per_node;
    int named_node, excluded_node; /* or NONE */
};

/* One call of sbatch. */
struct submission {
    int64_t submit, eligible;
    int64_t give_up; /* its owner then cancels what has not started */
    const struct partition *partition;
    int owner; /* an association */
    struct need need;
    uint64_t mem_req;
    int tasks, throttle; /* several tasks make an array */
    double run_time;     /* typical for its tasks, in seconds */
    int time_limit;      /* seconds */
    const char *name;
    GString *line;

    guint row; /* in records.jobs */
    int started, running;
    uint16_t reason;
};

struct world {
    const struct shape *shape;
    struct period window;
    struct period span; /* all that is simulated: the window and the time before it */
    struct period maintenance;
    int gpus_per_user; /* the QOS's MaxTRESPerUser */
    GRand *random;
    struct cluster *cluster;
    struct records *records;
    GArray *associations; /* struct association */
    GArray *submissions;  /* struct submission, by submit time */
    GPtrArray *origins;   /* for each of records.jobs: its struct submission */
    uint32_t last_job_id;
};

static inline struct association *world_association(const struct world *world, int number)
{
    return &ARRAY_DATA(world->associations, struct association)[number];
}

static inline const struct assoc_record *world_assoc_record(const struct world *world, int number)
{
    return &ARRAY_DATA(world->records->assocs, struct assoc_record)[number];
}

static inline bool world_chance(struct world *world, double probability)
{
    return g_rand_double(world->random) < probability;
}

/* From `low` to `high`, both included. */
static inline int world_between(struct world *world, int low, int high)
{
    return g_rand_int_range(world->random, low, high + 1);
}

#endif
