#include "audit/model/figure.h"
#include "reports/checkup_writer.h"
#include "reports/terminal.h"

#include <stdarg.h>

enum { INDENT = 18, EXAMPLES = 5 };

#define COUNT(number) figure_count((double)(number)).text
#define SO_MANY(number, noun) figure_of((uint64_t)(number), noun).text
#define MOMENT(time) figure_time(time, "%FT%T").text

static void heading(FILE *stream, const char *title)
{
    fprintf(stream, "\n%s%s%s\n", terminal_style(stream, STYLE_BOLD), title,
            terminal_style(stream, STYLE_PLAIN));
}

G_GNUC_PRINTF(3, 4) static void row(FILE *stream, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = terminal_safe(label);
    g_autofree char *lead = g_strconcat("  ", safe, " ", NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    terminal_wrap(out, lead, INDENT, text);
    fputs(out->str, stream);
}

static void print_sources(FILE *stream, const struct checkup *checkup)
{
    const struct records *records = checkup->records;
    terminal_print_line(stream, "Cluster %s, Slurm release %s",
                        records->cluster_name ? records_text(records, records->cluster_name)
                                              : "(unnamed)",
                        checkup->release ? checkup->release : "unknown");
    heading(stream, "Sources");
    ARRAY_FOREACH (const struct attempt, attempt, checkup->attempts) {
        if (attempt->failure)
            row(stream, attempt->kind, "FAILED: %s", attempt->failure);
        else
            row(stream, attempt->kind, "ok%s%s", attempt->name ? ": " : "",
                attempt->name ? attempt->name : "");
    }
    if (records->coverage[TABLE_JOBS].available || records->coverage[TABLE_SNAPSHOTS].available)
        row(stream, "window", "%s to %s", MOMENT(records->window.start),
            MOMENT(records->window.end));
}

static void print_tables(FILE *stream, const struct records *records)
{
    static const char *const nouns[TABLES] = {
        [TABLE_TRANSACTIONS] = "change", [TABLE_SNAPSHOTS] = "job sighting"};
    g_autoptr(GString) absent = g_string_new(NULL);
    bool any = false;
    for (int table = 0; table < TABLES; table++)
        any = any || records->coverage[table].available;
    if (!any)
        return;
    heading(stream, "Tables");
    for (int table = 0; table < TABLES; table++) {
        const struct coverage *coverage = &records->coverage[table];
        struct figure rows = figure_of((uint64_t)inventory_of_table(records, table),
                                       nouns[table] ? nouns[table] : "row");
        if (!coverage->available)
            g_string_append_printf(absent, "%s%s", absent->len ? ", " : "", table_names[table]);
        else if (coverage->first)
            row(stream, table_names[table], "%s read; covers %s to %s", rows.text,
                MOMENT(coverage->first), MOMENT(coverage->last));
        else
            row(stream, table_names[table], "%s read", rows.text);
    }
    if (absent->len)
        row(stream, "absent", "%s", absent->str);
}

static void print_jobs(FILE *stream, const struct job_inventory *jobs)
{
    heading(stream, "Jobs");
    row(stream, "records", "%s: %s with nodes, %s running, %s pending, %s in arrays",
        COUNT(jobs->rows), COUNT(jobs->with_nodes), COUNT(jobs->running), COUNT(jobs->pending),
        COUNT(jobs->array_tasks));
    row(stream, "they name", "%s, %s, %s", SO_MANY(jobs->nodes, "node"),
        SO_MANY(jobs->partitions, "partition"), SO_MANY(jobs->users, "user"));
    row(stream, "eligible", "%s later than submitted, %s never or unknown",
        COUNT(jobs->eligible_after_submit), COUNT(jobs->eligible_unknown));
    row(stream, "waits", "%s s in all; the longest %s s (%s); %s of an hour or more",
        COUNT(jobs->total_wait), COUNT(jobs->longest_wait),
        figure_duration((double)jobs->longest_wait).text, COUNT(jobs->waits_of_an_hour));
    if (jobs->negative_waits)
        row(stream, "", "%s started before becoming eligible",
            SO_MANY(jobs->negative_waits, "job"));
    if (jobs->last_end)
        row(stream, "ends", "%s to %s", MOMENT(jobs->first_end), MOMENT(jobs->last_end));
}

static void print_policies(FILE *stream, const struct checkup *checkup)
{
    const struct records *records = checkup->records;
    const struct policy_inventory *policies = &checkup->policies;
    if (!records->coverage[TABLE_ASSOCS].available && !records->coverage[TABLE_QOS].available)
        return;
    heading(stream, "Limits");
    if (records->coverage[TABLE_ASSOCS].available)
        row(stream, "associations", "%s of users, %s with limits; they name %s and %s",
            COUNT(policies->user_assocs), COUNT(policies->assocs_with_limits),
            SO_MANY(policies->accounts, "account"), SO_MANY(policies->users, "user"));
    if (!records->coverage[TABLE_QOS].available)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    ARRAY_FOREACH (const struct qos_record, qos, records->qos)
        if (!qos->policy.deleted)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "; they are ",
                                   records_text(records, qos->name));
    row(stream, "qos", "%s with limits%s", COUNT(policies->qos_with_limits), names->str);
}

static void print_nodes(FILE *stream, const char *label, struct node_inventory nodes)
{
    if (nodes.cpus)
        row(stream, label, "%s, %s, %s, %s MiB", SO_MANY(nodes.nodes, "node"),
            SO_MANY(nodes.cpus, "CPU"), SO_MANY(nodes.gpus, "GPU"), COUNT(nodes.memory));
    else
        row(stream, label, "%s%s", SO_MANY(nodes.nodes, "node"),
            nodes.nodes ? " of unknown size" : "");
}

static void print_cluster(FILE *stream, const struct checkup *checkup)
{
    const struct cluster *cluster = checkup->cluster;
    const struct scheduler_settings *scheduler = &cluster->scheduler;
    heading(stream, "Cluster");
    if (checkup->descriptions > 1)
        row(stream, "descriptions", "%d; this is the newest, from %s", checkup->descriptions,
            MOMENT(cluster->since));
    print_nodes(stream, "in all", inventory_of_cluster(cluster));
    row(stream, "partitions", "%d", cluster->partition_count);
    for (int p = 0; p < cluster->partition_count; p++) {
        g_autofree char *label = g_strconcat("  ", cluster->partitions[p].name, NULL);
        print_nodes(stream, label, inventory_of_partition(cluster, &cluster->partitions[p]));
    }
    for (int t = 0; t < cluster->topology_count; t++) {
        const struct topology *topology = &cluster->topologies[t];
        row(stream, "topology", "%s: %s in %d %s%s", topology->name,
            SO_MANY(inventory_of_topology(cluster, topology), "node"), topology->unit_count,
            topology->kind == TOPOLOGY_TREE ? "leaf switch" : "block",
            topology->unit_count == 1         ? ""
            : topology->kind == TOPOLOGY_TREE ? "es"
                                              : "s");
    }
    if (cluster->gaps & CLUSTER_GAP_SETTINGS)
        return;
    if (scheduler->backfill)
        row(stream, "backfill", "bf_interval=%d, bf_window=%d, bf_max_job_test=%d",
            scheduler->bf_interval, scheduler->bf_window / MINUTE, scheduler->bf_max_job_test);
    else
        row(stream, "backfill", "off");
    row(stream, "limits", "%s", cluster->enforce_limits ? "enforced" : "not enforced");
}

static void print_shortfalls(FILE *stream, const struct checkup *checkup)
{
    if (checkup->shortfalls->len)
        heading(stream, "Missing");
    ARRAY_FOREACH (const struct shortfall, shortfall, checkup->shortfalls) {
        g_autoptr(GString) out = g_string_new(NULL);
        terminal_wrap(out, "", 2, shortfall->what);
        terminal_wrap(out, "    cost", 12, shortfall->cost);
        terminal_wrap(out, "    remedy", 12, shortfall->remedy);
        fputs(out->str, stream);
    }
    if (checkup->notes->len)
        heading(stream, "Notes");
    for (guint i = 0; i < checkup->notes->len; i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        terminal_wrap(out, "  -", 4, checkup->notes->pdata[i]);
        fputs(out->str, stream);
    }
}

static void print_score(FILE *stream, const char *label, const struct audit_score *score)
{
    int64_t passed = score->starts - score->failures;
    row(stream, label, "%s of %s pass (%s)%s", COUNT(passed), SO_MANY(score->starts, "start"),
        figure_percent(fraction_of((double)passed, (double)score->starts)).text,
        score->poor ? ": poor, so verdicts are inferred and advice is withheld" : "");
}

static void print_fault(FILE *stream, const struct checkup *checkup, enum audit_fault fault)
{
    int64_t count = checkup->audit->by_fault[fault], shown = 0;
    row(stream, "failed", "%s, where %s", SO_MANY(count, "start"), audit_fault_reason(fault));
    ARRAY_FOREACH (const struct failed_start, start, checkup->failed_starts) {
        if (start->fault != fault || shown == EXAMPLES)
            continue;
        shown++;
        row(stream, "", "%s job %s in %s%s%s%s%s%s%s", MOMENT(start->time), start->job,
            start->partition, *start->node ? " on " : "", start->node, *start->limit ? ": " : "",
            start->limit, *start->owner ? " of " : "", start->owner);
    }
    if (shown && shown < count)
        row(stream, "", "and %s more", COUNT(count - shown));
}

static void print_self_audit(FILE *stream, const struct checkup *checkup)
{
    const struct self_audit *audit = checkup->audit;
    heading(stream, "Self-audit");
    if (!audit) {
        row(stream, "not run", "it needs jobs that started in the window, and nodes or limits");
        return;
    }
    if (!checkup->fit_tested)
        row(stream, "tested", "only limits, since the nodes are not described");
    print_score(stream, "in all", &audit->total);
    ARRAY_FOREACH (const struct partition_score, partition, checkup->partition_scores) {
        g_autofree char *label = g_strconcat("  ", partition->name, NULL);
        print_score(stream, label, &partition->score);
    }
    for (int fault = FAULT_NONE + 1; fault < FAULTS; fault++)
        if (audit->by_fault[fault])
            print_fault(stream, checkup, fault);
    if (audit->runaways)
        row(stream, "runaways",
            "%s with no end on record, taken to end at the time limit: see sacctmgr show "
            "runawayjobs",
            SO_MANY(audit->runaways, "job"));
}

static void print_cycles(FILE *stream, const char *label, const struct cycle_times *times)
{
    row(stream, label, "%s; mean %s ms; the slowest that a report caught took %s ms",
        SO_MANY(times->cycles, "cycle"), figure_rounded(1000 * times->mean).text,
        figure_rounded(1000 * times->longest).text);
}

static void print_scheduler(FILE *stream, const struct checkup *checkup)
{
    const struct scheduler_health *health = &checkup->health;
    const struct scheduler_report *last = checkup->last_report;
    heading(stream, "Scheduler");
    row(stream, "reports", "%s read, %s used; %s of the counters",
        COUNT(checkup->records->scheduler_reports->len), COUNT(health->reports),
        SO_MANY(health->resets, "reset"));
    if (health->period.start)
        row(stream, "period", "%s to %s", MOMENT(health->period.start), MOMENT(health->period.end));
    row(stream, "last report",
        "jobs: %s submitted, %s started, %s pending, %s backfilled since Slurm started; "
        "backfill: %s, last depth %s",
        COUNT(last->jobs_submitted), COUNT(last->jobs_started), COUNT(last->jobs_pending),
        COUNT(last->jobs_backfilled), SO_MANY(last->backfill_cycles, "cycle"),
        COUNT(last->backfill_last_depth));
    print_cycles(stream, "main", &health->main);
    print_cycles(stream, "backfill", &health->backfill);
    if (health->sampled_passes)
        row(stream, "depth",
            "on average %s of a queue of %s; %d of %d sampled passes stopped short",
            figure_rounded(health->mean_depth).text, figure_rounded(health->mean_queue).text,
            health->short_passes, health->sampled_passes);
    for (int reason = 0; reason < BACKFILL_EXITS; reason++)
        if (health->exits[reason])
            row(stream, "passes", "%s %s", COUNT(health->exits[reason]),
                backfill_exit_name(reason));
    row(stream, "finding", "%s", health->finding);
}

void checkup_print_text(FILE *stream, const struct checkup *checkup)
{
    print_sources(stream, checkup);
    print_tables(stream, checkup->records);
    if (checkup->jobs.rows)
        print_jobs(stream, &checkup->jobs);
    print_policies(stream, checkup);
    if (checkup->cluster)
        print_cluster(stream, checkup);
    print_shortfalls(stream, checkup);
    if (checkup->jobs.rows)
        print_self_audit(stream, checkup);
    if (checkup->last_report)
        print_scheduler(stream, checkup);
}
