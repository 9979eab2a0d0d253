#include "audit/cli/source.h"

#include "audit/cli/aliases.h"
#include "audit/cli/moment.h"
#include "audit/cli/progress.h"
#include "audit/input/bundle.h"
#include "audit/input/scontrol.h"
#include "audit/input/sdiag.h"
#include "audit/input/slurm_conf.h"
#include "audit/input/snapshots.h"
#include "audit/model/slurm_text.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

struct source *source_create(struct settings *settings)
{
    struct source *source = g_new0(struct source, 1);
    source->settings = settings;
    source->now = time(NULL);
    source->clusters = g_ptr_array_new_with_free_func((GDestroyNotify)cluster_destroy);
    source->notes = g_ptr_array_new_with_free_func(g_free);
    source->allocations = g_ptr_array_new_with_free_func(g_free);
    return source;
}

void source_destroy(struct source *source)
{
    if (!source)
        return;
    history_source_close(&source->history);
    records_destroy(source->records);
    scontrol_destroy(source->scontrol);
    g_ptr_array_unref(source->clusters);
    g_ptr_array_unref(source->notes);
    g_ptr_array_unref(source->allocations);
    if (source->real_assocs)
        g_array_unref(source->real_assocs);
    g_clear_pointer(&source->owners, g_hash_table_unref);
    g_free(source);
}

#define NOTE(source, ...) g_ptr_array_add((source)->notes, g_strdup_printf(__VA_ARGS__))

/* Whether to go on after an input was read, or (`ok` false) could not be. */
static bool go_on(struct source *source, const char *kind, const char *name, bool ok,
                  GError **error)
{
    if (!source->attempts || (!ok && g_error_matches(*error, SWHY_ERROR, SWHY_ERROR_USAGE)))
        return ok;
    bool hidden = settings_flag(source->settings, "anonymize");
    attempts_add(source->attempts, kind, hidden ? NULL : name, ok ? NULL : (*error)->message);
    g_clear_error(error);
    return true;
}

/* As sacct does without -M, prefer the cluster of slurm.conf. */
static char *local_cluster(const struct settings *settings)
{
    if (settings_cluster(settings) || history_source_kind(settings) != HISTORY_DATABASE)
        return NULL;
    const char *path = settings_text(settings, "slurm-conf");
    if (!path)
        path = slurm_conf_default_path();
    struct cluster *cluster = path ? slurm_conf_read(path, NULL, NULL) : NULL;
    char *name = cluster ? g_strdup(cluster->name) : NULL;
    cluster_destroy(cluster);
    return name;
}

/* Connects, or reads the files. Fails if history_source_kind() is HISTORY_NONE. */
static bool open_files_or_database(struct source *source, GError **error)
{
    g_autofree char *local = local_cluster(source->settings);
    if (!history_source_open(&source->history, source->settings, local, error)) {
        history_source_close(&source->history);
        return false;
    }
    bool was_named = settings_cluster(source->settings) != NULL;
    settings_select_cluster(source->settings, source->history.cluster);
    if (was_named || history_source_layer(source->settings) != LAYER_CLUSTER)
        return true;
    /* The cluster that was found has a section, which names another source for it. */
    history_source_close(&source->history);
    return open_files_or_database(source, error);
}

static bool names_this_cluster(const struct source *source, const struct cluster *cluster)
{
    return g_strcmp0(cluster->name, settings_cluster(source->settings)) == 0;
}

static void check_cluster_name(struct source *source, const struct cluster *cluster)
{
    const char *name = settings_cluster(source->settings);
    if (!cluster->name || !*cluster->name || names_this_cluster(source, cluster))
        return;
    if (name)
        NOTE(source, "%s describes cluster %s, not %s; it was used as asked.", cluster->source,
             cluster->name, name);
    else
        settings_select_cluster(source->settings, cluster->name);
}

/* Nobody asked for this file, so its faults are notes, and with --scontrol not even that. */
static void try_default_slurm_conf(struct source *source)
{
    const char *path = slurm_conf_default_path();
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    g_autoptr(GError) fault = NULL;
    struct cluster *cluster = slurm_conf_read(path, NULL, &fault);
    bool stands_alone =
        !source->history.kind && !source->scontrol && !settings_cluster(source->settings);
    if (cluster && (stands_alone || names_this_cluster(source, cluster)))
        source->slurm_conf = path;
    else if (cluster && !source->scontrol)
        NOTE(source, "%s describes cluster %s, so it was not used; name one with --slurm-conf.",
             path, cluster->name ? cluster->name : "(unnamed)");
    else if (!source->scontrol)
        NOTE(source, "slurm.conf was not used: %s.", fault->message);
    cluster_destroy(cluster);
}

static bool use_descriptions(struct source *source, GPtrArray *clusters)
{
    if (!clusters)
        return false;
    if (clusters->len) {
        g_ptr_array_unref(source->clusters);
        source->clusters = clusters;
    } else {
        g_ptr_array_unref(clusters);
    }
    return true;
}

/* A bundle is whole: options from a lower layer than --input were meant for another source. */
static bool applies(const struct source *source, const char *option)
{
    enum settings_layer layer = settings_layer(source->settings, option);
    return layer != LAYER_UNSET && (source->history.kind != HISTORY_BUNDLE ||
                                    layer >= settings_layer(source->settings, "input"));
}

/* Puts what scontrol showed over the slurm.conf in use, if there is one. */
static bool describe(struct source *source, const char *release, GError **error)
{
    struct cluster *cluster =
        source->scontrol ? scontrol_cluster(source->scontrol, source->slurm_conf, release, error)
                         : slurm_conf_read(source->slurm_conf, release, error);
    if (!cluster)
        return false;
    /* Reservations alone do not displace a bundle's description. */
    if (!cluster->node_count && !source->slurm_conf && source->clusters->len) {
        cluster_destroy(cluster);
        return true;
    }
    g_ptr_array_set_size(source->clusters, 0);
    g_ptr_array_add(source->clusters, cluster);
    return true;
}

static bool read_scontrol(struct source *source, GError **error)
{
    bool any_read = false;
    source->scontrol = scontrol_create();
    for (const char *const *path = settings_list(source->settings, "scontrol"); path && *path;
         path++) {
        bool read = scontrol_read_file(source->scontrol, *path, error);
        any_read = any_read || read;
        if (!go_on(source, "scontrol", *path, read, error))
            return false;
    }
    if (!any_read)
        g_clear_pointer(&source->scontrol, scontrol_destroy);
    return true;
}

bool source_open_description(struct source *source, GError **error)
{
    const struct settings *settings = source->settings;
    const char *bundle = settings_text(settings, "input");
    if (applies(source, "scontrol") && !read_scontrol(source, error))
        return false;
    if (applies(source, "slurm-conf"))
        source->slurm_conf = settings_text(settings, "slurm-conf");
    else if (source->history.kind == HISTORY_BUNDLE &&
             !use_descriptions(source, bundle_read_clusters(bundle, error)))
        return go_on(source, "description", bundle, false, error);
    else if (!source->clusters->len && source->history.kind != HISTORY_COMMANDS)
        try_default_slurm_conf(source);
    if (!source->slurm_conf && !source->scontrol)
        return true;
    bool described = describe(source, NULL, error);
    if (described)
        check_cluster_name(source, source->clusters->pdata[0]);
    if (source->slurm_conf)
        return go_on(source, "slurm.conf", source->slurm_conf, described, error);
    return described || go_on(source, "scontrol", NULL, false, error);
}

static bool try_history(struct source *source, GError **error)
{
    if (source->attempts && history_source_kind(source->settings) == HISTORY_NONE)
        return true;
    return open_files_or_database(source, error) || go_on(source, "history", NULL, false, error);
}

bool source_open(struct source *source, GError **error)
{
    struct window_request request;
    return window_request_read(&request, source->settings, source->now, error) &&
           try_history(source, error) && source_open_description(source, error);
}

static void note_window(struct source *source, const struct window_request *request)
{
    const struct extent *extent = &source->history.extent;
    char first[MOMENT_TEXT], last[MOMENT_TEXT];
    moment_text(extent->period.start, first);
    moment_text(extent->period.end, last);
    int64_t usual_end = extent->kind != EXTENT_DATABASE ? 0
                        : request->start == NONE        ? moment_midnight(source->now, 0)
                                                        : source->now;
    int64_t asked_end = request->end == NONE ? usual_end : MIN(request->end, source->now);
    source->stops_early = extent_stops_before(extent, asked_end);

    if (extent->kind == EXTENT_BUNDLE) {
        if (asked_end > source->window.end ||
            (request->start != NONE && request->start < source->window.start))
            NOTE(source, "The bundle holds only %s to %s, so the window was cut to fit.", first,
                 last);
    } else if (source->stops_early && source->window.end < asked_end) {
        NOTE(source, "The records stop at %s, so the window ends there.", last);
    } else if (source->stops_early) {
        NOTE(source,
             "The records stop at %s, well before the window ends: jobs that waited or ran then "
             "seem to go on doing so.",
             last);
    }
}

bool source_choose_window(struct source *source, GError **error)
{
    struct window_request request;
    if (!window_request_read(&request, source->settings, source->now, error) ||
        !window_choose(&request, &source->history.extent, source->now, &source->window, error))
        return false;
    note_window(source, &request);
    return true;
}

bool source_set_window(struct source *source, struct period window, GError **error)
{
    bool firm = window.end < NEVER;
    struct window_request request = {window.start, firm ? window.end : NONE, firm};
    if (!window_choose(&request, &source->history.extent, source->now, &source->window, error))
        return false;
    note_window(source, &request);
    return true;
}

struct records *source_find_jobs(struct source *source, const uint32_t *ids, size_t count,
                                 GError **error)
{
    return history_source_find_jobs(&source->history, ids, count, error);
}

static char *history_name(const struct source *source, const struct records *records)
{
    const char *origin = records_text(records, records->source);
    if (source->history.kind != HISTORY_BUNDLE)
        return g_strdup(origin);
    return g_strdup_printf("bundle %s, from %s", settings_text(source->settings, "input"), origin);
}

static bool check_array_sizes(const struct records *records, GError **error)
{
    ARRAY_FOREACH (const struct job_record, job, records->jobs) {
        const char *list = job->array_tasks ? records_text(records, job->array_tasks) : "";
        uint64_t task = 0;
        while (*list && *list != '%')
            if (!digits_read(&list, &task))
                list++;
            else if (task > LARGEST_TASK)
                return set_error(
                    error, "%s: array %u has a task %" PRIu64 ", but Slurm allows none above %d",
                    records_text(records, records->source), job->array_job_id, task, LARGEST_TASK);
    }
    return true;
}

static bool load_history(struct source *source, GError **error)
{
    if (source->history.kind != HISTORY_NONE) {
        const struct records *read = source->records =
            history_source_read(&source->history, source->window, error);
        g_autofree char *name = read ? history_name(source, read) : NULL;
        if (!go_on(source, "history", name, read && check_array_sizes(read, error), error))
            return false;
    }
    if (!source->records) {
        source->records = records_create();
        source->records->window = source->window;
    }
    if (source->history.description && !source->clusters->len)
        g_ptr_array_add(source->clusters, g_steal_pointer(&source->history.description));
    struct records *records = source->records;
    if (!records->cluster_name)
        records->cluster_name = texts_add(records->texts, settings_cluster(source->settings));
    for (guint i = 0; i < source->notes->len; i++)
        if (!g_ptr_array_find_with_equal_func(records->notes, source->notes->pdata[i], g_str_equal,
                                              NULL))
            records_note(records, "%s", (const char *)source->notes->pdata[i]);
    return true;
}

/* slurm.conf's defaults depend on the release, which only the records tell. */
static bool reread_slurm_conf(struct source *source, GError **error)
{
    const struct records *records = source->records;
    return !source->slurm_conf || !source->clusters->len || !records->release ||
           !g_file_test(source->slurm_conf, G_FILE_TEST_IS_REGULAR) ||
           describe(source, records_text(records, records->release), error);
}

static bool load_observations(struct source *source, GError **error)
{
    const struct settings *settings = source->settings;
    if (source->scontrol && source->clusters->len)
        scontrol_complete_records(source->scontrol, source->records);
    if (applies(source, "sdiag"))
        for (const char *const *path = settings_list(settings, "sdiag"); *path; path++)
            if (!go_on(source, "sdiag", *path, sdiag_read(*path, source->records, error), error))
                return false;
    if (!applies(source, "snapshots"))
        return true;
    progress_begin("read snapshots", 0);
    const char *folder = settings_text(settings, "snapshots");
    GPtrArray *dated = snapshots_read(folder, source->records, error);
    progress_end(source->records->sightings->len);
    return go_on(source, "snapshots", folder, use_descriptions(source, dated), error);
}

bool source_load(struct source *source, GError **error)
{
    if (!load_history(source, error) || !reread_slurm_conf(source, error) ||
        !load_observations(source, error))
        return false;
    source->filter = settings_filter(source->settings);
    if (settings_flag(source->settings, "anonymize"))
        aliases_apply(source);
    return true;
}
