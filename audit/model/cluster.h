/* What the database lacks: nodes, partitions, topology and scheduler settings at one time.
 * Every string and list belongs to the cluster. Lists end in NULL; an unset one is NULL. */
#ifndef SWHY_CLUSTER_H
#define SWHY_CLUSTER_H

#include "audit/model/base.h"

struct gres {
    const char *name;
    const char *type; /* "" if untyped */
    int64_t count;
    bool no_consume;
};

struct node {
    const char *name;
    int cpus;            /* as Slurm counts them, less those of specialised cores */
    int declared_cpus;   /* CPUs= as written. 0: only the node's name is known */
    int cpus_per_core;   /* 1 where CPUs= counts cores */
    int cpus_per_socket; /* at least 1 */
    int memory;          /* RealMemory less MemSpecLimit */
    int real_memory;
    uint32_t weight;
    const struct gres *gres;
    int gres_count;
    const char *const *features;
    bool future, cloud; /* State= in slurm.conf */
};

enum partition_state { PARTITION_UP, PARTITION_DOWN, PARTITION_DRAIN, PARTITION_INACTIVE };
enum oversubscribe {
    OVERSUBSCRIBE_NO,
    OVERSUBSCRIBE_EXCLUSIVE,
    OVERSUBSCRIBE_YES,
    OVERSUBSCRIBE_FORCE
};

/* PreemptMode, with Slurm's bits. 0 is OFF. */
enum preempt_mode {
    PREEMPT_SUSPEND = 0x1,
    PREEMPT_REQUEUE = 0x2,
    PREEMPT_CANCEL = 0x8,
    PREEMPT_WITHIN = 0x4000,
    PREEMPT_GANG = 0x8000,
};

/* The cluster's values already stand where the partition sets none, except as noted. */
struct partition {
    const char *name;
    const int *nodes; /* ascending indexes into cluster.nodes */
    int node_count;
    bool is_default, exclusive_user, exclusive_topo, least_loaded;
    enum partition_state state;
    uint32_t max_time;     /* minutes, or UNLIMITED */
    uint32_t default_time; /* minutes, UNLIMITED or UNSET */
    /* 0 where there is no such bound or default. */
    int min_nodes, max_nodes, max_cpus_per_node;
    int def_mem_per_cpu, def_mem_per_node, def_mem_per_gpu, def_cpu_per_gpu;
    int max_mem_per_cpu, max_mem_per_node;
    int priority_tier, priority_job_factor;
    enum oversubscribe oversubscribe;
    int jobs_per_core;     /* the n of YES:n and FORCE:n, else 1 */
    unsigned preempt_mode; /* never GANG, which is the cluster's */
    const char *qos;       /* NULL if none */
    const char *const *allow_accounts, *const *deny_accounts, *const *allow_qos, *const *deny_qos;
    int topology; /* index into cluster.topologies, or NONE for a flat network */
};

enum topology_kind { TOPOLOGY_TREE, TOPOLOGY_BLOCK };

/* A leaf switch, or a base block. */
struct topology_unit {
    const char *name;
    const int *nodes; /* ascending indexes into cluster.nodes */
    int node_count;
    int root; /* leaves under the same top switch share this small number; 0 for blocks */
};

/* Only topologies that a plugin really applies: a topology.conf that slurm.conf does not enable
 * is left out. */
struct topology {
    const char *name;
    enum topology_kind kind;
    const struct topology_unit *units; /* in the order of the file */
    int unit_count;
    const int *block_sizes; /* ascending, in nodes; Slurm's default where the file gives none */
    int block_size_count;
};

enum select_unit { SELECT_CPU, SELECT_CORE, SELECT_SOCKET, SELECT_NODE /* select/linear */ };
enum preempt_type { PREEMPT_BY_NOTHING, PREEMPT_BY_PARTITION, PREEMPT_BY_QOS };

/* SchedulerParameters, in seconds where they are times. A count of 0 is no bound. */
struct scheduler_settings {
    bool backfill; /* false for sched/builtin and bf_interval=-1 */
    int bf_interval, bf_window, bf_resolution;
    int bf_max_job_test, bf_max_job_array_resv, bf_max_job_start;
    int bf_max_job_user, bf_max_job_part, bf_max_job_assoc, bf_max_job_user_part;
    int bf_min_age_reserve, bf_job_part_count_reserve;
    uint32_t bf_min_prio_reserve;
    bool bf_continue, bf_licenses, assoc_limit_stop;
    int sched_interval, default_queue_depth, max_switch_wait;
};

struct tres_weight {
    const char *tres; /* "cpu", "mem", "gres/gpu" */
    double weight;
};

struct priority_settings {
    bool multifactor;
    uint32_t weight_age, weight_assoc, weight_fairshare, weight_job_size, weight_partition,
        weight_qos;
    const struct tres_weight *tres_weights;
    int tres_weight_count;
    int max_age, calc_period, decay_half_life; /* seconds; a half-life of 0 is no decay */
    const char *usage_reset_period;            /* upper case: "NONE", "MONTHLY" */
    bool favor_small, accrue_always, small_relative_to_time, fair_tree;
    bool normalize_assoc, normalize_partition, normalize_qos, normalize_tres;
};

struct license {
    const char *name;
    uint32_t count;
};

/* What the description lacks. Slurm's defaults stand in its place. */
enum cluster_gap {
    CLUSTER_GAP_NODE_SIZES = 1 << 0,         /* there are no nodes, or some have no declared_cpus */
    CLUSTER_GAP_PARTITIONS = 1 << 1,         /* there are none */
    CLUSTER_GAP_PARTITION_SETTINGS = 1 << 2, /* not all of them are known */
    CLUSTER_GAP_SETTINGS = 1 << 3,
    CLUSTER_GAP_TOPOLOGY = 1 << 4, /* one is in force that is not described */
};

struct cluster {
    const char *name;    /* ClusterName, lower case */
    const char *source;  /* for people: "/etc/slurm/slurm.conf" */
    const char *release; /* "23.02.2", where scontrol showed it; else NULL. Not in bundles */
    int64_t since;       /* in force from then until the next description; 0: from the beginning */
    unsigned gaps;       /* enum cluster_gap */
    const char *const *notes; /* sentences on what is missing or odd, for check */

    struct node *nodes; /* in the controller's order */
    int node_count;
    struct partition *partitions;
    int partition_count;
    struct topology *topologies;
    int topology_count;
    struct license *licenses;
    int license_count;

    enum select_unit select_unit;
    bool memory_is_consumed; /* a *_Memory parameter */
    bool one_task_per_core;
    bool enforce_limits, enforce_safe;
    bool stores_scripts, private_jobs;
    bool topology_optional;
    enum preempt_type preempt_type;
    unsigned preempt_mode;
    int kill_wait, complete_wait, resume_timeout; /* seconds, with Slurm's defaults */
    bool power_saving;
    const char *const *tracked_tres; /* AccountingStorageTRES: "gres/gpu" */
    struct scheduler_settings scheduler;
    struct priority_settings priority;

    GHashTable *node_indexes; /* private */
    GPtrArray *allocations;   /* private */
};

/* An empty cluster with Slurm's default settings. */
struct cluster *cluster_create(void);
/* Accepts NULL. */
void cluster_destroy(struct cluster *cluster);

/* Hands `memory`, which g_free() can free, to the cluster, and returns it. */
void *cluster_own(struct cluster *cluster, void *memory);
/* Call once `nodes` is final, before cluster_find_node(). */
void cluster_index_nodes(struct cluster *cluster);

/* An index, or NONE. */
int cluster_find_node(const struct cluster *cluster, const char *name);
int cluster_find_partition(const struct cluster *cluster, const char *name);

/* How many of GRES `name` the node has, of `type` or (NULL or "") of any type. */
int64_t node_gres_count(const struct node *node, const char *name, const char *type);

#endif
