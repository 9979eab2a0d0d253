#include "audit/model/figure.h"
#include "reports/checkup_writer.h"

#include <jansson.h>

enum { FORMAT_VERSION = 1 };

/* A field under its own name. */
#define PUT_INTEGER(object, from, field) put(object, #field, json_integer((from)->field))

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

/* Null if there is no text. */
static json_t *text_of(const char *text)
{
    if (!text || !*text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static json_t *time_of(int64_t time)
{
    return time ? json_string(figure_time(time, "%FT%T%:z").text) : json_null();
}

static json_t *period_of(struct period period)
{
    return json_pack("{so so}", "start", time_of(period.start), "end", time_of(period.end));
}

static json_t *sources_of(const GArray *attempts)
{
    json_t *list = json_array();
    ARRAY_FOREACH (const struct attempt, attempt, attempts)
        json_array_append_new(list, json_pack("{ss so sb so}", "kind", attempt->kind, "name",
                                              text_of(attempt->name), "ok", !attempt->failure,
                                              "error", text_of(attempt->failure)));
    return list;
}

static json_t *tables_of(const struct records *records)
{
    json_t *tables = json_object();
    for (int table = 0; table < TABLES; table++) {
        const struct coverage *coverage = &records->coverage[table];
        put(tables, table_names[table],
            json_pack("{sb sI so so}", "available", coverage->available, "rows",
                      (json_int_t)inventory_of_table(records, table), "first",
                      time_of(coverage->first), "last", time_of(coverage->last)));
    }
    return tables;
}

static json_t *jobs_of(const struct job_inventory *jobs)
{
    json_t *object = json_object();
    PUT_INTEGER(object, jobs, rows);
    PUT_INTEGER(object, jobs, with_nodes);
    PUT_INTEGER(object, jobs, running);
    PUT_INTEGER(object, jobs, pending);
    PUT_INTEGER(object, jobs, array_tasks);
    PUT_INTEGER(object, jobs, nodes);
    PUT_INTEGER(object, jobs, partitions);
    PUT_INTEGER(object, jobs, users);
    PUT_INTEGER(object, jobs, eligible_after_submit);
    PUT_INTEGER(object, jobs, eligible_unknown);
    PUT_INTEGER(object, jobs, total_wait);
    PUT_INTEGER(object, jobs, longest_wait);
    PUT_INTEGER(object, jobs, waits_of_an_hour);
    PUT_INTEGER(object, jobs, negative_waits);
    put(object, "first_end", time_of(jobs->first_end));
    put(object, "last_end", time_of(jobs->last_end));
    return object;
}

static json_t *limits_of(const struct checkup *checkup)
{
    const struct records *records = checkup->records;
    json_t *object = json_object(), *names = json_array();
    ARRAY_FOREACH (const struct qos_record, qos, records->qos)
        if (!qos->policy.deleted)
            json_array_append_new(names, text_of(records_text(records, qos->name)));
    PUT_INTEGER(object, &checkup->policies, accounts);
    PUT_INTEGER(object, &checkup->policies, users);
    PUT_INTEGER(object, &checkup->policies, user_assocs);
    PUT_INTEGER(object, &checkup->policies, assocs_with_limits);
    PUT_INTEGER(object, &checkup->policies, qos_with_limits);
    put(object, "qos", names);
    return object;
}

static json_t *nodes_of(const char *name, struct node_inventory nodes)
{
    json_t *object = json_pack("{so}", "name", text_of(name));
    PUT_INTEGER(object, &nodes, nodes);
    PUT_INTEGER(object, &nodes, cpus);
    PUT_INTEGER(object, &nodes, gpus);
    PUT_INTEGER(object, &nodes, memory);
    return object;
}

static json_t *settings_of(const struct cluster *cluster)
{
    const struct scheduler_settings *scheduler = &cluster->scheduler;
    if (cluster->gaps & CLUSTER_GAP_SETTINGS)
        return json_null();
    return json_pack("{sb si si si sb}", "backfill", scheduler->backfill, "bf_interval",
                     scheduler->bf_interval, "bf_window", scheduler->bf_window / MINUTE,
                     "bf_max_job_test", scheduler->bf_max_job_test, "limits_enforced",
                     cluster->enforce_limits);
}

static json_t *cluster_of(const struct checkup *checkup)
{
    static const struct cluster undescribed = {.gaps = CLUSTER_GAP_SETTINGS};
    const struct cluster *cluster = checkup->cluster ? checkup->cluster : &undescribed;
    json_t *object = nodes_of(records_text(checkup->records, checkup->records->cluster_name),
                              inventory_of_cluster(cluster));
    json_t *partitions = json_array(), *topologies = json_array();
    for (int p = 0; p < cluster->partition_count; p++) {
        const struct partition *partition = &cluster->partitions[p];
        json_array_append_new(
            partitions, nodes_of(partition->name, inventory_of_partition(cluster, partition)));
    }
    for (int t = 0; t < cluster->topology_count; t++) {
        const struct topology *topology = &cluster->topologies[t];
        json_array_append_new(topologies,
                              json_pack("{so ss si si}", "name", text_of(topology->name), "kind",
                                        topology->kind == TOPOLOGY_TREE ? "tree" : "block", "units",
                                        topology->unit_count, "nodes",
                                        inventory_of_topology(cluster, topology)));
    }
    put(object, "partitions", json_integer(cluster->partition_count));
    PUT_INTEGER(object, checkup, descriptions);
    put(object, "by_partition", partitions);
    put(object, "topologies", topologies);
    put(object, "settings", settings_of(cluster));
    return object;
}

static json_t *shortfalls_of(const GArray *shortfalls)
{
    json_t *list = json_array();
    ARRAY_FOREACH (const struct shortfall, shortfall, shortfalls)
        json_array_append_new(list, json_pack("{ss so ss ss}", "key", shortfall->key, "what",
                                              text_of(shortfall->what), "cost", shortfall->cost,
                                              "remedy", shortfall->remedy));
    return list;
}

static json_t *notes_of(const GPtrArray *notes)
{
    json_t *list = json_array();
    for (guint i = 0; i < notes->len; i++)
        json_array_append_new(list, text_of(notes->pdata[i]));
    return list;
}

static json_t *with_score(json_t *object, const struct audit_score *score)
{
    PUT_INTEGER(object, score, starts);
    PUT_INTEGER(object, score, failures);
    put(object, "poor", json_boolean(score->poor));
    return object;
}

static json_t *fault_of(const struct checkup *checkup, enum audit_fault fault)
{
    json_t *examples = json_array();
    ARRAY_FOREACH (const struct failed_start, start, checkup->failed_starts)
        if (start->fault == fault)
            json_array_append_new(
                examples, json_pack("{so so so so so so}", "job_id", text_of(start->job), "start",
                                    time_of(start->time), "partition", text_of(start->partition),
                                    "node", text_of(start->node), "limit", text_of(start->limit),
                                    "owner", text_of(start->owner)));
    return json_pack("{ss sI ss so}", "fault", audit_fault_name(fault), "starts",
                     (json_int_t)checkup->audit->by_fault[fault], "reason",
                     audit_fault_reason(fault), "examples", examples);
}

static json_t *self_audit_of(const struct checkup *checkup)
{
    if (!checkup->audit)
        return json_null();
    json_t *object = with_score(json_object(), &checkup->audit->total);
    json_t *partitions = json_array(), *faults = json_array();
    ARRAY_FOREACH (const struct partition_score, partition, checkup->partition_scores)
        json_array_append_new(
            partitions,
            with_score(json_pack("{so}", "name", text_of(partition->name)), &partition->score));
    for (int fault = FAULT_NONE + 1; fault < FAULTS; fault++)
        if (checkup->audit->by_fault[fault])
            json_array_append_new(faults, fault_of(checkup, fault));
    put(object, "fit_tested", json_boolean(checkup->fit_tested));
    PUT_INTEGER(object, checkup->audit, runaways);
    put(object, "by_partition", partitions);
    put(object, "faults", faults);
    return object;
}

static json_t *cycles_of(const struct cycle_times *times)
{
    return json_pack("{sI sf sf}", "cycles", (json_int_t)times->cycles, "mean", times->mean,
                     "longest", times->longest);
}

static json_t *report_of(const struct scheduler_report *report)
{
    json_t *object = json_pack("{so}", "time", time_of(report->time));
    PUT_INTEGER(object, report, jobs_submitted);
    PUT_INTEGER(object, report, jobs_started);
    PUT_INTEGER(object, report, jobs_pending);
    PUT_INTEGER(object, report, jobs_backfilled);
    PUT_INTEGER(object, report, backfill_cycles);
    PUT_INTEGER(object, report, backfill_last_depth);
    return object;
}

static json_t *scheduler_of(const struct checkup *checkup)
{
    const struct scheduler_health *health = &checkup->health;
    if (!checkup->last_report)
        return json_null();
    json_t *object = json_object(), *exits = json_object();
    for (int reason = 0; health->has_exits && reason < BACKFILL_EXITS; reason++)
        put(exits, backfill_exit_name(reason), json_integer(health->exits[reason]));
    put(object, "reports_read", json_integer(checkup->records->scheduler_reports->len));
    PUT_INTEGER(object, health, reports);
    PUT_INTEGER(object, health, resets);
    put(object, "period", period_of(health->period));
    put(object, "last_report", report_of(checkup->last_report));
    put(object, "main", cycles_of(&health->main));
    put(object, "backfill", cycles_of(&health->backfill));
    PUT_INTEGER(object, health, sampled_passes);
    PUT_INTEGER(object, health, short_passes);
    put(object, "mean_depth", json_real(health->mean_depth));
    put(object, "mean_queue", json_real(health->mean_queue));
    put(object, "exits", exits);
    put(object, "finding", text_of(health->finding));
    put(object, "setting", text_of(health->setting));
    return object;
}

void checkup_print_json(FILE *stream, const struct checkup *checkup)
{
    const struct records *records = checkup->records;
    bool has_jobs = records->coverage[TABLE_JOBS].available;
    json_t *root = json_pack("{si}", "format", FORMAT_VERSION);
    put(root, "sources", sources_of(checkup->attempts));
    put(root, "release", text_of(checkup->release));
    put(root, "window", has_jobs ? period_of(records->window) : json_null());
    put(root, "tables", tables_of(records));
    put(root, "jobs", has_jobs ? jobs_of(&checkup->jobs) : json_null());
    put(root, "limits", limits_of(checkup));
    put(root, "cluster", cluster_of(checkup));
    put(root, "missing", shortfalls_of(checkup->shortfalls));
    put(root, "notes", notes_of(checkup->notes));
    put(root, "self_audit", self_audit_of(checkup));
    put(root, "scheduler", scheduler_of(checkup));
    /* Plain ASCII cannot steer a terminal. */
    json_dumpf(root, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    fputc('\n', stream);
    json_decref(root);
}
