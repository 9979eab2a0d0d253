/* Trees of switches and rows of blocks, from topology.conf, topology.yaml or scontrol. */
#include <string.h>

#include "audit/input/cluster/parts.h"
#include "audit/model/slurm_text.h"

enum { DEFAULT_BLOCK_LEVELS = 5 };

/* A switch or a block. */
struct part {
    const struct stanza *stanza;
    GArray *nodes;    /* int */
    GArray *children; /* int: indexes of parts */
    int parents;      /* not yet reached by the search for cycles */
    int group;        /* another part of the same tree, or itself */
    int root;         /* the tree's number + 1, on the part that stands for its group */
};

struct draft {
    struct builder *builder;
    const char *name;
    enum topology_kind kind;
    GArray *parts;
    GHashTable *places; /* name to index + 1 */
    GArray *sizes;      /* int */
    struct part *current;
};

static struct part *part_at(const struct draft *draft, int index)
{
    return &ARRAY_DATA(draft->parts, struct part)[index];
}

static int find_part(const struct draft *draft, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(draft->places, name)) - 1;
}

static void add_sizes(struct draft *draft, const struct stanza *stanza, const char *key)
{
    const char *const *item = builder_keep_list(draft->builder, stanza_text(stanza, key));
    for (; item && *item; item++) {
        int64_t size = 0;
        if (count_parse(*item, &size) && size && size <= INT32_MAX)
            g_array_append_vals(draft->sizes, &(int){(int)size}, 1);
        else
            stanza_refuse(stanza, key, "a list of node counts");
    }
}

static void add_line(struct draft *draft, const struct stanza *stanza)
{
    add_sizes(draft, stanza, stanza_key(stanza, "BlockSizes", "BlockSize"));
    if (!stanza_is(stanza, "SwitchName") && !stanza_is(stanza, "BlockName"))
        return;
    draft->kind = stanza_is(stanza, "BlockName") ? TOPOLOGY_BLOCK : TOPOLOGY_TREE;
    if (find_part(draft, stanza_name(stanza)) != NONE) {
        if (!stanza->observed)
            stanza_fail(stanza, NULL, "%s is defined twice", stanza_name(stanza));
        return;
    }
    struct part part = {stanza, ARRAY_NEW(int), ARRAY_NEW(int), .group = (int)draft->parts->len};
    g_array_append_val(draft->parts, part);
    g_hash_table_insert(draft->places, (char *)stanza_name(stanza),
                        GUINT_TO_POINTER(draft->parts->len));
}

/* Slurm only warns of names that are not nodes. */
static void add_node(const char *name, void *context)
{
    struct draft *draft = context;
    int node = cluster_find_node(draft->builder->cluster, name);
    if (node != NONE)
        g_array_append_val(draft->current->nodes, node);
}

static struct part *group_of(const struct draft *draft, struct part *part)
{
    while (part != part_at(draft, part->group)) {
        part->group = part_at(draft, part->group)->group;
        part = part_at(draft, part->group);
    }
    return part;
}

static void add_child(const char *name, void *context)
{
    struct draft *draft = context;
    int index = find_part(draft, name);
    if (index == NONE) {
        stanza_fail(draft->current->stanza, NULL, "the switch %s is not defined", name);
        return;
    }
    g_array_append_val(draft->current->children, index);
    part_at(draft, index)->parents++;
    group_of(draft, part_at(draft, index))->group = group_of(draft, draft->current)->group;
}

/* A node may name its own place: Topology=fabric:spine:leaf1,racks:b2. */
static void add_joining_nodes(struct draft *draft)
{
    struct builder *builder = draft->builder;
    for (int node = 0; node < builder->cluster->node_count; node++) {
        const struct stanza *stanza = builder->node_stanzas->pdata[node];
        const char *text = stanza_text(stanza, "Topology");
        g_auto(GStrv) paths = text ? g_strsplit(text, ",", -1) : NULL;
        for (char **path = paths; path && *path; path++) {
            const char *leaf = strrchr(*path, ':');
            int index = leaf ? find_part(draft, leaf + 1) : NONE;
            if (index != NONE && g_str_has_prefix(*path, draft->name) &&
                (*path)[strlen(draft->name)] == ':')
                g_array_append_val(part_at(draft, index)->nodes, node);
        }
    }
}

/* Peels the tree from the top. A switch that is never reached lies on or below a cycle. */
static void refuse_cycles(struct draft *draft)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    ARRAY_FOREACH (struct part, part, draft->parts)
        if (!part->parents)
            g_ptr_array_add(reached, part);
    for (guint i = 0; i < reached->len; i++)
        ARRAY_FOREACH (int, child, ((struct part *)reached->pdata[i])->children)
            if (!--part_at(draft, *child)->parents)
                g_ptr_array_add(reached, part_at(draft, *child));
    ARRAY_FOREACH (struct part, part, draft->parts)
        if (part->parents && part->children->len)
            stanza_fail(part->stanza, NULL, "the switches above %s form a cycle",
                        stanza_name(part->stanza));
}

static void keep_units(struct draft *draft, struct topology *topology)
{
    GArray *units = ARRAY_NEW(struct topology_unit);
    int roots = 0;
    ARRAY_FOREACH (struct part, part, draft->parts) {
        if (part->children->len)
            continue;
        struct part *group = group_of(draft, part);
        group->root = group->root ? group->root : ++roots;
        struct topology_unit unit = {.name =
                                         builder_keep(draft->builder, stanza_name(part->stanza)),
                                     .root = draft->kind == TOPOLOGY_TREE ? group->root - 1 : 0};
        unit.nodes =
            builder_keep_indexes(draft->builder, g_steal_pointer(&part->nodes), &unit.node_count);
        g_array_append_val(units, unit);
    }
    topology->units = builder_keep_array(draft->builder, units, &topology->unit_count);
}

/* By default sizes double from the first block's. Slurm stops at the first that holds them all. */
static void keep_sizes(struct draft *draft, struct topology *topology)
{
    for (int i = 0; i < topology->unit_count && !draft->sizes->len; i++)
        for (int level = 0; topology->units[i].node_count && level < DEFAULT_BLOCK_LEVELS; level++)
            g_array_append_vals(draft->sizes, &(int){topology->units[i].node_count << level}, 1);
    int count = 0;
    const int *sizes = builder_keep_indexes(draft->builder, g_steal_pointer(&draft->sizes), &count);
    while (count > 1 && sizes[count - 2] / sizes[0] >= topology->unit_count)
        count--;
    if (!count)
        stanza_fail(part_at(draft, 0)->stanza, NULL,
                    "no block has a known node, and BlockSizes is not set");
    topology->block_sizes = sizes;
    topology->block_size_count = count;
}

static struct topology complete(struct draft *draft)
{
    struct topology topology = {.name = builder_keep(draft->builder, draft->name),
                                .kind = draft->kind};
    ARRAY_FOREACH (struct part, part, draft->parts) {
        draft->current = part;
        /* scontrol prints the nodes below a higher switch too. */
        if (stanza_text(part->stanza, "Switches"))
            builder_visit(draft->builder, part->stanza, "Switches", add_child, draft);
        else
            builder_visit(draft->builder, part->stanza, "Nodes", add_node, draft);
    }
    if (builder_spend(draft->builder, part_at(draft, 0)->stanza, draft->builder->node_stanzas->len))
        add_joining_nodes(draft);
    refuse_cycles(draft);
    keep_units(draft, &topology);
    if (draft->kind == TOPOLOGY_BLOCK)
        keep_sizes(draft, &topology);
    return topology;
}

static void clear_part(void *data)
{
    struct part *part = data;
    g_clear_pointer(&part->nodes, g_array_unref);
    g_array_unref(part->children);
}

/* Appends the topology that these lines describe. Returns its index, or NONE if it is flat. */
static int add_topology(struct builder *builder, const char *name, const GPtrArray *lines,
                        GArray *topologies)
{
    g_autoptr(GArray) parts = ARRAY_NEW(struct part);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    struct draft draft = {builder, name, .parts = parts, .places = places, .sizes = ARRAY_NEW(int)};
    g_array_set_clear_func(parts, clear_part);
    for (guint i = 0; i < lines->len; i++)
        add_line(&draft, lines->pdata[i]);
    if (parts->len) {
        struct topology topology = complete(&draft);
        g_array_append_val(topologies, topology);
    }
    g_clear_pointer(&draft.sizes, g_array_unref);
    return parts->len ? (int)topologies->len - 1 : NONE;
}

/* The lines of one topology. */
struct section {
    const char *name;
    bool is_default;
    GPtrArray *lines;
};

static void clear_section(void *section)
{
    g_ptr_array_unref(((struct section *)section)->lines);
}

static struct section *add_section(GArray *sections, const char *name, bool is_default)
{
    struct section section = {name, is_default, g_ptr_array_new()};
    g_array_append_val(sections, section);
    return &ARRAY_DATA(sections, struct section)[sections->len - 1];
}

/* The first that says so, or else the first. */
static struct section *default_section(GArray *sections)
{
    ARRAY_FOREACH (struct section, section, sections)
        if (section->is_default)
            return section;
    return sections->len ? ARRAY_DATA(sections, struct section) : NULL;
}

static void note_if_unmodelled(struct builder *builder, const struct stanza *heading)
{
    static const char *const known[] = {"tree", "block", "flat", NULL};
    const char *kind = stanza_text(heading, "Kind");
    if (kind && !g_strv_contains(known, kind)) {
        builder->cluster->gaps |= CLUSTER_GAP_TOPOLOGY;
        builder_note(builder, "The %s topology %s is taken as flat.", kind, stanza_name(heading));
    }
}

static void split_sections(struct builder *builder, GArray *sections)
{
    struct section *section = NULL;
    bool observed = false;
    for (guint i = 0; i < builder->topology->len; i++) {
        struct stanza *stanza = builder->topology->pdata[i];
        /* scontrol shows the default topology, and shows it whole. */
        if (stanza->observed && !observed && (section = default_section(sections)))
            g_ptr_array_set_size(section->lines, 0);
        observed = stanza->observed;
        if (stanza_is(stanza, "TopologyName")) {
            section = add_section(sections, stanza_name(stanza), stanza_flag(stanza, "Default"));
            note_if_unmodelled(builder, stanza);
        }
        section = section ? section : add_section(sections, "default", true);
        g_ptr_array_add(section->lines, stanza);
    }
}

GHashTable *build_topologies(struct builder *builder)
{
    struct cluster *cluster = builder->cluster;
    GHashTable *indexes = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *topologies = ARRAY_NEW(struct topology);
    g_autoptr(GArray) sections = ARRAY_NEW(struct section);
    g_array_set_clear_func(sections, clear_section);
    split_sections(builder, sections);
    const struct section *usual = default_section(sections);
    ARRAY_FOREACH (struct section, section, sections) {
        int index = add_topology(builder, section->name, section->lines, topologies);
        g_hash_table_insert(indexes, (char *)section->name, GINT_TO_POINTER(index));
        if (section == usual)
            g_hash_table_insert(indexes, (char *)"", GINT_TO_POINTER(index));
    }
    cluster->topologies = builder_keep_array(builder, topologies, &cluster->topology_count);

    bool unmodelled = stanza_mentions(builder->settings, "TopologyPlugin", "ring") ||
                      stanza_mentions(builder->settings, "TopologyPlugin", "torus");
    if (!usual && (unmodelled || builder_wants_topology(builder))) {
        cluster->gaps |= CLUSTER_GAP_TOPOLOGY;
        builder_note(builder,
                     "TopologyPlugin is %s, but no switches or blocks are known, so the network is "
                     "taken as flat.",
                     stanza_text(builder->settings, "TopologyPlugin"));
    }
    return indexes;
}
