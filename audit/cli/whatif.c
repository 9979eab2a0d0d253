#include "audit/cli/command.h"
#include "audit/cli/destination.h"
#include "audit/cli/progress.h"
#include "audit/cli/replaying.h"
#include "audit/cli/source.h"
#include "audit/input/slurm_conf.h"
#include "audit/model/figure.h"
#include "audit/simulate/change.h"
#include "reports/bundle_writer.h"
#include "reports/terminal.h"
#include "reports/whatif/writers.h"

enum { MOST_RUNS = 999, LARGEST_FACTOR = 1000000 };

static const struct option_spec options[] = {
    {"with-conf", 0, OPTION_PATH, "FILE", "Use this edited copy of slurm.conf"},
    {"add-nodes", 0, OPTION_TEXTS, "N", "Add so many nodes; repeat with --like for other kinds"},
    {"like", 0, OPTION_TEXTS, "NODE", "The node that the added ones resemble"},
    {"with-limit", 0, OPTION_TEXTS, "SETTING",
     "Such as 'account=genomics GrpTRES=mem=4T'; also user= and qos="},
    {"with-time-limits", 0, OPTION_TEXT, "FACTOR",
     "Each job asks for this multiple of the time that it used"},
    {"runs", 0, OPTION_TEXT, "N", "Keep the median of so many runs (default: up to 41, by size)"},
    PLAN_DEPTH_OPTION,
    {"schedule", 0, OPTION_PATH, "DIR", "Save the changed schedule as a bundle, for --input"},
    {0},
};

/* One run of the command. */
struct question {
    struct settings *settings;
    struct source *source;
    struct schedule_options schedule_options;
    double factor;  /* 0 to keep the time limits */
    GArray *counts; /* int: for each --like, the nodes to add */
    struct output_folder *folder, *schedule_folder;

    struct history *recorded;
    struct workload *workload, *changed_workload;
    GPtrArray *clusters; /* struct cluster *: each made from the one before */
    GPtrArray *changes;  /* char *: for people */
};

static bool read_node_counts(struct question *question, GError **error)
{
    const char *const *counts = settings_list(question->settings, "add-nodes");
    const char *const *models = settings_list(question->settings, "like");
    if ((counts ? g_strv_length((char **)counts) : 0) !=
        (models ? g_strv_length((char **)models) : 0))
        return set_usage_error(
            error, "each --add-nodes needs one --like, as in --add-nodes 10 --like gpu01");
    for (; counts && *counts; counts++) {
        guint64 number = 0;
        if (!g_ascii_string_to_unsigned(*counts, 10, 1, MOST_ADDED_NODES, &number, NULL))
            return set_usage_error(error, "--add-nodes '%s': expected a whole number from 1 to %d",
                                   *counts, MOST_ADDED_NODES);
        int count = (int)number;
        g_array_append_val(question->counts, count);
    }
    return true;
}

static bool read_options(struct question *question, GError **error)
{
    const struct settings *settings = question->settings;
    const char *factor = settings_text(settings, "with-time-limits");
    char *end = NULL;
    int64_t runs = 0;
    struct replay_settings replay = {0};
    question->factor = factor ? g_ascii_strtod(factor, &end) : 0;
    if (factor && (*end || !(question->factor >= 1 && question->factor <= LARGEST_FACTOR)))
        return settings_refuse(settings, "with-time-limits", error,
                               "expected a number from 1 to %d, such as 1.5", LARGEST_FACTOR);
    if (settings_flag(settings, "anonymize") &&
        (settings_text(settings, "with-conf") || settings_list(settings, "with-limit")))
        return set_usage_error(
            error,
            "--with-conf and --with-limit use real names, so they cannot go with --anonymize");
    bool ok = settings_integer(settings, "runs", 1, MOST_RUNS, &runs, error) &&
              replaying_settings(settings, &replay, error) && read_node_counts(question, error);
    question->schedule_options = (struct schedule_options){(int)runs, replay.plan_depth};
    return ok;
}

static bool open_folders(struct question *question, GError **error)
{
    const char *schedule = settings_text(question->settings, "schedule");
    struct output_access access;
    if (settings_text(question->settings, "out") &&
        !(question->folder = destination_open(question->settings, "whatif",
                                              question->source->window.start, error)))
        return false;
    if (schedule && settings_several_clusters(question->settings))
        return settings_refuse(question->settings, "schedule", error, "name one cluster with -M");
    return !schedule ||
           (destination_access(question->settings, &access, error) &&
            (question->schedule_folder = output_folder_open(schedule, "bundle", access, error)));
}

/* Where the description changed within the window, the last stands for all of it. */
static const struct site *unchanged_site(const struct question *question)
{
    return history_site_at(question->recorded, question->recorded->window.end - 1);
}

static const struct cluster *changed_cluster(const struct question *question)
{
    const GPtrArray *clusters = question->clusters;
    return clusters->len ? clusters->pdata[clusters->len - 1] : unchanged_site(question)->cluster;
}

static bool read_conf(struct question *question, GError **error)
{
    const struct records *records = question->source->records;
    const char *path = settings_text(question->settings, "with-conf");
    if (!path)
        return true;
    struct cluster *cluster = slurm_conf_read(path, records_text(records, records->release), error);
    if (!cluster)
        return false;
    g_ptr_array_add(question->clusters, cluster);
    g_ptr_array_add(question->changes, g_strdup_printf("the configuration in %s", path));
    for (const char *const *note = cluster->notes; note && *note; note++)
        progress_message("note: %s", *note);
    return (cluster->node_count && cluster->partition_count &&
            !(cluster->gaps & (CLUSTER_GAP_NODE_SIZES | CLUSTER_GAP_PARTITIONS))) ||
           settings_refuse(
               question->settings, "with-conf", error,
               "it must describe every node and partition; edit a copy of the whole slurm.conf");
}

/* Says which option's value is at fault. */
static bool refuse(GError **error, const char *option, const char *value, GError *fault)
{
    set_usage_error(error, "--%s '%s': %s", option, value, fault->message);
    g_error_free(fault);
    return false;
}

static bool add_nodes(struct question *question, GError **error)
{
    const char *const *model = settings_list(question->settings, "like");
    ARRAY_FOREACH (const int, count, question->counts) {
        GError *fault = NULL;
        struct cluster *grown = change_add_nodes(changed_cluster(question), *model, *count, &fault);
        if (!grown)
            return refuse(error, "like", *model, fault);
        g_ptr_array_add(question->clusters, grown);
        g_ptr_array_add(
            question->changes,
            g_strdup_printf("%s like %s", figure_of((uint64_t)*count, "more node").text, *model++));
    }
    return true;
}

static bool make_changes(struct question *question, GError **error)
{
    struct workload *workload = question->changed_workload = workload_copy(question->workload);
    if (!read_conf(question, error) || !add_nodes(question, error))
        return false;
    if (question->clusters->len)
        change_cluster(workload, unchanged_site(question)->cluster, changed_cluster(question));
    for (const char *const *limit = settings_list(question->settings, "with-limit");
         limit && *limit; limit++) {
        GError *fault = NULL;
        if (!change_limits(workload, *limit, &fault))
            return refuse(error, "with-limit", *limit, fault);
        g_ptr_array_add(question->changes, g_strdup(*limit));
        if (!changed_cluster(question)->enforce_limits)
            progress_message(
                "note: AccountingStorageEnforce lacks limits, so no limit in '%s' applies", *limit);
    }
    if (question->factor > 0) {
        change_time_limits(workload, changed_cluster(question), question->factor);
        g_ptr_array_add(question->changes,
                        g_strdup_printf("time limits of %g times the run time", question->factor));
    }
    return true;
}

static bool prepare(struct question *question, GError **error)
{
    const struct source *source = question->source;
    progress_begin("infer", 0);
    question->recorded = history_create(source->records, source->clusters, source->window);
    question->workload = workload_create(question->recorded);
    progress_end(source->records->jobs->len);
    if (source->records->gaps & GAP_OTHER_JOBS)
        return set_error(error,
                         "the records lack other users' jobs, so they cannot be scheduled again");
    if (!unchanged_site(question)->described)
        return set_error(
            error,
            "the cluster's nodes and partitions are not known; give --slurm-conf or --scontrol");
    return make_changes(question, error);
}

static bool write_folder(const struct comparison *comparison, struct output_folder *folder,
                         GError **error)
{
    g_autoptr(GString) page = whatif_page(comparison);
    g_autofree char *path = g_build_filename(output_folder_staging(folder), "whatif.html", NULL);
    return whatif_csv_write(comparison, output_folder_staging(folder), error) &&
           g_file_set_contents(path, page->str, (gssize)page->len, error) &&
           output_folder_commit(folder, error);
}

static bool write_schedule(const struct schedule *schedule, struct output_folder *folder,
                           GError **error)
{
    return bundle_write(output_folder_staging(folder), schedule->records, schedule->clusters,
                        error) &&
           output_folder_commit(folder, error);
}

static bool answer(struct question *question, GError **error)
{
    struct proposal baseline = {question->workload, unchanged_site(question)->cluster};
    struct proposal changed = {question->changed_workload, changed_cluster(question)};
    /* Added nodes must not change how deep the two schedules are planned. */
    question->schedule_options.plan_depth =
        plan_depth_at(unchanged_site(question), question->schedule_options.plan_depth);
    progress_begin("simulate", 0);
    struct comparison *comparison =
        comparison_create(question->recorded, baseline, question->changes->len ? &changed : NULL,
                          question->schedule_options, settings_threads(question->settings));
    progress_end(question->workload->errands->len);
    for (guint i = 0; i < question->changes->len; i++)
        g_ptr_array_add(comparison->changes, g_strdup(question->changes->pdata[i]));

    bool ok = (!question->folder || write_folder(comparison, question->folder, error)) &&
              (!question->schedule_folder ||
               write_schedule(comparison->changed->schedule, question->schedule_folder, error));
    if (ok) {
        g_autoptr(GString) text = whatif_text(comparison);
        fputs(text->str, stdout);
        if (question->folder)
            terminal_print_line(stdout, "Files        %s", output_folder_path(question->folder));
    }
    comparison_destroy(comparison);
    return ok;
}

static void free_cluster(void *cluster)
{
    cluster_destroy(cluster);
}

static bool run_whatif(struct invocation *invocation, GError **error)
{
    g_autoptr(GArray) counts = ARRAY_NEW(int);
    g_autoptr(GPtrArray) clusters = g_ptr_array_new_with_free_func(free_cluster);
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(g_free);
    struct question question = {.settings = invocation->settings,
                                .source = source_create(invocation->settings),
                                .counts = counts,
                                .clusters = clusters,
                                .changes = changes};
    bool ok = source_open(question.source, error) && read_options(&question, error) &&
              source_choose_window(question.source, error) && open_folders(&question, error) &&
              source_load(question.source, error) && prepare(&question, error) &&
              answer(&question, error);
    workload_destroy(question.changed_workload);
    workload_destroy(question.workload);
    history_destroy(question.recorded);
    output_folder_close(question.schedule_folder);
    output_folder_close(question.folder);
    source_destroy(question.source);
    return ok;
}

const struct command whatif_command = {
    .name = "whatif",
    .summary = "Schedule the same jobs again, with other hardware, limits or settings",
    .example = "swhy whatif --defaults-file ~/.my.cnf --last week --add-nodes 10 --like gpu01",
    .options = options,
    .groups = OPTIONS_SOURCES | OPTIONS_WINDOW | OPTIONS_OUTPUT | OPTIONS_PERMISSIONS,
    .run = run_whatif,
};
