#include "audit/cli/archive.h"
#include "audit/cli/command.h"
#include "audit/cli/destination.h"
#include "audit/cli/progress.h"
#include "audit/cli/replaying.h"
#include "audit/cli/report_options.h"
#include "reports/audit_csv.h"
#include "reports/digest.h"
#include "reports/folder_pattern.h"
#include "reports/page/page.h"
#include "reports/prometheus.h"
#include "reports/recap_json.h"
#include "reports/review_csv.h"

#include <malloc.h>
#include <string.h>

static const struct option_spec options[] = {
    {"compare", 0, OPTION_PATH, "DIR", "An earlier report (default: the previous period's folder)"},
    {"alert", 0, OPTION_LOWER_NAMES, "LIST",
     "Exit 3 on idle=10, impossible, unexplained, audit, stale or all"},
    {"intended", 0, OPTION_TEXTS, "WHAT",
     "No action for 'qos=long', 'account=bio GrpTRES', 'partition=p'"},
    {"capacity-review", 0, OPTION_FLAG, NULL,
     "Lead the page with shortage and service, and name no user"},
    {"label", 0, OPTION_TEXT, "TEXT", "A remark under the page's heading"},
    {"url", 0, OPTION_TEXT, "PATTERN", "Where a web server shows --out, for the digest's link"},
    {"prometheus", 0, OPTION_PATH, "FILE", "Also write the figures for the node exporter"},
    {"store", 0, OPTION_TEXT, "CONNINFO", "Also write the results to PostgreSQL"},
    {"overwrite", 0, OPTION_FLAG, NULL, "Replace earlier results that had far more jobs"},
    {"min-interval", 0, OPTION_TEXT, "DURATION",
     "List findings that lasted this long (default 30m)"},
    {"all-intervals", 0, OPTION_FLAG, NULL, "List every stretch of every wait"},
    {"nodes", 0, OPTION_FLAG, NULL, "Also write nodes.csv, each node's allocation over time"},
    PLAN_DEPTH_OPTION,
    {0},
};

struct report {
    struct invocation *invocation;
    struct source *source;
    struct report_options options;
    struct output_folder *folder;
};

/* Frees `content`. */
static bool write_text(const char *path, GString *content, struct output_access access,
                       GError **error)
{
    bool ok = output_file_write(path, content, access, error);
    g_string_free(content, TRUE);
    return ok;
}

static bool stage(const char *folder, const char *name, GString *content, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return write_text(path, content, (struct output_access){0600, OUTPUT_OWN_GROUP}, error);
}

static bool write_page(const struct report *report, const struct review *review,
                       const struct archive *archive, GError **error)
{
    const struct settings *settings = report->source->settings;
    struct trend *weeks = archive_recent_weeks(archive, settings, report->folder);
    struct page_content content = {
        .review = review, .label = settings_text(settings, "label"), .weeks = weeks};
    bool ok = stage(output_folder_staging(report->folder), PAGE_FILE, page_format(&content), error);
    trend_destroy(weeks);
    return ok;
}

/* The tally's own files, the largest by far, are written while the review is worked out. */
struct tally_writing {
    const struct report *report;
    const struct tally *tally;
    GError *error;
};

static gpointer write_tally(gpointer data)
{
    struct tally_writing *writing = data;
    const char *staging = output_folder_staging(writing->report->folder);
    if (audit_csv_write(writing->tally, staging, &writing->error) &&
        settings_flag(writing->report->source->settings, "nodes"))
        audit_csv_write_nodes(writing->tally, staging, &writing->error);
    return NULL;
}

static bool write_folder(const struct report *report, const struct review *review,
                         const struct archive *archive, GError **error)
{
    const char *staging = output_folder_staging(report->folder);
    return archive_may_replace(archive, report->source->settings,
                               output_folder_path(report->folder), error) &&
           review_csv_write(review, staging, error) && archive_write(archive, staging, error) &&
           stage(staging, RECAP_FILE, recap_json_format(review->recap), error) &&
           write_page(report, review, archive, error) &&
           output_folder_commit(report->folder, error);
}

/* Each of several clusters gets its own file. */
static char *metrics_path(const struct settings *settings, const char *pattern, int64_t start)
{
    g_autoptr(GString) own = g_string_new(pattern);
    if (settings_several_clusters(settings) && !strstr(pattern, FOLDER_PATTERN_CLUSTER) &&
        settings_layer(settings, "prometheus") != LAYER_CLUSTER)
        g_string_insert(
            own, (gssize)(own->len - (g_str_has_suffix(pattern, ".prom") ? strlen(".prom") : 0)),
            "-" FOLDER_PATTERN_CLUSTER);
    return folder_pattern_expand(own->str, settings_cluster(settings), start);
}

static void write_metrics(const struct report *report, const struct recap *recap, guint alerts)
{
    const struct settings *settings = report->source->settings;
    const char *pattern = settings_text(settings, "prometheus");
    if (!pattern)
        return;
    g_autofree char *path = metrics_path(settings, pattern, recap->window.start);
    g_autoptr(GError) error = NULL;
    struct output_access access;
    if (destination_access(settings, &access, &error) &&
        write_text(path, prometheus_format(recap, alerts), access, &error))
        return;
    progress_message("%s", error->message);
    report->invocation->status = STATUS_PARTLY_DONE;
}

static char *page_address(const struct report *report)
{
    const struct settings *settings = report->source->settings;
    const char *url = settings_text(settings, "url");
    g_autofree char *folder =
        url ? folder_pattern_expand(url, settings_cluster(settings), report->source->window.start)
            : g_strdup(output_folder_path(report->folder));
    return g_build_filename(folder, PAGE_FILE, NULL);
}

static void announce(const struct report *report, const struct review *review)
{
    g_autoptr(GPtrArray) alerts = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *address = page_address(report);
    for (enum alert alert = 0; alert < ALERTS; alert++) {
        char *crossed = alerts_test(&report->options.alerts, alert, review->recap);
        if (crossed)
            g_ptr_array_add(alerts, crossed);
    }
    if (alerts->len)
        report->invocation->status = STATUS_ALERT;
    write_metrics(report, review->recap, alerts->len);
    digest_print(stdout, review, alerts, address);
}

static bool publish(const struct report *report, const struct tally *tally, GError **error)
{
    const struct settings *settings = report->source->settings;
    struct tally_writing writing = {report, tally, NULL};
    GThread *writer =
        tally->options.threads > 1 ? g_thread_new("tally", write_tally, &writing) : NULL;
    progress_begin("review", 0);
    struct review *review = review_create(
        tally, &(struct review_options){.intentions = report->options.intentions,
                                        .previous = report->options.previous,
                                        .for_managers = settings_flag(settings, "capacity-review"),
                                        .anonymized = report->source->records->anonymized,
                                        .stale = report->source->stops_early});
    struct archive archive;
    archive_init(&archive, review);
    progress_end(tally->shares->len);

    progress_begin("write", 0);
    if (writer)
        g_thread_join(writer);
    else
        write_tally(&writing);
    bool ok = !writing.error && write_folder(report, review, &archive, error);
    if (writing.error)
        g_propagate_error(error, writing.error);
    progress_end(tally->history->members->len + tally->stretches->len);
    if (ok)
        announce(report, review);
    if (ok && !archive_store(&archive, settings))
        report->invocation->status = STATUS_PARTLY_DONE;
    archive_clear(&archive);
    review_destroy(review);
    return ok;
}

/* A phase leaves many small blocks free, which the next, on other threads, would not use. */
static void end_phase(uint64_t rows)
{
    malloc_trim(0);
    progress_end(rows);
}

static bool audit(const struct report *report, GError **error)
{
    const struct source *source = report->source;
    progress_begin("infer", 0);
    struct history *history = history_create(source->records, source->clusters, source->window);
    end_phase(source->records->jobs->len);

    progress_begin("replay", (uint64_t)period_seconds(source->window));
    struct tally *tally = tally_create(history, &report->options.tally);
    end_phase(history->cohorts->len);

    bool ok = publish(report, tally, error);
    tally_destroy(tally);
    history_destroy(history);
    return ok;
}

static bool run_report(struct invocation *invocation, GError **error)
{
    struct source *source = source_create(invocation->settings);
    struct report report = {.invocation = invocation, .source = source};
    if (source_open(source, error) && source_choose_window(source, error) &&
        archive_check_options(source->settings, error) &&
        report_options_read(&report.options, source, error))
        report.folder = destination_open(source->settings, "report", source->window.start, error);
    bool ok = report.folder && source_load(source, error) &&
              report_options_finish(&report.options, source, error) && audit(&report, error);
    output_folder_close(report.folder);
    report_options_clear(&report.options);
    source_destroy(source);
    return ok;
}

const struct command report_command = {
    .name = "report",
    .summary = "Audit a window: why jobs waited, and where the capacity went",
    .example = "swhy report --defaults-file ~/.my.cnf --last week --out reports/%G-W%V",
    .options = options,
    .groups =
        OPTIONS_SOURCES | OPTIONS_WINDOW | OPTIONS_FILTERS | OPTIONS_OUTPUT | OPTIONS_PERMISSIONS,
    .run = run_report,
};
