#include "audit/model/cluster.h"

struct cluster *cluster_create(void)
{
    struct cluster *cluster = g_new(struct cluster, 1);
    *cluster = (struct cluster){
        .name = "",
        .source = "",
        .select_unit = SELECT_CORE,
        .memory_is_consumed = true,
        .kill_wait = 30,
        .resume_timeout = 60,
        .scheduler = {.backfill = true,
                      .bf_interval = 30,
                      .bf_window = DAY,
                      .bf_resolution = 60,
                      .bf_max_job_test = 500,
                      .bf_max_job_array_resv = 20,
                      .sched_interval = 60,
                      .default_queue_depth = 100,
                      .max_switch_wait = 300},
        .priority = {.multifactor = true,
                     .max_age = 7 * DAY,
                     .calc_period = 5 * MINUTE,
                     .decay_half_life = 7 * DAY,
                     .usage_reset_period = "NONE",
                     .fair_tree = true,
                     .normalize_assoc = true,
                     .normalize_partition = true,
                     .normalize_qos = true,
                     .normalize_tres = true},
        .node_indexes = g_hash_table_new(g_str_hash, g_str_equal),
        .allocations = g_ptr_array_new_with_free_func(g_free),
    };
    return cluster;
}

void cluster_destroy(struct cluster *cluster)
{
    if (!cluster)
        return;
    g_hash_table_unref(cluster->node_indexes);
    g_ptr_array_unref(cluster->allocations);
    g_free(cluster);
}

void *cluster_own(struct cluster *cluster, void *memory)
{
    g_ptr_array_add(cluster->allocations, memory);
    return memory;
}

void cluster_index_nodes(struct cluster *cluster)
{
    g_hash_table_remove_all(cluster->node_indexes);
    for (int i = 0; i < cluster->node_count; i++)
        g_hash_table_insert(cluster->node_indexes, (char *)cluster->nodes[i].name,
                            GINT_TO_POINTER(i + 1));
}

int cluster_find_node(const struct cluster *cluster, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(cluster->node_indexes, name)) - 1;
}

int cluster_find_partition(const struct cluster *cluster, const char *name)
{
    for (int i = 0; i < cluster->partition_count; i++)
        if (g_str_equal(cluster->partitions[i].name, name))
            return i;
    return NONE;
}

int64_t node_gres_count(const struct node *node, const char *name, const char *type)
{
    int64_t count = 0;
    for (int i = 0; i < node->gres_count; i++) {
        const struct gres *gres = &node->gres[i];
        if (g_str_equal(gres->name, name) &&
            (!type || !*type || g_ascii_strcasecmp(gres->type, type) == 0))
            count += gres->count;
    }
    return count;
}
