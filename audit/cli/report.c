#include "audit/cli/command.h"
#include "audit/cli/destination.h"
#include "audit/cli/progress.h"
#include "audit/cli/source.h"
#include "reports/audit_csv.h"
#include "reports/digest.h"

enum { DEFAULT_MIN_INTERVAL = 30 * MINUTE };

static const struct option_spec options[] = {
    {"min-interval", 0, OPTION_TEXT, "DURATION",
     "list findings that lasted this long (default 30m)"},
    {"all-intervals", 0, OPTION_FLAG, NULL, "list every stretch of every wait"},
    {"nodes", 0, OPTION_FLAG, NULL, "also write nodes.csv, each node's allocation over time"},
    {"plan-depth", 0, OPTION_TEXT, "JOBS",
     "jobs planned per partition (default 32; 0 for no bound)"},
    {0},
};

static bool read_options(const struct settings *settings, struct tally_options *options_read,
                         GError **error)
{
    int64_t depth = DEFAULT_PLAN_DEPTH;
    *options_read =
        (struct tally_options){.min_interval = DEFAULT_MIN_INTERVAL,
                               .all_intervals = settings_flag(settings, "all-intervals"),
                               .threads = settings_threads(settings),
                               .advance = progress_advance};
    bool ok = settings_duration(settings, "min-interval", &options_read->min_interval, error) &&
              settings_integer(settings, "plan-depth", 0, INT32_MAX, &depth, error);
    options_read->replay.plan_depth = (int)depth;
    return ok;
}

static bool write_report(const struct source *source, const struct tally *tally,
                         struct output_folder *folder, GError **error)
{
    const char *staging = output_folder_staging(folder);
    progress_begin("write", 0);
    if (!audit_csv_write(tally, staging, error) ||
        (settings_flag(source->settings, "nodes") &&
         !audit_csv_write_nodes(tally, staging, error)) ||
        !output_folder_commit(folder, error))
        return false;
    progress_end(tally->history->members->len + tally->stretches->len);
    digest_print(stdout, tally, output_folder_path(folder));
    return true;
}

static bool audit(const struct source *source, struct tally_options *tally_options,
                  struct output_folder *folder, GError **error)
{
    progress_begin("infer", 0);
    struct history *history = history_create(source->records, source->clusters, source->window);
    progress_end(source->records->jobs->len);

    progress_begin("replay", (uint64_t)(source->window.end - source->window.start));
    tally_options->filter = source->filter;
    struct tally *tally = tally_create(history, tally_options);
    progress_end(history->cohorts->len);

    bool ok = write_report(source, tally, folder, error);
    tally_destroy(tally);
    history_destroy(history);
    return ok;
}

static bool run_report(struct invocation *invocation, GError **error)
{
    struct source *source = source_create(invocation->settings);
    struct output_folder *folder = NULL;
    struct tally_options tally_options;
    if (source_open(source, error) && read_options(invocation->settings, &tally_options, error) &&
        source_choose_window(source, error))
        folder = destination_open(invocation->settings, "report", source->window.start, error);
    bool ok = folder && source_load(source, error) && audit(source, &tally_options, folder, error);
    output_folder_close(folder);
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
