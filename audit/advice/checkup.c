#include "audit/advice/checkup.h"

#include "audit/infer/policies.h"
#include "audit/model/reasons.h"

#include <stdio.h>

static const char *release_of(const struct records *records, const struct cluster *cluster)
{
    if (records->release)
        return records_text(records, records->release);
    return cluster ? cluster->release : NULL;
}

static void gather_notes(struct checkup *checkup)
{
    const GPtrArray *notes = checkup->records->notes;
    for (guint i = 0; i < notes->len; i++)
        g_ptr_array_add(checkup->notes, notes->pdata[i]);
    for (const char *const *note = checkup->cluster ? checkup->cluster->notes : NULL; note && *note;
         note++)
        g_ptr_array_add(checkup->notes, (char *)*note);
}

static void add_failed_start(struct checkup *checkup, const struct audit_failure *failure)
{
    const struct history *history = checkup->history;
    const struct run *run = history_run(history, failure->run);
    g_autoptr(GString) job = g_string_new(NULL);
    history_job_name(history, run->job, job);
    bool is_limit = failure->fault == FAULT_LIMIT && failure->owner != NONE;
    struct failed_start start = {
        .fault = failure->fault,
        .time = run->start,
        .job = g_string_chunk_insert(checkup->names, job->str),
        .partition = history_partition_name(history, run->partition),
        .node = failure->node == NONE ? "" : history_node_name(history, failure->node),
        .limit = is_limit ? reason_name(failure->reason) : "",
        .owner = is_limit
                     ? records_text(checkup->records, history_owner(history, failure->owner)->name)
                     : "",
    };
    g_array_append_val(checkup->failed_starts, start);
}

static void run_self_audit(struct checkup *checkup, const GPtrArray *clusters)
{
    const struct records *records = checkup->records;
    const struct history *history = checkup->history =
        history_create(records, clusters, records->window);
    ARRAY_FOREACH (const struct site, site, history->sites)
        checkup->fit_tested = checkup->fit_tested || site->described;
    if (!history->audit->total.starts ||
        (!checkup->fit_tested && !checkup->policies.assocs_with_limits &&
         !checkup->policies.qos_with_limits))
        return;
    checkup->audit = history->audit;
    for (int p = 0; p < (int)keyed_count(&history->partitions); p++) {
        struct partition_score row = {history_partition_name(history, p),
                                      history->audit->of_partition[p]};
        if (row.score.starts)
            g_array_append_val(checkup->partition_scores, row);
    }
    ARRAY_FOREACH (const struct audit_failure, failure, history->audit->failures)
        add_failed_start(checkup, failure);
}

static void assess_scheduler(struct checkup *checkup)
{
    const GArray *reports = checkup->records->scheduler_reports;
    const struct cluster *cluster = checkup->cluster;
    bool knows_settings = cluster && !(cluster->gaps & CLUSTER_GAP_SETTINGS);
    struct period window =
        checkup->jobs.rows ? checkup->records->window : (struct period){0, NEVER};
    checkup->health =
        scheduler_health_of(reports, window, knows_settings ? &cluster->scheduler : NULL);
    if (reports->len)
        checkup->last_report = &ARRAY_DATA(reports, struct scheduler_report)[reports->len - 1];
}

struct checkup *checkup_create(const GArray *attempts, const struct records *records,
                               const GPtrArray *clusters)
{
    const struct cluster *cluster = clusters->len ? clusters->pdata[clusters->len - 1] : NULL;
    struct checkup *checkup = g_new(struct checkup, 1);
    *checkup = (struct checkup){
        .attempts = attempts,
        .records = records,
        .cluster = cluster,
        .release = release_of(records, cluster),
        .descriptions = (int)clusters->len,
        .jobs = inventory_of_jobs(records),
        .policies = inventory_of_policies(records),
        .shortfalls = shortfalls_find(records, cluster, release_of(records, cluster)),
        .notes = g_ptr_array_new(),
        .partition_scores = ARRAY_NEW(struct partition_score),
        .failed_starts = ARRAY_NEW(struct failed_start),
        .names = g_string_chunk_new(BUFSIZ),
    };
    gather_notes(checkup);
    if (checkup->jobs.with_nodes)
        run_self_audit(checkup, clusters);
    assess_scheduler(checkup);
    return checkup;
}

void checkup_destroy(struct checkup *checkup)
{
    history_destroy(checkup->history);
    g_array_unref(checkup->shortfalls);
    g_ptr_array_unref(checkup->notes);
    g_array_unref(checkup->partition_scores);
    g_array_unref(checkup->failed_starts);
    g_string_chunk_free(checkup->names);
    g_free(checkup);
}
