#include "audit/tally/inventory.h"

#include "audit/infer/history.h"
#include "audit/model/hostlist.h"
#include "audit/model/job_selection.h"

/* Counts the distinct names in comma lists and hostlists, reading each list once. */
struct name_count {
    const struct records *records;
    uint64_t *seen;
    GHashTable *names;
};

static struct name_count name_count_begin(const struct records *records)
{
    return (struct name_count){records, bitset_new((int)texts_count(records->texts)),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void add_name(const char *name, void *names)
{
    if (!g_hash_table_contains(names, name))
        g_hash_table_add(names, g_strdup(name));
}

static void name_count_add(struct name_count *count, text_id text, bool is_list)
{
    if (!text || bitset_has(count->seen, (int)text))
        return;
    bitset_put(count->seen, (int)text, true);
    if (is_list)
        hostlist_visit(records_text(count->records, text), add_name, count->names, NULL);
    else
        add_name(records_text(count->records, text), count->names);
}

static int64_t name_count_end(struct name_count *count)
{
    int64_t total = g_hash_table_size(count->names);
    g_hash_table_unref(count->names);
    g_free(count->seen);
    return total;
}

static void count_times(struct job_inventory *jobs, const struct job_record *job)
{
    bool eligible = job->eligible && job->eligible < UNSET;
    jobs->eligible_unknown += !eligible;
    jobs->eligible_after_submit += eligible && job->eligible > job->submit;
    if (job->end) {
        jobs->first_end = jobs->first_end ? MIN(jobs->first_end, job->end) : job->end;
        jobs->last_end = MAX(jobs->last_end, job->end);
    }
    if (!eligible || !job_ran(job))
        return;
    int64_t wait = (int64_t)job->start - job->eligible;
    jobs->negative_waits += wait < 0;
    jobs->waits_of_an_hour += wait >= HOUR;
    jobs->total_wait += MAX(0, wait);
    jobs->longest_wait = MAX(jobs->longest_wait, wait);
}

struct job_inventory inventory_of_jobs(const struct records *records)
{
    struct job_inventory jobs = {.rows = job_selection_count(records)};
    struct name_count nodes = name_count_begin(records), users = name_count_begin(records);
    struct name_count partitions = name_count_begin(records);
    ARRAY_FOREACH (const struct job_record, job, records->jobs) {
        if (job_selection_in_margin(records, job))
            continue;
        jobs.with_nodes += job_ran(job);
        jobs.running += job_ran(job) && !job->end;
        jobs.pending += !job_ran(job) && !job->end;
        jobs.array_tasks += job->array_job_id != 0;
        name_count_add(&nodes, job->nodelist, true);
        name_count_add(&partitions, job->partition, true);
        name_count_add(&users, job->user, false);
        count_times(&jobs, job);
    }
    jobs.nodes = name_count_end(&nodes);
    jobs.partitions = name_count_end(&partitions);
    jobs.users = name_count_end(&users);
    return jobs;
}

static bool has_limits(const struct policy *policy)
{
    for (int field = 0; field < POLICY_MIN_PRIO_THRESHOLD; field++)
        if (policy->fields[field])
            return !policy->deleted;
    return false;
}

struct policy_inventory inventory_of_policies(const struct records *records)
{
    struct policy_inventory policies = {0};
    struct name_count accounts = name_count_begin(records), users = name_count_begin(records);
    ARRAY_FOREACH (const struct assoc_record, assoc, records->assocs) {
        if (assoc->policy.deleted)
            continue;
        name_count_add(&accounts, assoc->account, false);
        name_count_add(&users, assoc->user, false);
        policies.user_assocs += assoc->user != 0;
        policies.assocs_with_limits += has_limits(&assoc->policy);
    }
    ARRAY_FOREACH (const struct qos_record, qos, records->qos)
        policies.qos_with_limits += has_limits(&qos->policy);
    policies.accounts = name_count_end(&accounts);
    policies.users = name_count_end(&users);
    return policies;
}

int64_t inventory_of_table(const struct records *records, enum table table)
{
    const GArray *const rows[TABLES] = {
        [TABLE_ASSOCS] = records->assocs,
        [TABLE_QOS] = records->qos,
        [TABLE_TRES] = records->tres,
        [TABLE_EVENTS] = records->events,
        [TABLE_RESERVATIONS] = records->reservations,
        [TABLE_SUSPENSIONS] = records->suspensions,
        [TABLE_TRANSACTIONS] = records->changes,
        [TABLE_SNAPSHOTS] = records->sightings,
    };
    if (!records->coverage[table].available)
        return 0;
    return table == TABLE_JOBS ? job_selection_count(records) : rows[table]->len;
}

static void count_node(struct node_inventory *total, const struct node *node)
{
    total->nodes++;
    total->cpus += node->declared_cpus;
    total->memory += node->real_memory;
    total->gpus += node_gres_count(node, "gpu", NULL);
}

struct node_inventory inventory_of_cluster(const struct cluster *cluster)
{
    struct node_inventory total = {0};
    for (int n = 0; n < cluster->node_count; n++)
        count_node(&total, &cluster->nodes[n]);
    return total;
}

struct node_inventory inventory_of_partition(const struct cluster *cluster,
                                             const struct partition *partition)
{
    struct node_inventory total = {0};
    for (int i = 0; i < partition->node_count; i++)
        count_node(&total, &cluster->nodes[partition->nodes[i]]);
    return total;
}

int inventory_of_topology(const struct cluster *cluster, const struct topology *topology)
{
    g_autofree uint64_t *seen = bitset_new(cluster->node_count);
    int nodes = 0;
    for (int u = 0; u < topology->unit_count; u++) {
        for (int i = 0; i < topology->units[u].node_count; i++) {
            nodes += !bitset_has(seen, topology->units[u].nodes[i]);
            bitset_put(seen, topology->units[u].nodes[i], true);
        }
    }
    return nodes;
}
