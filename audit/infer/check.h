/* The one test of a limit: a rule, set against what a particular job wants. */
#ifndef SWHY_CHECK_H
#define SWHY_CHECK_H

#include "audit/infer/meter.h"
#include "audit/infer/rules.h"

/* What starting a job would take. */
struct demand {
    const char *tres; /* for the TRES that are not named here */
    int64_t cpus, memory, nodes, gpus;
    const char *gpu_type; /* the only type that it can get; "" if that is open */
    int64_t minutes;      /* its time limit */
    bool minutes_given;   /* else Slurm shortens the default to any limit on wall time */
};

struct check {
    struct rule rule;
    int64_t want;
};

struct check_result {
    bool blocks;
    bool estimated; /* an estimate could turn it either way */
    int64_t in_use;
    int64_t until; /* when the answer may change although no job starts or ends */
};

/* False if the rule cannot stop such a job. */
bool check_make(const struct history *history, const struct rules *rules, const struct rule *rule,
                const struct demand *demand, struct check *check);

/* Whether the job breaks the limit all by itself. */
bool check_never_passes(const struct check *check, const struct cluster *cluster);

/* Whether the answer is just the gauge's value against cap - want. */
bool check_is_plain(const struct check *check);

/* `shared_nodes`, for limits on nodes: those that the group already holds and the job could use. */
struct check_result check_test(const struct check *check, const struct meter *meter,
                               const struct cluster *cluster, int64_t time, int64_t shared_nodes);

#endif
