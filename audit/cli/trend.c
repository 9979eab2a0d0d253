#include "audit/cli/command.h"
#include "audit/cli/destination.h"
#include "audit/cli/moment.h"
#include "audit/cli/progress.h"
#include "reports/folder_pattern.h"
#include "reports/store.h"
#include "reports/trend/csv.h"
#include "reports/trend/folders.h"
#include "reports/trend/page.h"
#include "reports/trend/text.h"

#include <time.h>

static const struct option_spec options[] = {
    {"store", 0, OPTION_TEXT, "CONNINFO", "Read PostgreSQL, in place of report folders"},
    {"by", 0, OPTION_TEXT, "PERIOD", "One of day, week, month or quarter (default: week)"},
    {"clusters", 'M', OPTION_LOWER_NAMES, "LIST", "Only these clusters (default: all)"},
    {"starttime", 'S', OPTION_TEXT, "TIME", "Begin with the period that holds this time"},
    {"endtime", 'E', OPTION_TEXT, "TIME", "Leave out the periods that begin at or after this"},
    {"out", 0, OPTION_PATH, "DIR", "Also write trend.html and CSV files to this folder"},
    {"csv", 0, OPTION_FLAG, NULL, "Print trend.csv in place of the text"},
    {0},
};

/* In swhy.conf, the window and `out` are meant for reports. */
static const char *typed(const struct settings *settings, const char *name)
{
    return settings_layer(settings, name) == LAYER_COMMAND_LINE ? settings_text(settings, name)
                                                                : NULL;
}

static bool read_time(const struct settings *settings, const char *name, int64_t *moment,
                      GError **error)
{
    return !typed(settings, name) || moment_parse(typed(settings, name), time(NULL), moment) ||
           settings_refuse(settings, name, error, "is not a time such as " MOMENT_FORMS);
}

static struct trend *create_trend(const struct settings *settings, GError **error)
{
    const char *by = settings_text(settings, "by");
    const char *const *clusters = settings_list(settings, "clusters");
    enum calendar_unit unit = UNIT_WEEK;
    struct period range = {0, NEVER};
    bool ok = (!by || calendar_unit_parse(by, &unit) ||
               settings_refuse(settings, "by", error, "is not day, week, month or quarter")) &&
              read_time(settings, "starttime", &range.start, error) &&
              read_time(settings, "endtime", &range.end, error) &&
              (range.start < range.end ||
               settings_refuse(settings, "endtime", error, "is not after the start"));
    bool all = !clusters || g_strv_contains(clusters, "all");
    return ok ? trend_create(unit, range, all ? NULL : clusters) : NULL;
}

static bool read_folders(const struct invocation *invocation, struct trend *trend, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) left_out = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *path = invocation->arguments; *path; path++)
        if (!trend_folders_find(*path, folders, error))
            return false;
    if (!trend_folders_read(folders, settings_threads(invocation->settings), trend, left_out,
                            error))
        return false;
    for (guint i = 0; i < left_out->len; i++)
        progress_message("%s", (char *)left_out->pdata[i]);
    return true;
}

static bool read_trend(const struct invocation *invocation, struct trend *trend, GError **error)
{
    const char *store = settings_text(invocation->settings, "store");
    if (invocation->arguments[0] ? typed(invocation->settings, "store") != NULL : !store)
        return set_usage_error(error, "name either report folders or --store CONNINFO");
    progress_begin("read", 0);
    if (!(invocation->arguments[0] ? read_folders(invocation, trend, error)
                                   : store_read(store, trend, error)))
        return false;
    progress_end(trend->reports->len);
    return true;
}

static bool check_clusters(struct invocation *invocation, const struct trend *trend, GError **error)
{
    if (!trend->clusters->len)
        return set_error(error, "there is no report of a whole cluster%s%s",
                         trend->only ? " that -M names" : "",
                         trend->range.start || trend->range.end != NEVER ? " in that time" : "");
    for (char **name = trend->only; name && *name; name++) {
        bool found = false;
        for (guint i = 0; i < trend->clusters->len; i++)
            found |= g_str_equal(((struct trend_cluster *)trend->clusters->pdata[i])->name, *name);
        if (!found) {
            progress_message("there is no report of cluster %s", *name);
            invocation->status = STATUS_PARTLY_DONE;
        }
    }
    return true;
}

static bool write_files(const struct settings *settings, const struct trend *trend, GError **error)
{
    struct output_access access;
    if (!destination_access(settings, &access, error))
        return false;
    g_autofree char *path = folder_pattern_expand(typed(settings, "out"), "all", time(NULL));
    struct output_folder *folder = output_folder_open(path, "trend", access, error);
    if (!folder)
        return false;
    g_autoptr(GString) page = trend_page_create(trend);
    g_autofree char *page_path =
        g_build_filename(output_folder_staging(folder), "trend.html", NULL);
    bool ok = trend_csv_write(trend, output_folder_staging(folder), error) &&
              output_file_write(page_path, page, access, error) &&
              output_folder_commit(folder, error);
    output_folder_close(folder);
    return ok;
}

static bool run_trend(struct invocation *invocation, GError **error)
{
    const struct settings *settings = invocation->settings;
    struct trend *trend = create_trend(settings, error);
    bool ok = trend && read_trend(invocation, trend, error) &&
              check_clusters(invocation, trend, error) &&
              (!typed(settings, "out") || write_files(settings, trend, error));
    if (ok)
        (settings_flag(settings, "csv") ? trend_csv_print : trend_text_print)(stdout, trend);
    trend_destroy(trend);
    return ok;
}

const struct command trend_command = {
    .name = "trend",
    .arguments = "[DIR...]",
    .summary = "Put periods side by side, from earlier report folders or from PostgreSQL",
    .example = "swhy trend /var/lib/swhy/reports --by month --out trend\n"
               "swhy trend --store service=swhy --by quarter",
    .options = options,
    .groups = OPTIONS_PERMISSIONS,
    .run = run_trend,
};
