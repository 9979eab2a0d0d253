#include "tests/bench/generator/shape.h"

#include <string.h>

/* Monday, 9 March 2026, 00:00 UTC. */
enum { WINDOW_END = 1773014400 };

const struct shape shapes[] = {
    {"week", "a week of a university cluster", 1, 7 * DAY, 3 * DAY, 24000, 3, 7, 60, 40, 20000, 0,
     0},
    {"small", "100,000 jobs on 1,060 nodes", 5, 3 * DAY, DAY, 100000, 10, 12, 60, 4, 1000000, 0, 0},
    {"large", "a million jobs on 1,060 nodes", 5, 30 * DAY, DAY, 1000000, 10, 12, 60, 4, 1000000, 0,
     0},
    {"pending", "100,000 pending jobs that all differ", 1, 6 * HOUR, DAY, 1000, 3, 7, 60, 4,
     1000000, 102000, 0},
    {"array", "an array of a million tasks", 1, 2 * DAY, DAY, 6000, 3, 7, 60, 4, 1000000, 0,
     1000000},
    {"associations", "50,000 associations", 5, 7 * DAY, DAY, 200000, 250, 24, 60, 4, 1000000, 0, 0},
    {"year", "a year-long window", 1, YEAR, DAY, 500000, 3, 7, 300, 4, 20000, 0, 0},
    {0},
};

const struct shape *shape_find(const char *name)
{
    for (const struct shape *shape = shapes; shape->name; shape++)
        if (strcmp(shape->name, name) == 0)
            return shape;
    return NULL;
}

struct period shape_window(const struct shape *shape)
{
    return (struct period){WINDOW_END - shape->seconds, WINDOW_END};
}

static const struct node_type {
    const char *prefix;
    int count, cores_per_socket, memory;
    const char *more;
} node_types[] = {
    {"bigmem", 6, 32, 1536000, "Features=milan"},        {"cpu", 140, 32, 256000, "Features=milan"},
    {"gpu", 18, 32, 512000, "Features=a100 Gres=gpu:4"}, {"lab", 24, 32, 256000, "Features=rome"},
    {"old", 24, 16, 192000, "Features=skylake"},
};

/* `serial` has no default memory, so a job that asks for none gets all of its node's. */
static const char partitions[] =
    "PartitionName=DEFAULT MaxTime=3-0 PriorityTier=10 PreemptMode=OFF\n"
    "PartitionName=batch Nodes=cpus Default=YES DefMemPerCPU=3900\n"
    "PartitionName=serial Nodes=olds\n"
    "PartitionName=gpu Nodes=gpus MaxTime=2-0 DefMemPerCPU=7800\n"
    "PartitionName=bigmem Nodes=bigmems DefMemPerCPU=24000\n"
    "PartitionName=physics Nodes=labs AllowAccounts=physics DefMemPerCPU=3900\n"
    "PartitionName=preempt Nodes=labs MaxTime=1-0 PriorityTier=1 PreemptMode=CANCEL "
    "DefMemPerCPU=3900\n";

static const char settings[] = "ClusterName=campus\n"
                               "SlurmctldHost=localhost\n"
                               "AccountingStorageType=accounting_storage/slurmdbd\n"
                               "AccountingStorageEnforce=associations,limits,qos\n"
                               "AccountingStorageTRES=gres/gpu\n"
                               "GresTypes=gpu\n"
                               "MaxArraySize=1000001\n"
                               "SelectType=select/cons_tres\n"
                               "SelectTypeParameters=CR_Core_Memory\n"
                               "PreemptType=preempt/partition_prio\n"
                               "PreemptMode=CANCEL\n"
                               "PriorityType=priority/multifactor\n"
                               "PriorityMaxAge=14-0\n"
                               "PriorityWeightAge=100000\n"
                               "PriorityWeightFairshare=4000\n"
                               "SchedulerType=sched/backfill\n";

char *shape_slurm_conf(const struct shape *shape)
{
    GString *text = g_string_new(settings);
    g_string_append_printf(text,
                           "SchedulerParameters=bf_interval=%d,bf_window=10080,bf_continue,"
                           "bf_max_job_test=%d\n",
                           shape->bf_interval, shape->max_job_test);
    for (size_t i = 0; i < G_N_ELEMENTS(node_types); i++) {
        const struct node_type *type = &node_types[i];
        g_autofree char *names =
            g_strdup_printf("%s[001-%03d]", type->prefix, type->count * shape->size);
        g_string_append_printf(text,
                               "NodeName=%s Sockets=2 CoresPerSocket=%d ThreadsPerCore=1 "
                               "RealMemory=%d %s\nNodeSet=%ss Nodes=%s\n",
                               names, type->cores_per_socket, type->memory, type->more,
                               type->prefix, names);
    }
    return g_string_free(g_string_append(text, partitions), FALSE);
}
