#include "audit/simulate/change.h"

#include "audit/model/slurm_text.h"

#include <string.h>

/* New nodes stand together, behind the last of those whose names they continue. */
struct growth {
    struct cluster *grown;
    int model, at, count;
};

static void *own_copy(struct cluster *cluster, const void *items, size_t size)
{
    return cluster_own(cluster, g_memdup(items, (guint)size));
}

static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    while (length && g_ascii_isdigit(name[length - 1]))
        length--;
    return length;
}

static void add_nodes(struct growth *growth, const struct cluster *cluster)
{
    const char *name = cluster->nodes[growth->model].name;
    size_t stem = stem_length(name);
    uint64_t highest = 0;
    for (int i = 0; i < cluster->node_count; i++) {
        const char *digits = cluster->nodes[i].name;
        uint64_t number = 0;
        if (stem_length(digits) != stem || strncmp(digits, name, stem) != 0)
            continue;
        digits += stem;
        digits_read(&digits, &number);
        highest = MAX(highest, number);
        growth->at = i + 1;
    }
    struct cluster *grown = growth->grown;
    grown->node_count = cluster->node_count + growth->count;
    grown->nodes = cluster_own(grown, g_new(struct node, grown->node_count));
    for (int i = 0; i < cluster->node_count; i++)
        grown->nodes[i < growth->at ? i : i + growth->count] = cluster->nodes[i];
    for (int i = 0; i < growth->count; i++) {
        struct node *node = &grown->nodes[growth->at + i];
        *node = cluster->nodes[growth->model];
        node->future = false;
        node->name = cluster_own(grown, g_strdup_printf("%.*s%0*" G_GUINT64_FORMAT, (int)stem, name,
                                                        (int)strlen(name + stem), ++highest));
    }
    cluster_index_nodes(grown);
}

static bool has_model(const struct growth *growth, const int *nodes, int count)
{
    for (int i = 0; i < count; i++)
        if (nodes[i] == growth->model)
            return true;
    return false;
}

/* Renumbers an ascending list, and adds the new nodes from `first` up to `end`. */
static const int *grow_list(const struct growth *growth, const int *nodes, int *count, int first,
                            int end)
{
    int *list = cluster_own(growth->grown, g_new(int, *count + end - first));
    int old = 0;
    int length = 0;
    for (; old < *count && nodes[old] < growth->at; old++)
        list[length++] = nodes[old];
    for (int i = first; i < end; i++)
        list[length++] = growth->at + i;
    for (; old < *count; old++)
        list[length++] = nodes[old] + growth->count;
    *count = length;
    return list;
}

/* A leaf switch takes any number of nodes. A block has a fixed size, so more blocks are added. */
static void grow_topology(const struct growth *growth, struct topology *topology)
{
    GArray *units = g_array_append_vals(ARRAY_NEW(struct topology_unit), topology->units,
                                        (guint)topology->unit_count);
    for (int u = 0; u < topology->unit_count; u++) {
        struct topology_unit unit = topology->units[u];
        int joining = has_model(growth, unit.nodes, unit.node_count) ? growth->count : 0;
        int block = topology->kind == TOPOLOGY_BLOCK ? unit.node_count : 0;
        unit.nodes = grow_list(growth, unit.nodes, &unit.node_count, 0, block ? 0 : joining);
        g_array_index(units, struct topology_unit, u) = unit;
        for (int first = 0; block && first < joining; first += block) {
            unit.name = growth->grown->nodes[growth->at + first].name;
            unit.node_count = 0;
            unit.nodes =
                grow_list(growth, NULL, &unit.node_count, first, MIN(first + block, joining));
            g_array_append_val(units, unit);
        }
    }
    topology->unit_count = (int)units->len;
    topology->units = cluster_own(growth->grown, g_array_free(units, FALSE));
}

struct cluster *change_add_nodes(const struct cluster *cluster, const char *like, int count,
                                 GError **error)
{
    struct growth growth = {.model = cluster_find_node(cluster, like), .count = count};
    if (growth.model == NONE) {
        set_error(error, "%s has no such node", cluster->source);
        return NULL;
    }
    struct cluster *grown = growth.grown = cluster_create();
    struct cluster empty = *grown;
    *grown = *cluster;
    grown->node_indexes = empty.node_indexes;
    grown->allocations = empty.allocations;
    add_nodes(&growth, cluster);
    grown->partitions = own_copy(grown, cluster->partitions,
                                 (size_t)cluster->partition_count * sizeof(struct partition));
    for (int p = 0; p < grown->partition_count; p++) {
        struct partition *partition = &grown->partitions[p];
        int joining = has_model(&growth, partition->nodes, partition->node_count) ? count : 0;
        partition->nodes = grow_list(&growth, partition->nodes, &partition->node_count, 0, joining);
    }
    grown->topologies = own_copy(grown, cluster->topologies,
                                 (size_t)cluster->topology_count * sizeof(struct topology));
    for (int t = 0; t < grown->topology_count; t++)
        grow_topology(&growth, &grown->topologies[t]);
    return grown;
}
