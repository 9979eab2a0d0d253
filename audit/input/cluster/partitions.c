/* The cluster's partitions, from PartitionName lines and from scontrol's records. */
#include <string.h>

#include "audit/input/cluster/parts.h"
#include "audit/model/features.h"

enum { DEFAULT_JOBS_PER_CORE = 4 };

struct roster {
    struct builder *builder;
    GHashTable *topologies;
    struct partition inherited; /* what the cluster's settings give every partition */
    GArray *partitions;
    GHashTable *places; /* name to index + 1 */
};

struct membership {
    struct builder *builder;
    const struct stanza *stanza;
    GArray *nodes;
};

static void add_node(const char *name, void *context)
{
    struct membership *membership = context;
    int node = cluster_find_node(membership->builder->cluster, name);
    if (node != NONE)
        g_array_append_val(membership->nodes, node);
    else if (membership->builder->nodes->len)
        stanza_fail(membership->stanza, "Nodes",
                    "%s has the node %s, which no NodeName line defines",
                    stanza_name(membership->stanza), name);
}

static void add_matching(struct membership *membership, const char *features)
{
    const struct cluster *cluster = membership->builder->cluster;
    if (!builder_spend(membership->builder, membership->stanza,
                       (size_t)cluster->node_count * (1 + strlen(features) / 16)))
        return;
    for (int node = 0; node < cluster->node_count; node++)
        if (features_satisfy(cluster->nodes[node].features, features))
            g_array_append_val(membership->nodes, node);
}

static void add_node_or_all(const char *name, void *context)
{
    if (g_ascii_strcasecmp(name, "ALL") == 0)
        add_matching(context, "");
    else
        add_node(name, context);
}

static void add_member(const char *name, void *context)
{
    struct membership *membership = context;
    const struct stanza *set = g_hash_table_lookup(membership->builder->node_sets, name);
    if (!set) {
        add_node_or_all(name, membership);
        return;
    }
    struct membership of_set = {membership->builder, set, membership->nodes};
    const char *feature = stanza_text(set, "Feature");
    builder_visit(of_set.builder, set, "Nodes", add_node_or_all, &of_set);
    if (feature)
        add_matching(&of_set, feature);
}

/* A memory default or bound of either form hides both that were inherited. */
static void read_memory(const struct stanza *stanza, const char *per_cpu_key,
                        const char *per_node_key, int *per_cpu, int *per_node)
{
    int own_per_cpu = stanza_bound(stanza, per_cpu_key);
    int own_per_node = stanza_bound(stanza, per_node_key);
    if (own_per_cpu || own_per_node) {
        *per_node = own_per_node;
        *per_cpu = own_per_node ? 0 : own_per_cpu;
    }
}

/* scontrol prints these inside another value: JobDefaults=DefCpuPerGPU=4,DefMemPerGPU=8000. */
static int gpu_default(const struct stanza *stanza, const char *key)
{
    const char *packed = stanza_text(stanza, "JobDefaults");
    const char *found = packed ? strcasestr(packed, key) : NULL;
    if (!found || found[strlen(key)] != '=')
        return stanza_bound(stanza, key);
    guint64 value = g_ascii_strtoull(found + strlen(key) + 1, NULL, 10);
    return value > INT32_MAX ? 0 : (int)value;
}

/* The keys that the cluster and a partition may both set. */
static void read_inheritable(const struct stanza *stanza, struct partition *to)
{
    int mem_per_gpu = gpu_default(stanza, "DefMemPerGPU");
    int cpu_per_gpu = gpu_default(stanza, "DefCpuPerGPU");
    to->def_mem_per_gpu = mem_per_gpu ? mem_per_gpu : to->def_mem_per_gpu;
    to->def_cpu_per_gpu = cpu_per_gpu ? cpu_per_gpu : to->def_cpu_per_gpu;
    read_memory(stanza, "DefMemPerCPU", "DefMemPerNode", &to->def_mem_per_cpu,
                &to->def_mem_per_node);
    read_memory(stanza, "MaxMemPerCPU", "MaxMemPerNode", &to->max_mem_per_cpu,
                &to->max_mem_per_node);
    to->preempt_mode = preempt_mode_read(stanza, to->preempt_mode) & ~(unsigned)PREEMPT_GANG;
    to->least_loaded |= stanza_mentions(stanza, "SelectTypeParameters", "LLN");
}

static void read_exclusiveness(const struct stanza *stanza, struct partition *to)
{
    /* "NO" comes last because "NODE" begins with it. */
    static const char *const kinds[] = {"NODE", "USER", "TOPO", "NO", NULL};
    enum { BY_NODE, BY_USER, BY_TOPO, SHARED };
    /* Slurm takes the two older keys from no DEFAULT line. */
    struct stanza own = stanza->observed && stanza->earlier ? *stanza->earlier : *stanza;
    own.earlier = NULL;
    int older = stanza_flag(&own, "ExclusiveUser") ? BY_USER : NONE;
    int kind = stanza_choice(stanza, "Exclusive", kinds,
                             stanza_flag(&own, "ExclusiveTopo") ? BY_TOPO : older);
    to->exclusive_user = kind == BY_USER;
    to->exclusive_topo = kind == BY_TOPO;
    if (kind == BY_NODE || kind == BY_TOPO) {
        to->oversubscribe = OVERSUBSCRIBE_EXCLUSIVE;
        to->jobs_per_core = 1;
    } else if (kind == SHARED && to->oversubscribe == OVERSUBSCRIBE_EXCLUSIVE) {
        to->oversubscribe = OVERSUBSCRIBE_NO;
    }
}

static void read_sharing(const struct stanza *stanza, struct partition *to)
{
    static const char *const modes[] = {"NO", "EXCLUSIVE", "YES", "FORCE", NULL};
    const char *key = stanza_key(stanza, "OverSubscribe", "Shared");
    to->oversubscribe = stanza_choice(stanza, key, modes, OVERSUBSCRIBE_NO);
    to->jobs_per_core = 1;
    if (to->oversubscribe == OVERSUBSCRIBE_YES || to->oversubscribe == OVERSUBSCRIBE_FORCE) {
        const char *colon = strchr(stanza_text(stanza, key), ':');
        int64_t jobs = colon ? g_ascii_strtoll(colon + 1, NULL, 10) : DEFAULT_JOBS_PER_CORE;
        to->jobs_per_core = (int)CLAMP(jobs, 1, INT16_MAX);
        if (jobs < (to->oversubscribe == OVERSUBSCRIBE_YES ? 2 : 1))
            to->oversubscribe = OVERSUBSCRIBE_NO;
    }
    read_exclusiveness(stanza, to);
}

/* Slurm lowers the case of these names, and ignores the Deny list where there is an Allow list. */
static void read_access(struct builder *builder, const struct stanza *stanza, const char *allow_key,
                        const char *deny_key, const char *const **allow, const char *const **deny)
{
    const char *allowed = builder_keep_lower(builder, stanza_text(stanza, allow_key));
    if (allowed && !g_str_equal(allowed, "all"))
        *allow = builder_keep_list(builder, allowed);
    else
        *deny =
            builder_keep_list(builder, builder_keep_lower(builder, stanza_text(stanza, deny_key)));
}

static int find_topology(struct builder *builder, const struct stanza *stanza,
                         GHashTable *topologies)
{
    const char *name = stanza_text(stanza, "Topology");
    void *index = NULL;
    if (g_hash_table_lookup_extended(topologies, name ? name : "", NULL, &index))
        return GPOINTER_TO_INT(index);
    if (name && !g_str_equal(name, "default")) {
        builder->cluster->gaps |= CLUSTER_GAP_TOPOLOGY;
        builder_note(builder, "The partition %s uses the topology %s, which is not described.",
                     stanza_name(stanza), name);
    }
    return NONE;
}

static int read_priority(const struct stanza *stanza, const char *key)
{
    return (int)MIN(stanza_number(stanza, stanza_key(stanza, "Priority", key), 1), UINT16_MAX);
}

/* Returns the new partition, which has no nodes yet. `stanza` may be empty. */
static struct partition *add_partition(struct roster *roster, const char *name,
                                       const struct stanza *stanza)
{
    struct builder *builder = roster->builder;
    g_array_append_val(roster->partitions, roster->inherited);
    struct partition *to =
        &ARRAY_DATA(roster->partitions, struct partition)[roster->partitions->len - 1];
    to->name = builder_keep(builder, name);
    to->is_default = stanza_flag(stanza, "Default");
    to->least_loaded |= stanza_flag(stanza, "LLN");
    to->state = partition_state_read(stanza);
    to->max_time = stanza_minutes(stanza, "MaxTime", UNLIMITED);
    to->default_time = stanza_minutes(stanza, "DefaultTime", UNSET);
    to->min_nodes = stanza_bound(stanza, "MinNodes");
    to->max_nodes = stanza_bound(stanza, "MaxNodes");
    to->max_cpus_per_node = stanza_bound(stanza, "MaxCPUsPerNode");
    to->priority_tier = read_priority(stanza, "PriorityTier");
    to->priority_job_factor = read_priority(stanza, "PriorityJobFactor");
    to->qos = builder_keep_lower(builder, stanza_text(stanza, "QOS"));
    to->topology = find_topology(builder, stanza, roster->topologies);
    read_inheritable(stanza, to);
    read_sharing(stanza, to);
    read_access(builder, stanza, "AllowAccounts", "DenyAccounts", &to->allow_accounts,
                &to->deny_accounts);
    read_access(builder, stanza, "AllowQos", "DenyQos", &to->allow_qos, &to->deny_qos);
    return to;
}

enum partition_state partition_state_read(const struct stanza *stanza)
{
    static const char *const states[] = {"UP", "DOWN", "DRAIN", "INACTIVE", NULL};
    return stanza_choice(stanza, "State", states, PARTITION_UP);
}

/* A later description of a partition replaces the earlier one, in its place. One that is
 * Incomplete, as older JSON is, leaves the rest to slurm.conf. */
static GPtrArray *latest_descriptions(struct roster *roster)
{
    GPtrArray *latest = g_ptr_array_new();
    for (guint i = 0; i < roster->builder->partitions->len; i++) {
        struct stanza *stanza = roster->builder->partitions->pdata[i];
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(roster->places, stanza_name(stanza)));
        if (!place) {
            g_ptr_array_add(latest, stanza);
            g_hash_table_insert(roster->places, (char *)stanza_name(stanza),
                                GUINT_TO_POINTER(latest->len));
            continue;
        }
        const struct stanza *old = latest->pdata[place - 1];
        if (stanza->observed && stanza_flag(stanza, "Incomplete"))
            stanza->earlier = old->observed ? old->earlier : old;
        latest->pdata[place - 1] = stanza;
    }
    return latest;
}

static void add_described(struct roster *roster)
{
    struct builder *builder = roster->builder;
    g_autoptr(GPtrArray) latest = latest_descriptions(roster);
    for (guint i = 0; i < latest->len && builder_spend(builder, latest->pdata[i], 0); i++) {
        const struct stanza *stanza = latest->pdata[i];
        struct partition *partition = add_partition(roster, stanza_name(stanza), stanza);
        struct membership membership = {builder, stanza, ARRAY_NEW(int)};
        builder_visit(builder, stanza, "Nodes", add_member, &membership);
        partition->nodes = builder_keep_indexes(builder, membership.nodes, &partition->node_count);
        if (!stanza->earlier && stanza_flag(stanza, "Incomplete"))
            builder->cluster->gaps |= CLUSTER_GAP_PARTITION_SETTINGS;
    }
}

/* scontrol's node records name their partitions, which is all that may be known of those. */
static void add_named_by_nodes(struct roster *roster)
{
    struct builder *builder = roster->builder;
    const guint described = roster->partitions->len;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (int node = 0; node < builder->cluster->node_count; node++) {
        const struct stanza *stanza = builder->node_stanzas->pdata[node];
        const char *const *name = builder_keep_list(builder, stanza_text(stanza, "Partitions"));
        for (; name && *name && builder_spend(builder, stanza, 0); name++) {
            guint place = GPOINTER_TO_UINT(g_hash_table_lookup(roster->places, *name));
            if (!place) {
                add_partition(roster, *name, &(struct stanza){0});
                place = roster->partitions->len;
                g_hash_table_insert(roster->places, (char *)*name, GUINT_TO_POINTER(place));
                g_ptr_array_add(members, ARRAY_NEW(int));
            }
            if (place > described)
                g_array_append_val(members->pdata[place - described - 1], node);
        }
    }
    for (guint i = 0; i < members->len; i++) {
        struct partition *partition =
            &ARRAY_DATA(roster->partitions, struct partition)[described + i];
        partition->nodes = builder_keep_indexes(builder, members->pdata[i], &partition->node_count);
        builder->cluster->gaps |= CLUSTER_GAP_PARTITION_SETTINGS;
    }
}

void build_partitions(struct builder *builder, GHashTable *topologies)
{
    struct cluster *cluster = builder->cluster;
    GArray *partitions = ARRAY_NEW(struct partition);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    struct roster roster = {builder, topologies, .partitions = partitions, .places = places};
    read_inheritable(builder->settings, &roster.inherited);
    add_described(&roster);
    add_named_by_nodes(&roster);
    cluster->partitions = builder_keep_array(builder, partitions, &cluster->partition_count);
    cluster->gaps |= cluster->partition_count ? 0 : CLUSTER_GAP_PARTITIONS;

    /* The last partition that says Default=YES is the default. */
    bool found = false;
    for (int i = cluster->partition_count - 1; i >= 0; i--) {
        cluster->partitions[i].is_default &= !found;
        found |= cluster->partitions[i].is_default;
    }
}
