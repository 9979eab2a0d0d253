#include "tests/support/cluster_text.h"

#include <string.h>

#include "audit/model/hostlist.h"
#include "tests/support/unit.h"

/* Appends " field=value". */
#define PUT(from, field) g_string_append_printf(out, " " #field "=%lld", (long long)(from)->field)
#define PUT_LIST(from, field) put_list(out, #field, (from)->field)

static void put_list(GString *out, const char *key, const char *const *list)
{
    g_autofree char *joined = list ? g_strjoinv(",", (char **)list) : NULL;
    g_string_append_printf(out, " %s=%s", key, joined ? joined : "-");
}

static void put_nodes(GString *out, const struct cluster *cluster, const int *nodes, int count)
{
    g_autofree const char **names = g_new(const char *, count + 1);
    for (int i = 0; i < count; i++)
        names[i] = cluster->nodes[nodes[i]].name;
    hostlist_format(names, (size_t)count, g_string_append(out, " nodes="));
}

static void put_node(GString *out, const struct node *node)
{
    g_string_append_printf(out, " \nnode %s:", node->name);
    PUT(node, cpus), PUT(node, declared_cpus), PUT(node, cpus_per_core), PUT(node, cpus_per_socket);
    PUT(node, memory), PUT(node, real_memory), PUT(node, weight), PUT(node, future),
        PUT(node, cloud);
    PUT_LIST(node, features);
    SPAN_FOREACH (const struct gres, gres, node->gres, node->gres_count)
        g_string_append_printf(out, " %s:%s:%lld%s", gres->name, gres->type, (long long)gres->count,
                               gres->no_consume ? ":no_consume" : "");
}

static void put_partition(GString *out, const struct cluster *cluster, const struct partition *p)
{
    g_string_append_printf(out, " \npartition %s:", p->name);
    put_nodes(out, cluster, p->nodes, p->node_count);
    PUT(p, is_default), PUT(p, exclusive_user), PUT(p, exclusive_topo), PUT(p, least_loaded);
    PUT(p, state), PUT(p, max_time), PUT(p, default_time);
    PUT(p, min_nodes), PUT(p, max_nodes), PUT(p, max_cpus_per_node);
    PUT(p, def_mem_per_cpu), PUT(p, def_mem_per_node), PUT(p, def_mem_per_gpu);
    PUT(p, def_cpu_per_gpu), PUT(p, max_mem_per_cpu), PUT(p, max_mem_per_node);
    PUT(p, priority_tier), PUT(p, priority_job_factor);
    PUT(p, oversubscribe), PUT(p, jobs_per_core), PUT(p, preempt_mode), PUT(p, topology);
    PUT_LIST(p, allow_accounts), PUT_LIST(p, deny_accounts);
    PUT_LIST(p, allow_qos), PUT_LIST(p, deny_qos);
    g_string_append_printf(out, " qos=%s", p->qos ? p->qos : "-");
}

static void put_topology(GString *out, const struct cluster *cluster,
                         const struct topology *topology)
{
    g_string_append_printf(out, " \ntopology %s: %s", topology->name,
                           topology->kind == TOPOLOGY_TREE ? "tree" : "block");
    for (int i = 0; i < topology->block_size_count; i++)
        g_string_append_printf(out, "%s%d", i ? "," : " sizes=", topology->block_sizes[i]);
    for (int i = 0; i < topology->unit_count; i++) {
        const struct topology_unit *unit = &topology->units[i];
        g_string_append_printf(out, " \nunit %s:", unit->name);
        put_nodes(out, cluster, unit->nodes, unit->node_count);
        PUT(unit, root);
    }
}

static void put_scheduler(GString *out, const struct scheduler_settings *s)
{
    g_string_append(out, " \nscheduler:");
    PUT(s, backfill), PUT(s, bf_interval), PUT(s, bf_window), PUT(s, bf_resolution);
    PUT(s, bf_max_job_test), PUT(s, bf_max_job_array_resv), PUT(s, bf_max_job_start);
    PUT(s, bf_max_job_user), PUT(s, bf_max_job_part), PUT(s, bf_max_job_assoc);
    PUT(s, bf_max_job_user_part), PUT(s, bf_min_age_reserve), PUT(s, bf_job_part_count_reserve);
    PUT(s, bf_min_prio_reserve), PUT(s, bf_continue), PUT(s, bf_licenses), PUT(s, assoc_limit_stop);
    PUT(s, sched_interval), PUT(s, default_queue_depth), PUT(s, max_switch_wait);
}

static void put_priority(GString *out, const struct priority_settings *p)
{
    g_string_append_printf(out, " \npriority: reset=%s", p->usage_reset_period);
    PUT(p, multifactor), PUT(p, weight_age), PUT(p, weight_assoc), PUT(p, weight_fairshare);
    PUT(p, weight_job_size), PUT(p, weight_partition), PUT(p, weight_qos);
    PUT(p, max_age), PUT(p, calc_period), PUT(p, decay_half_life);
    PUT(p, favor_small), PUT(p, accrue_always), PUT(p, small_relative_to_time), PUT(p, fair_tree);
    PUT(p, normalize_assoc), PUT(p, normalize_partition), PUT(p, normalize_qos),
        PUT(p, normalize_tres);
    for (int i = 0; i < p->tres_weight_count; i++)
        g_string_append_printf(out, " %s=%g", p->tres_weights[i].tres, p->tres_weights[i].weight);
}

char *cluster_text(const struct cluster *cluster)
{
    GString *out = g_string_new("");
    g_string_append_printf(out, "\ncluster: name=%s", cluster->name);
    PUT(cluster, gaps), PUT(cluster, node_count), PUT(cluster, partition_count),
        PUT(cluster, topology_count);
    PUT(cluster, select_unit), PUT(cluster, memory_is_consumed), PUT(cluster, one_task_per_core);
    PUT(cluster, enforce_limits), PUT(cluster, enforce_safe), PUT(cluster, stores_scripts);
    PUT(cluster, private_jobs), PUT(cluster, topology_optional), PUT(cluster, preempt_type);
    PUT(cluster, preempt_mode), PUT(cluster, kill_wait), PUT(cluster, complete_wait);
    PUT(cluster, resume_timeout), PUT(cluster, power_saving), PUT_LIST(cluster, tracked_tres);
    for (int i = 0; i < cluster->license_count; i++)
        g_string_append_printf(out, " %s:%u", cluster->licenses[i].name,
                               cluster->licenses[i].count);
    put_scheduler(out, &cluster->scheduler);
    put_priority(out, &cluster->priority);
    for (int i = 0; i < cluster->node_count; i++)
        put_node(out, &cluster->nodes[i]);
    for (int i = 0; i < cluster->partition_count; i++)
        put_partition(out, cluster, &cluster->partitions[i]);
    for (int i = 0; i < cluster->topology_count; i++)
        put_topology(out, cluster, &cluster->topologies[i]);
    return g_string_free(g_string_append(out, " \n"), FALSE);
}

void assert_cluster_says(const struct cluster *cluster, const char *start, const char *words)
{
    g_autofree char *text = cluster_text(cluster);
    g_autofree char *opening = g_strdup_printf("\n%s:", start);
    g_autofree char *wanted = g_strdup_printf(" %s ", words);
    const char *line = strstr(text, opening);
    const char *found = line ? strstr(line, wanted) : NULL;
    if (!found || found > strchr(line + 1, '\n'))
        fail_msg("no \"%s\" for %s in:%s", words, start, text);
}
