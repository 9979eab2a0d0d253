/* The cluster's nodes, from NodeName lines and from scontrol's records. */
#include <string.h>

#include "audit/input/cluster/parts.h"
#include "audit/model/slurm_text.h"

struct layout {
    int cpus, sockets, cores, threads; /* cores of a socket, threads of a core */
    int declared_cpus;
};

struct entry {
    struct node node;
    const struct stanza *stanza; /* NULL if only the name is known */
};

struct roll {
    struct builder *builder;
    GArray *entries;
    GHashTable *places;        /* name to index + 1 */
    const struct stanza *line; /* the one being read */
    struct entry pattern;
};

/* Slurm keeps these counts in 16 bits, and takes 0 for 1. */
static int read_count(const struct stanza *stanza, const char *key)
{
    uint32_t count = stanza_number(stanza, key, 1);
    if (count > UINT16_MAX)
        stanza_refuse(stanza, key, "a count below 65536");
    return (int)CLAMP(count, 1, UINT16_MAX);
}

static struct layout read_layout(const struct stanza *stanza)
{
    const char *cpus_key = stanza->observed ? "CPUTot" : stanza_key(stanza, "CPUs", "Procs");
    bool has_cpus = stanza_text(stanza, cpus_key);
    int64_t cpus = read_count(stanza, cpus_key);
    int64_t cores = read_count(stanza, "CoresPerSocket");
    int64_t threads = read_count(stanza, "ThreadsPerCore");
    int64_t sockets = read_count(stanza, "Boards");
    if (stanza_text(stanza, "SocketsPerBoard"))
        sockets *= read_count(stanza, "SocketsPerBoard");
    else if (stanza_text(stanza, "Sockets"))
        sockets = read_count(stanza, "Sockets");
    else if (has_cpus && cpus % (cores * threads) == 0)
        sockets = cpus / (cores * threads);

    /* CPUs= must count sockets, cores or threads; otherwise Slurm resets it. */
    int64_t declared = cpus;
    sockets = MIN(sockets, UINT16_MAX + 1);
    if (!has_cpus || (!stanza->observed && cpus != sockets && cpus != sockets * cores))
        cpus = sockets * cores * threads;
    if (cpus > UINT16_MAX) {
        stanza_fail(stanza, NULL, "a node cannot have more than %d CPUs", UINT16_MAX);
        return (struct layout){1, 1, 1, 1, 1};
    }
    return (struct layout){(int)cpus, (int)sockets, (int)cores, (int)threads,
                           (int)(has_cpus ? declared : cpus)};
}

/* A core is lost to jobs if any of its CPUs is in CpuSpecList. */
static int count_specialised_cores(struct builder *builder, const struct stanza *stanza, int cpus,
                                   int cpus_per_core)
{
    const char *list = stanza_text(stanza, "CpuSpecList");
    int cores = cpus / cpus_per_core;
    if (!list) {
        int count = stanza_bound(stanza, "CoreSpecCount");
        return count < cores ? count : 1;
    }
    g_autofree bool *taken = g_new0(bool, (size_t)cores + 1);
    int count = 0;
    for (uint32_t first = 0, last = 0, step = 0; task_list_next(&list, &first, &last, &step);) {
        if (last >= (uint32_t)cpus)
            return 0; /* Slurm ignores such a list */
        if (!builder_spend(builder, stanza, last - first + 1))
            return 0;
        for (uint32_t cpu = first; cpu <= last; cpu += step) {
            count += !taken[cpu / cpus_per_core];
            taken[cpu / cpus_per_core] = true;
        }
    }
    return count;
}

static void read_cpus(struct builder *builder, const struct stanza *stanza, struct node *node)
{
    struct layout layout = read_layout(stanza);
    node->declared_cpus = layout.declared_cpus;
    if (layout.cpus != layout.declared_cpus)
        builder_note(builder,
                     "%.60s declares %d CPUs, but its sockets, cores and threads make %d, which is "
                     "what Slurm uses.",
                     stanza_name(stanza), layout.declared_cpus, layout.cpus);
    node->cpus_per_core =
        layout.cpus > (int64_t)layout.sockets * layout.cores ? MIN(layout.threads, layout.cpus) : 1;
    node->cpus_per_socket = MAX(layout.cpus / layout.sockets, 1);
    int effective = stanza_bound(stanza, "CPUEfctv");
    node->cpus = effective ? effective
                           : layout.cpus - count_specialised_cores(builder, stanza, layout.cpus,
                                                                   node->cpus_per_core) *
                                               node->cpus_per_core;
    node->cpus = CLAMP(node->cpus, 1, layout.cpus);
}

/* Drops scontrol's remarks, such as "(S:0,1)", whose commas and colons would mislead. */
static char *without_remarks(const char *text)
{
    char *plain = g_strdup(text);
    char *out = plain;
    for (bool inside = false; *text; text++) {
        inside |= *text == '(';
        if (!inside)
            *out++ = *text;
        inside &= *text != ')';
    }
    *out = '\0';
    return plain;
}

/* "name[:type][:no_consume][:count]". Takes `item` apart in place. */
static struct gres read_gres_item(char *item)
{
    struct gres gres = {.name = strsep(&item, ":"), .type = "", .count = 1};
    while (item) {
        const char *part = strsep(&item, ":");
        if (g_ascii_strcasecmp(part, "no_consume") == 0)
            gres.no_consume = true;
        else if (item || !count_parse(part, &gres.count))
            gres.type = part;
    }
    return gres;
}

static void read_gres(struct builder *builder, const struct stanza *stanza, struct node *node)
{
    const char *text = stanza_text(stanza, "Gres");
    g_autofree char *plain = without_remarks(text ? text : "");
    GArray *list = ARRAY_NEW(struct gres);
    for (const char *const *item = builder_keep_list(builder, plain); item && *item; item++) {
        struct gres gres = read_gres_item((char *)*item);
        if (gres.count && *gres.name)
            g_array_append_val(list, gres);
    }
    if (list->len > BUILDER_MAX_GRES)
        stanza_fail(stanza, "Gres", "a node has more than %d kinds of GRES", BUILDER_MAX_GRES);
    node->gres = builder_keep_array(builder, list, &node->gres_count);
}

static const char *features_key(const struct stanza *stanza)
{
    if (stanza_text(stanza, "AvailableFeatures"))
        return "AvailableFeatures";
    /* Either spelling on the node's own line beats both on a DEFAULT line. */
    if (config_line_get(&stanza->line, "Features"))
        return config_line_get(&stanza->line, "Feature") ? "Feature" : "Features";
    return config_line_get(&stanza->line, "Feature") ? "Feature"
                                                     : stanza_key(stanza, "Feature", "Features");
}

static struct node read_node(struct builder *builder, const struct stanza *stanza)
{
    struct node node = {
        .real_memory = (int)MIN(stanza_number(stanza, "RealMemory", 1), INT32_MAX),
        .weight = MIN(stanza_number(stanza, "Weight", 1), UNSET),
        .features = builder_keep_list(builder, stanza_text(stanza, features_key(stanza))),
        .future = stanza_mentions(stanza, "State", "FUTURE") &&
                  !stanza_mentions(stanza, "State", "DYNAMIC_FUTURE"),
        .cloud = stanza_mentions(stanza, "State", "CLOUD"),
    };
    int reserved = stanza_bound(stanza, "MemSpecLimit");
    node.memory = node.real_memory - (reserved < node.real_memory ? reserved : 0);
    read_cpus(builder, stanza, &node);
    read_gres(builder, stanza, &node);
    return node;
}

static void enrol(const char *name, void *context)
{
    struct roll *roll = context;
    const struct stanza *stanza = roll->pattern.stanza;
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(roll->places, name));
    struct entry entry = roll->pattern;
    if (place && stanza && stanza->observed) {
        struct entry *old = &ARRAY_DATA(roll->entries, struct entry)[place - 1];
        entry.node.name = old->node.name;
        *old = entry;
    } else if (place) {
        if (stanza)
            stanza_fail(stanza, NULL, "the node %s is defined twice", name);
    } else if (roll->entries->len == BUILDER_MAX_NODES) {
        stanza_fail(roll->line, NULL, "there are more than %d nodes", BUILDER_MAX_NODES);
    } else {
        entry.node.name = builder_keep(roll->builder, name);
        g_array_append_val(roll->entries, entry);
        g_hash_table_insert(roll->places, (char *)entry.node.name,
                            GUINT_TO_POINTER(roll->entries->len));
    }
}

static void enrol_unless_set(const char *name, void *context)
{
    struct roll *roll = context;
    if (g_ascii_strcasecmp(name, "ALL") != 0 &&
        !g_hash_table_contains(roll->builder->node_sets, name))
        enrol(name, roll);
}

/* scontrol hides FUTURE nodes and powered-down cloud nodes that its partitions still name. */
static void enrol_named(struct roll *roll, const GPtrArray *stanzas, bool observed_only)
{
    roll->pattern = (struct entry){.node = {.cpus_per_core = 1, .cpus_per_socket = 1, .weight = 1}};
    for (guint i = 0; i < stanzas->len; i++) {
        roll->line = stanzas->pdata[i];
        if (roll->line->observed || !observed_only)
            builder_visit(roll->builder, roll->line, "Nodes", enrol_unless_set, roll);
    }
}

static int compare_entries(const void *a, const void *b)
{
    return hostlist_compare_names(((const struct entry *)a)->node.name,
                                  ((const struct entry *)b)->node.name);
}

static void keep_nodes(struct builder *builder, GArray *entries)
{
    struct cluster *cluster = builder->cluster;
    GArray *nodes = ARRAY_NEW(struct node);
    guint unsized = 0;
    if (!builder->fault)
        g_array_sort(entries, compare_entries);
    ARRAY_FOREACH (struct entry, entry, entries) {
        g_array_append_val(nodes, entry->node);
        g_ptr_array_add(builder->node_stanzas, (void *)entry->stanza);
        unsized += !entry->stanza;
    }
    cluster->nodes = builder_keep_array(builder, nodes, &cluster->node_count);
    cluster_index_nodes(cluster);
    if (unsized || !entries->len)
        cluster->gaps |= CLUSTER_GAP_NODE_SIZES;
    if (unsized && unsized < entries->len)
        builder_note(builder,
                     "Only the names of %u nodes are known; scontrol --all --future show node "
                     "would give their sizes.",
                     unsized);
}

void build_nodes(struct builder *builder)
{
    g_autoptr(GArray) entries = ARRAY_NEW(struct entry);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    struct roll roll = {.builder = builder, .entries = entries, .places = places};
    for (guint i = 0; i < builder->nodes->len && !builder->fault; i++) {
        roll.line = builder->nodes->pdata[i];
        roll.pattern = (struct entry){read_node(builder, roll.line), roll.line};
        builder_visit(builder, roll.line, "NodeName", enrol, &roll);
    }
    bool described = entries->len;
    enrol_named(&roll, builder->partitions, described);
    if (!described)
        enrol_named(&roll, builder->topology, false);
    keep_nodes(builder, entries);
}
