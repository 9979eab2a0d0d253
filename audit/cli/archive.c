#include "audit/cli/archive.h"

#include "audit/cli/destination.h"
#include "audit/cli/progress.h"
#include "audit/tally/journal_hours.h"
#include "audit/tally/shown.h"
#include "reports/folder_pattern.h"
#include "reports/journal_csv.h"
#include "reports/recap_json.h"
#include "reports/store.h"
#include "reports/trend/folders.h"

#include <inttypes.h>

/* A quarterly report that began this long before the first week still reaches into it. */
enum { RECENT_WEEKS = 13, LONGEST_REACH = 92 * DAY };

static bool is_partial_on_purpose(const struct settings *settings)
{
    struct filter filter = settings_filter(settings);
    return filter_is_set(&filter) || settings_flag(settings, "anonymize");
}

bool archive_check_options(const struct settings *settings, GError **error)
{
    return settings_layer(settings, "store") != LAYER_COMMAND_LINE ||
           !is_partial_on_purpose(settings) ||
           set_usage_error(error, "--store keeps the totals of the whole cluster, so it cannot be "
                                  "combined with -u, -A, -r, -q or --anonymize");
}

void archive_init(struct archive *archive, const struct review *review)
{
    archive->recap = review->recap;
    archive->journals[GRAIN_HOURS] = journal_hours(review);
    for (enum grain grain = GRAIN_HOURS; grain-- > 0;)
        archive->journals[grain] =
            journal_coarsen(archive->journals[grain + 1], review->recap->window, grain);
}

void archive_clear(struct archive *archive)
{
    for (enum grain grain = 0; grain < GRAINS; grain++)
        journal_destroy(archive->journals[grain]);
}

bool archive_may_replace(const struct archive *archive, const struct settings *settings,
                         const char *folder, GError **error)
{
    const struct recap *fresh = archive->recap;
    struct recap *held =
        settings_flag(settings, "overwrite") ? NULL : recap_json_read(folder, NULL);
    bool loses = held && g_str_equal(held->cluster, fresh->cluster) && !*fresh->scope &&
                 held->window.start == fresh->window.start &&
                 held->window.end == fresh->window.end && fresh->jobs * 2 < held->jobs;
    if (loses)
        set_error(error,
                  "%s has a report on %" PRIu64
                  " jobs in this window, but the source now has %" PRIu64
                  ": were they purged? --overwrite replaces it all the same",
                  folder, held->jobs, fresh->jobs);
    recap_destroy(held);
    return !loses;
}

bool archive_write(const struct archive *archive, const char *folder, GError **error)
{
    for (enum grain grain = 0; grain < GRAINS; grain++)
        if (!journal_csv_write(archive->journals[grain], folder, grain, error))
            return false;
    return true;
}

static bool holds_report(const char *folder)
{
    struct recap *recap = recap_json_read(folder, NULL);
    recap_destroy(recap);
    return recap != NULL;
}

/* Tries the name for each day, since earlier reports may have had other lengths. The report's own
 * folder is about to be replaced. */
static void find_earlier(const struct settings *settings, struct period window, int64_t since,
                         const char *own, GPtrArray *folders)
{
    g_autofree char *pattern = destination_pattern(settings);
    g_autofree char *tried = g_strdup(own);
    int64_t time_of_day = window.start - calendar_period(UNIT_DAY, window.start).start;
    for (int64_t time = window.start; time > MAX(DAY, since - LONGEST_REACH);) {
        time = calendar_period(UNIT_DAY, time - 1).start;
        g_autofree char *folder =
            folder_pattern_expand(pattern, settings_cluster(settings), time + time_of_day);
        if (!g_str_equal(folder, tried) && !g_str_equal(folder, own) && holds_report(folder))
            g_ptr_array_add(folders, g_strdup(folder));
        g_free(tried);
        tried = g_steal_pointer(&folder);
    }
}

struct trend *archive_recent_weeks(const struct archive *archive, const struct settings *settings,
                                   const struct output_folder *folder)
{
    struct period window = archive->recap->window, weeks = window;
    if (trend_objection(archive->recap))
        return NULL;
    weeks.start = window.end;
    for (int week = 0; week < RECENT_WEEKS; week++)
        weeks.start = calendar_period(UNIT_WEEK, weeks.start - 1).start;
    weeks.start = CLAMP(weeks.start, 0, window.start);

    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) left_out = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_ptr_array_add(folders, g_strdup(output_folder_staging(folder)));
    find_earlier(settings, window, weeks.start, output_folder_path(folder), folders);
    struct trend *trend =
        trend_create(UNIT_WEEK, weeks, (const char *[]){archive->recap->cluster, NULL});
    if (trend_folders_read(folders, settings_threads(settings), trend, left_out, &error))
        return trend;
    progress_message("no trend of earlier weeks: %s", error->message);
    trend_destroy(trend);
    return NULL;
}

bool archive_store(const struct archive *archive, const struct settings *settings)
{
    const char *conninfo = settings_text(settings, "store");
    g_autoptr(GError) error = NULL;
    if (!conninfo)
        return true;
    if (is_partial_on_purpose(settings)) {
        progress_message("the report is not stored: %s", trend_objection(archive->recap));
        return true;
    }
    progress_begin("store", 0);
    bool ok = store_write(conninfo, archive->recap, archive->journals,
                          settings_flag(settings, "overwrite"), &error);
    progress_end(archive->journals[GRAIN_HOURS]->postings->len);
    if (!ok)
        progress_message("the report was written, but not stored: %s", error->message);
    return ok;
}
