#include "audit/cli/report_options.h"

#include "audit/cli/aliases.h"
#include "audit/cli/destination.h"
#include "audit/cli/progress.h"
#include "audit/cli/replaying.h"
#include "audit/input/anonymize.h"
#include "audit/tally/intention.h"
#include "audit/tally/review.h"
#include "reports/folder_pattern.h"
#include "reports/recap_json.h"

enum { DEFAULT_MIN_INTERVAL = 30 * MINUTE };

static bool read_tally(const struct settings *settings, struct tally_options *tally, GError **error)
{
    *tally = (struct tally_options){.min_interval = DEFAULT_MIN_INTERVAL,
                                    .all_intervals = settings_flag(settings, "all-intervals"),
                                    .threads = settings_threads(settings),
                                    .advance = progress_advance};
    return settings_duration(settings, "min-interval", &tally->min_interval, error) &&
           replaying_settings(settings, &tally->replay, error);
}

static bool read_lists(const struct settings *settings, struct report_options *options,
                       GError **error)
{
    for (const char *const *text = settings_list(settings, "alert"); text && *text; text++)
        if (!alerts_add(&options->alerts, *text))
            return set_usage_error(error, "alert '%s' is not one of " ALERT_FORMS, *text);
    for (const char *const *text = settings_list(settings, "intended"); text && *text; text++)
        if (!intentions_add(options->intentions, *text))
            return set_usage_error(error, "intended '%s' is not " INTENTION_FORMS, *text);
    return true;
}

/* Only a folder that --compare names outright has to hold a report: a first run has none. */
static bool read_previous(const struct source *source, struct report_options *options,
                          GError **error)
{
    const char *named = settings_text(source->settings, "compare");
    const char *cluster = settings_cluster(source->settings);
    g_autofree char *pattern = named ? g_strdup(named) : destination_pattern(source->settings);
    if (!pattern)
        return true;
    options->compared = folder_pattern_previous(pattern, cluster, source->window);
    options->must_compare = named && !options->compared;
    if (options->must_compare)
        options->compared = folder_pattern_expand(pattern, cluster, source->window.start);
    if (!options->compared)
        return true;
    g_autofree char *file = g_build_filename(options->compared, RECAP_FILE, NULL);
    if (options->must_compare || g_file_test(file, G_FILE_TEST_EXISTS))
        options->previous =
            recap_json_read(options->compared, options->must_compare ? error : &options->fault);
    return options->previous || !options->must_compare;
}

bool report_options_read(struct report_options *options, const struct source *source,
                         GError **error)
{
    *options = (struct report_options){.intentions = intentions_create()};
    return read_tally(source->settings, &options->tally, error) &&
           read_lists(source->settings, options, error) && read_previous(source, options, error);
}

/* Says nothing of the other report's filter, which may name other people. */
static bool is_comparable(const struct report_options *options, const struct source *source,
                          GError **error)
{
    const struct recap *previous = options->previous;
    g_autofree char *scope = review_scope(&source->filter);
    g_autofree char *cluster =
        g_utf8_make_valid(records_text(source->records, source->records->cluster_name), -1);
    const char *difference = !g_str_equal(previous->cluster, cluster) ? "is of another cluster"
                             : !g_str_equal(previous->scope, scope) ? "was made with other filters"
                             : previous->anonymized != source->records->anonymized
                                 ? "differs in --anonymize"
                                 : NULL;
    return !difference || set_error(error, "the report in %s %s", options->compared, difference);
}

static void use_aliases(GArray *intentions, const struct source *source)
{
    ARRAY_FOREACH (struct intention, intention, intentions) {
        bool is_user = g_str_equal(intention->kind, "user");
        g_autofree char *real = intention->name;
        intention->name = is_user || g_str_equal(intention->kind, "account")
                              ? g_strdup(aliases_of_owner(source, real, is_user))
                              : aliases_of_label(source, real);
    }
}

bool report_options_finish(struct report_options *options, const struct source *source,
                           GError **error)
{
    options->tally.filter = source->filter;
    use_aliases(options->intentions, source);
    if (source->filter.users || source->filter.accounts)
        records_hide_reservation_users(source->records, source->filter.users);
    if (options->previous &&
        !is_comparable(options, source, options->must_compare ? error : &options->fault)) {
        g_clear_pointer(&options->previous, recap_destroy);
        if (options->must_compare)
            return false;
    }
    if (options->fault)
        progress_message("no comparison with the previous period: %s", options->fault->message);
    return true;
}

void report_options_clear(struct report_options *options)
{
    if (options->intentions)
        g_array_unref(options->intentions);
    recap_destroy(options->previous);
    g_free(options->compared);
    g_clear_error(&options->fault);
}
