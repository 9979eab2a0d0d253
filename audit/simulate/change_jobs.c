#include "audit/simulate/change.h"

#include "audit/infer/tres.h"
#include "audit/model/hostlist.h"
#include "audit/model/slurm_text.h"

#include <math.h>
#include <string.h>

/* The partition whose defaults a job gets: the first that it names. */
static const struct partition *partition_of(const struct records *records,
                                            const struct cluster *cluster,
                                            const struct job_record *job)
{
    const char *list = records_text(records, job->partition);
    g_autofree char *name = g_strndup(list, strcspn(list, ","));
    int number = cluster_find_partition(cluster, name);
    return number == NONE ? NULL : &cluster->partitions[number];
}

/* The list with the nodes that only `to` has, and without those that only `from` has. */
static text_id relist(struct records *records, text_id list, const struct cluster *from,
                      const struct cluster *to)
{
    g_autoptr(GPtrArray) listed = hostlist_expand(records_text(records, list), NULL);
    g_autoptr(GHashTable) was_listed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; listed && i < listed->len; i++)
        g_hash_table_add(was_listed, listed->pdata[i]);
    for (int i = 0; i < to->node_count; i++) {
        const char *name = to->nodes[i].name;
        if (cluster_find_node(from, name) == NONE || g_hash_table_contains(was_listed, name))
            g_ptr_array_add(names, (char *)name);
    }
    hostlist_format((const char *const *)names->pdata, names->len, text);
    return texts_add(records->texts, text->str);
}

static void take_default_memory(struct records *records, struct job_record *job,
                                const struct partition *partition)
{
    g_autoptr(GString) tres = g_string_new(records_text(records, job->tres_req));
    g_autoptr(GString) text = g_string_new(NULL);
    struct job_options options = JOB_OPTIONS_EMPTY;
    int64_t gpus = tres_gpus(records, tres->str);
    job_options_parse(&options, records_text(records, job->submit_options));
    options.mem_per_gpu = gpus ? partition->def_mem_per_gpu : 0;
    job->mem_req = partition->def_mem_per_cpu ? MEM_PER_CPU | (uint64_t)partition->def_mem_per_cpu
                                              : (uint64_t)partition->def_mem_per_node;
    int64_t total = options.mem_per_gpu ? options.mem_per_gpu * gpus
                    : partition->def_mem_per_cpu
                        ? partition->def_mem_per_cpu * tres_count(tres->str, TRES_CPU)
                        : partition->def_mem_per_node * tres_count(tres->str, TRES_NODE);
    tres_set(tres, TRES_MEM, total ? total : NONE);
    job_options_format(&options, text);
    job->tres_req = texts_add(records->texts, tres->str);
    job->submit_options = texts_add(records->texts, text->str);
    job_options_clear(&options);
}

static uint32_t default_time(const struct partition *partition)
{
    return partition->default_time == UNSET ? partition->max_time : partition->default_time;
}

void change_cluster(struct workload *workload, const struct cluster *from, const struct cluster *to)
{
    struct records *records = workload->records;
    ARRAY_FOREACH (struct event_record, event, records->events)
        if (event->cluster_nodes)
            event->cluster_nodes = relist(records, event->cluster_nodes, from, to);
    for (uint32_t row = 0; row < records->jobs->len; row++) {
        const struct errand *errand = workload_errand(workload, row);
        struct job_record *job = workload_job(workload, row);
        if (!errand->is_open || !(errand->default_memory || errand->default_time))
            continue;
        const struct partition *before = partition_of(records, from, job);
        const struct partition *after = partition_of(records, to, job);
        if (!before || !after)
            continue;
        if (errand->default_time && default_time(before) != default_time(after))
            job->time_limit = default_time(after);
        if (errand->default_memory && (before->def_mem_per_cpu != after->def_mem_per_cpu ||
                                       before->def_mem_per_node != after->def_mem_per_node ||
                                       before->def_mem_per_gpu != after->def_mem_per_gpu))
            take_default_memory(records, job, after);
    }
}

void change_time_limits(struct workload *workload, const struct cluster *cluster, double factor)
{
    for (uint32_t row = 0; row < workload->errands->len; row++) {
        const struct errand *errand = workload_errand(workload, row);
        struct job_record *job = workload_job(workload, row);
        if (!errand->is_open || job_ran(job))
            continue;
        const struct partition *partition = partition_of(workload->records, cluster, job);
        /* A job that was allowed more than MaxTime, as some QOS are, keeps that right. */
        uint32_t most = partition ? MAX(partition->max_time, job->time_limit % UNSET) : UNLIMITED;
        double minutes = ceil(fmin(factor * errand->seconds, YEAR) / MINUTE);
        job->time_limit = (uint32_t)CLAMP(minutes, 1, most);
    }
}
