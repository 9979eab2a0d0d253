#include "audit/cli/history_source.h"

#include "audit/cli/progress.h"
#include "audit/input/bundle.h"
#include "audit/input/database.h"
#include "audit/input/live_cluster.h"
#include "audit/input/sacct.h"
#include "audit/input/sacct/span.h"
#include "audit/model/job_selection.h"

#include <string.h>

static const struct {
    const char *option;
    enum history_kind kind;
} history_options[] = {
    {"defaults-file", HISTORY_DATABASE},
    {"slurmdbd-conf", HISTORY_DATABASE},
    {"database", HISTORY_DATABASE},
    {"input", HISTORY_BUNDLE},
    {"sacct", HISTORY_SACCT},
    {"sacctmgr", HISTORY_SACCT},
    {"from-commands", HISTORY_COMMANDS},
};

/* --no-from-commands names no history. */
static enum settings_layer layer_of(const struct settings *settings, size_t index)
{
    const char *option = history_options[index].option;
    bool declined =
        history_options[index].kind == HISTORY_COMMANDS && !settings_flag(settings, option);
    return declined ? LAYER_UNSET : settings_layer(settings, option);
}

static size_t leading_option(const struct settings *settings)
{
    size_t leader = 0;
    for (size_t i = 1; i < G_N_ELEMENTS(history_options); i++)
        if (layer_of(settings, i) > layer_of(settings, leader))
            leader = i;
    return leader;
}

enum settings_layer history_source_layer(const struct settings *settings)
{
    return layer_of(settings, leading_option(settings));
}

enum history_kind history_source_kind(const struct settings *settings)
{
    return history_source_layer(settings) ? history_options[leading_option(settings)].kind
                                          : HISTORY_NONE;
}

static bool check_one_history(const struct settings *settings, GError **error)
{
    size_t leader = leading_option(settings);
    if (!history_source_layer(settings))
        return set_usage_error(error, "say where the jobs come from: --defaults-file FILE, "
                                      "--slurmdbd-conf FILE, --input DIR or --sacct FILE");
    for (size_t i = 0; i < G_N_ELEMENTS(history_options); i++)
        if (history_options[i].kind != history_options[leader].kind &&
            layer_of(settings, i) == history_source_layer(settings))
            return settings_refuse(settings, history_options[i].option, error,
                                   "cannot be combined with --%s: give one history",
                                   history_options[leader].option);
    return true;
}

static void count_jobs(size_t jobs, void *unused G_GNUC_UNUSED)
{
    progress_reach(jobs);
}

static struct database *connect_database(const struct settings *settings, GError **error)
{
    enum settings_layer own_file = settings_layer(settings, "defaults-file");
    enum settings_layer slurmdbd = settings_layer(settings, "slurmdbd-conf");
    int64_t timeout = 0;
    if (own_file && own_file == slurmdbd) {
        settings_refuse(settings, "slurmdbd-conf", error,
                        "cannot be combined with --defaults-file");
        return NULL;
    }
    if (!settings_duration(settings, "timeout", &timeout, error))
        return NULL;
    struct database_options options = {
        .defaults_file = own_file > slurmdbd ? settings_text(settings, "defaults-file") : NULL,
        .slurmdbd_conf = slurmdbd > own_file ? settings_text(settings, "slurmdbd-conf") : NULL,
        .name = settings_text(settings, "database"),
        .timeout = (unsigned)MIN(timeout, DAY),
        .progress = count_jobs,
    };
    return database_open(&options, error);
}

static void add_cluster(GPtrArray *clusters, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(clusters, name, g_str_equal, NULL))
        g_ptr_array_add(clusters, g_strdup(name));
}

static void add_all_clusters(GPtrArray *clusters, struct settings *settings, GError **error)
{
    const GPtrArray *sections = settings_sections(settings);
    for (guint i = 0; i < sections->len; i++) {
        settings_select_cluster(settings, sections->pdata[i]);
        if (history_source_layer(settings) == LAYER_CLUSTER)
            add_cluster(clusters, sections->pdata[i]);
    }
    settings_select_cluster(settings, NULL);
    /* Above the sections there may be only a login, or a name, that their databases share. */
    bool whole_database = settings_text(settings, "defaults-file") ||
                          settings_text(settings, "slurmdbd-conf") || !clusters->len;
    if (history_source_kind(settings) != HISTORY_DATABASE || !whole_database) {
        if (!clusters->len)
            g_ptr_array_add(clusters, NULL);
        return;
    }
    struct database *database = connect_database(settings, error);
    for (const char *const *name = database ? database_clusters(database) : NULL; name && *name;
         name++)
        add_cluster(clusters, *name);
    database_close(database);
}

GPtrArray *history_source_clusters(struct settings *settings, GError **error)
{
    GPtrArray *clusters = g_ptr_array_new_with_free_func(g_free);
    const char *const *names = settings_list(settings, "clusters");
    const GPtrArray *sections = settings_sections(settings);
    if (names && g_strv_contains(names, "all"))
        add_all_clusters(clusters, settings, error);
    else if (names)
        while (*names)
            add_cluster(clusters, *names++);
    else if (sections->len == 1 && history_source_kind(settings) == HISTORY_NONE)
        add_cluster(clusters, sections->pdata[0]);
    else if (sections->len > 1 && history_source_kind(settings) == HISTORY_NONE)
        set_usage_error(error, "swhy.conf has sections for several clusters: choose with -M NAME "
                               "or -M all");
    else
        g_ptr_array_add(clusters, NULL);
    return clusters;
}

static const char *default_cluster(const struct database *database, const char *local,
                                   GError **error)
{
    const char *const *known = database_clusters(database);
    if (!known[1])
        return known[0];
    if (local && g_strv_contains(known, local))
        return local;
    g_autofree char *list = g_strjoinv(", ", (char **)known);
    set_usage_error(
        error, "the database holds several clusters (%s): choose with -M NAME or -M all", list);
    return NULL;
}

static bool open_database(struct history_source *history, const struct settings *settings,
                          const char *local, GError **error)
{
    progress_begin("connect", 0);
    history->database = connect_database(settings, error);
    if (!history->database)
        return false;
    const char *cluster = settings_cluster(settings);
    history->cluster =
        g_strdup(cluster ? cluster : default_cluster(history->database, local, error));
    history->extent.kind = EXTENT_DATABASE;
    if (!history->cluster ||
        !database_span(history->database, history->cluster, &history->extent.period, error))
        return false;
    progress_end(0);
    return true;
}

static struct records *read_files(enum history_kind kind, const struct settings *settings,
                                  GError **error)
{
    if (kind == HISTORY_BUNDLE)
        return bundle_read_records(settings_text(settings, "input"), error);
    struct sacct_source source = {.sacct_files = settings_list(settings, "sacct"),
                                  .format = settings_text(settings, "sacct-format"),
                                  .sacctmgr_files = settings_list(settings, "sacctmgr"),
                                  .cluster = settings_cluster(settings)};
    return sacct_read(&source, error);
}

static bool open_files(struct history_source *history, const struct settings *settings,
                       GError **error)
{
    progress_begin("read files", 0);
    struct records *records = history->records = read_files(history->kind, settings, error);
    if (!records)
        return false;
    progress_end(records->jobs->len);
    const char *wanted = settings_cluster(settings);
    const char *held = records_text(records, records->cluster_name);
    if (wanted && *held && g_ascii_strcasecmp(wanted, held) != 0)
        return set_error(error, "unknown cluster %s: %s holds only %s", wanted,
                         settings_text(settings, history_options[leading_option(settings)].option),
                         held);
    history->cluster = g_strdup(*held ? held : wanted);
    history->extent.kind = history->kind == HISTORY_BUNDLE ? EXTENT_BUNDLE : EXTENT_FILES;
    history->extent.period = records->window;
    return true;
}

static bool open_commands(struct history_source *history, const struct settings *settings,
                          GError **error)
{
    history->commands.timeout = 10 * MINUTE;
    history->commands.cluster = settings_cluster(settings);
    history->extent.kind = EXTENT_DATABASE;
    if (!settings_duration(settings, "timeout", &history->commands.timeout, error))
        return false;
    history->cluster = live_cluster_identify(&history->commands, &history->extent.period, error);
    if (history->commands.cluster)
        history->commands.cluster = history->cluster;
    return history->cluster != NULL;
}

bool history_source_open(struct history_source *history, const struct settings *settings,
                         const char *local, GError **error)
{
    if (!check_one_history(settings, error))
        return false;
    history->kind = history_source_kind(settings);
    if (history->kind == HISTORY_COMMANDS)
        return open_commands(history, settings, error);
    return history->kind == HISTORY_DATABASE ? open_database(history, settings, local, error)
                                             : open_files(history, settings, error);
}

struct records *history_source_find_jobs(struct history_source *history, const uint32_t *ids,
                                         size_t count, GError **error)
{
    if (history->database)
        return database_find_jobs(history->database, history->cluster, ids, count, error);
    if (history->kind == HISTORY_COMMANDS)
        return live_cluster_find_jobs(&history->commands, ids, count, error);
    return job_selection_by_id(history->records, ids, count);
}

struct records *history_source_read(struct history_source *history, struct period window,
                                    GError **error)
{
    if (history->kind == HISTORY_COMMANDS) {
        progress_begin("run commands", 0);
        struct records *listed =
            live_cluster_read(&history->commands, window, &history->description, error);
        progress_end(listed ? listed->jobs->len : 0);
        return listed;
    }
    if (!history->database) {
        job_selection_narrow(history->records, window);
        if (history->kind == HISTORY_SACCT)
            sacct_span_check_window(history->records);
        return g_steal_pointer(&history->records);
    }
    progress_begin("read database", 0);
    struct records *records = database_read(history->database, history->cluster, window, error);
    g_clear_pointer(&history->database, database_close);
    progress_end(records ? records->jobs->len : 0);
    return records;
}

void history_source_close(struct history_source *history)
{
    database_close(history->database);
    records_destroy(history->records);
    cluster_destroy(history->description);
    g_free(history->cluster);
    *history = (struct history_source){0};
}
