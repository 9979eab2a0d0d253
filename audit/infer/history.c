#include "audit/infer/history.h"

#include "audit/infer/boots.h"
#include "audit/infer/cohorts.h"
#include "audit/infer/node_lists.h"
#include "audit/infer/options.h"
#include "audit/infer/outages.h"
#include "audit/infer/pace.h"
#include "audit/infer/passes.h"
#include "audit/infer/policies.h"
#include "audit/infer/priority.h"
#include "audit/infer/reservations.h"
#include "audit/infer/runs.h"
#include "audit/infer/self_audit.h"
#include "audit/infer/sightings.h"
#include "audit/infer/split.h"
#include "audit/infer/task_lists.h"
#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

#include <string.h>

static struct history *history_new(const struct records *records, struct period window)
{
    struct history *history = g_new(struct history, 1);
    *history = (struct history){
        .records = records,
        .window = window,
        .words = texts_create(),
        .node_names = g_ptr_array_new_with_free_func(g_free),
        .node_numbers = g_hash_table_new(g_str_hash, g_str_equal),
        .ranges = ARRAY_NEW(struct node_range),
        .sites = ARRAY_NEW(struct site),
        .groups = ARRAY_NEW(struct node_group),
        .counters = ARRAY_NEW(struct counter),
        .owned = g_ptr_array_new_with_free_func(g_free),
        .default_cluster = cluster_create(),
        .pieces = ARRAY_NEW(struct piece),
        .node_owners = g_hash_table_new(NULL, NULL),
        .resized = g_hash_table_new(NULL, NULL),
        .pauses = ARRAY_NEW(struct timed),
        .passes = ARRAY_NEW(struct timed),
        .outages = ARRAY_NEW(struct outage),
        .outage_edges = ARRAY_NEW(struct timed),
        .resizes = ARRAY_NEW(struct timed),
        .blackouts = ARRAY_NEW(struct period),
        .reservations = ARRAY_NEW(struct reservation),
        .snapshots = ARRAY_NEW(struct timed),
        .sightings = ARRAY_NEW(const struct job_sighting *),
        .phases = ARRAY_NEW(struct phase),
        .closings = ARRAY_NEW(struct closing),
        .unready = ARRAY_NEW(struct timed),
        .unready_counts = ARRAY_NEW(struct timed),
        .paces = ARRAY_NEW(struct pace),
        .pace_edges = ARRAY_NEW(struct timed),
        .cohorts = ARRAY_NEW(struct cohort),
        .members = ARRAY_NEW(struct member),
        .bids = ARRAY_NEW(struct bid),
        .task_lists = g_hash_table_new(NULL, NULL),
        .preludes = g_hash_table_new(NULL, NULL),
        .departures = ARRAY_NEW(struct timed),
    };
    keyed_init(&history->node_lists, sizeof(struct node_list));
    keyed_init(&history->partitions, sizeof(const char *));
    keyed_init(&history->options, sizeof(struct job_options));
    keyed_init(&history->requests, sizeof(struct request));
    keyed_init(&history->extras, sizeof(struct extras));
    return history;
}

struct history *history_create(const struct records *records, const GPtrArray *clusters,
                               struct period window)
{
    struct history *history = history_new(records, window);
    for (guint c = 0; c < clusters->len; c++) {
        const struct cluster *cluster = g_ptr_array_index(clusters, c);
        for (int p = 0; p < cluster->partition_count; p++)
            history_add_partition(history, cluster->partitions[p].name);
    }
    ARRAY_FOREACH (const struct tres_record, tres, records->tres) {
        const char *gres = tres_gres_name(records, tres->id);
        history->tracks_gpus |=
            gres && (g_str_equal(gres, "gpu") || g_str_has_prefix(gres, "gpu:"));
    }
    sightings_build(history);
    options_build(history);
    node_lists_build(history, clusters);
    sites_build(history, clusters);
    requests_build(history);
    policies_build(history);
    boots_find(history);
    runs_build(history);
    history->audit = self_audit_create(history);
    split_runs(history);
    runs_doubt_suspended(history);
    passes_build(history);
    pace_build(history);
    outages_build(history);
    reservations_build(history);
    cohorts_build(history);
    priority_build(history);
    self_audit_finish(history);
    return history;
}

static void clear_descriptions(struct history *history)
{
    ARRAY_FOREACH (struct site, site, history->sites)
        site_clear(site, (int)keyed_count(&history->partitions));
    ARRAY_FOREACH (struct node_group, group, history->groups) {
        g_free(group->name);
        g_free(group->gpu_type);
    }
    ARRAY_FOREACH (struct counter, counter, history->counters) {
        g_free(counter->gres);
        g_free(counter->type);
    }
    ARRAY_FOREACH (struct job_options, options, history->options.values)
        job_options_clear(options);
}

void history_destroy(struct history *history)
{
    if (!history)
        return;
    clear_descriptions(history);
    self_audit_destroy(history->audit);
    fair_share_destroy(history->fair_share);
    policies_destroy(history->policies);
    GArray *arrays[] = {
        history->ranges,       history->sites,        history->groups,    history->counters,
        history->runs,         history->pieces,       history->ends,      history->pauses,
        history->outages,      history->outage_edges, history->resizes,   history->blackouts,
        history->reservations, history->cohorts,      history->members,   history->bids,
        history->departures,   history->passes,       history->snapshots, history->sightings,
        history->phases,       history->closings,     history->unready,   history->unready_counts,
        history->paces,        history->pace_edges,
    };
    struct keyed *tables[] = {&history->node_lists, &history->partitions, &history->options,
                              &history->requests, &history->extras};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        keyed_clear(tables[i]);
    g_hash_table_unref(history->node_numbers);
    g_hash_table_unref(history->task_lists);
    g_hash_table_unref(history->preludes);
    g_hash_table_unref(history->node_owners);
    g_hash_table_unref(history->resized);
    g_ptr_array_unref(history->node_names);
    g_ptr_array_unref(history->owned);
    cluster_destroy(history->default_cluster);
    texts_destroy(history->words);
    g_free(history->list_of_text);
    g_free(history->request_of);
    g_free(history);
}

const struct site *history_site_at(const struct history *history, int64_t time)
{
    const struct site *site = &g_array_index(history->sites, struct site, history->sites->len - 1);
    while (site != ARRAY_DATA(history->sites, struct site) && site->since > time)
        site--;
    return site;
}

int64_t history_site_end(const struct history *history, const struct site *site)
{
    return site == &g_array_index(history->sites, struct site, history->sites->len - 1)
               ? NEVER
               : site[1].since;
}

void history_add_prelude(struct history *history, uint32_t job, enum prelude prelude,
                         uint32_t start)
{
    if (!g_hash_table_contains(history->preludes, GUINT_TO_POINTER(job)))
        g_hash_table_insert(history->preludes, GUINT_TO_POINTER(job),
                            GSIZE_TO_POINTER((gsize)start * 4 + prelude));
}

enum prelude history_prelude(const struct history *history, uint32_t job, uint32_t *start)
{
    gsize packed =
        g_hash_table_size(history->preludes)
            ? GPOINTER_TO_SIZE(g_hash_table_lookup(history->preludes, GUINT_TO_POINTER(job)))
            : 0;
    *start = (uint32_t)(packed / 4);
    return packed % 4;
}

int history_find_partition(const struct history *history, const char *name)
{
    return keyed_find(&history->partitions, name, strlen(name) + 1);
}

uint16_t history_add_partition(struct history *history, const char *name)
{
    int known = history_find_partition(history, name);
    if (known != NONE)
        return (uint16_t)known;
    /* No cluster has so many; the rest share the last number. */
    if (keyed_count(&history->partitions) > UINT16_MAX)
        return UINT16_MAX;
    uint32_t number = keyed_number(&history->partitions, name, strlen(name) + 1, NULL);
    *KEYED_VALUE(&history->partitions, const char *, number) =
        texts_get(history->partitions.keys, number + 1);
    return (uint16_t)number;
}

uint32_t history_cohort_of_member(const struct history *history, uint32_t member)
{
    uint32_t after = 1;
    BISECT(after, history->cohorts->len, history_cohort(history, at)->first_member <= member);
    return after - 1;
}

void history_job_name(const struct history *history, uint32_t number, GString *out)
{
    const struct job_record *job = records_job(history->records, number);
    const char *tasks = task_lists_text(history, number);
    char text[2 * sizeof "4294967295"];
    char *end = digits_write(text,
                             job->array_job_id ? job->array_job_id
                             : job->het_job_id ? job->het_job_id
                                               : job->job_id,
                             0);
    if (job->het_job_id || (job->array_job_id && job->array_task_id != UNSET)) {
        *end++ = job->het_job_id ? '+' : '_';
        end = digits_write(end, job->het_job_id ? job->het_offset : job->array_task_id, 0);
    }
    g_string_append_len(out, text, end - text);
    if (tasks && strpbrk(tasks, ",-"))
        g_string_append_printf(out, "_[%s]", tasks);
    else if (tasks && *tasks)
        g_string_append_printf(out, "_%s", tasks);
}

void history_first_task_name(const struct history *history, uint32_t job, GString *out)
{
    const char *tasks = task_lists_text(history, job);
    if (tasks && *tasks)
        g_string_append_printf(out, "%u_%.*s", records_job(history->records, job)->array_job_id,
                               (int)strcspn(tasks, ",-"), tasks);
    else
        history_job_name(history, job, out);
}
