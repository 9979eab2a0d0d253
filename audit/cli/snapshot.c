#include "audit/cli/command.h"
#include "audit/cli/destination.h"
#include "audit/cli/progress.h"
#include "reports/snapshot_writer.h"

enum { DEFAULT_KEEP = 90 * DAY, DEFAULT_TIMEOUT = MINUTE };

static const struct option_spec options[] = {
    {"out", 0, OPTION_PATH, "DIR", "Folder to add the snapshot to"},
    {"snapshots", 0, OPTION_PATH, "DIR",
     "The same; in swhy.conf it also serves the other commands"},
    {"keep", 0, OPTION_TEXT, "DURATION", "Remove snapshots older than this (default: 90days)"},
    {"timeout", 0, OPTION_TEXT, "DURATION",
     "Give up on a command of Slurm's after this (default: 1m)"},
    {"clusters", 'M', OPTION_LOWER_NAMES, "NAME", "Another cluster than the local one"},
    {0},
};

/* In swhy.conf, `out` is more likely meant for reports. */
static const char *chosen_folder(const struct settings *settings)
{
    bool out = settings_layer(settings, "out") == LAYER_COMMAND_LINE ||
               !settings_text(settings, "snapshots");
    return settings_text(settings, out ? "out" : "snapshots");
}

static bool read_options(struct settings *settings, struct slurm_commands *slurm, int64_t *keep,
                         GError **error)
{
    const char *const *clusters = settings_list(settings, "clusters");
    if (settings_several_clusters(settings))
        return settings_refuse(settings, "clusters", error,
                               "must name one cluster: each has a folder of its own");
    slurm->cluster = clusters ? clusters[0] : NULL;
    settings_select_cluster(settings, slurm->cluster);
    if (!chosen_folder(settings))
        return set_usage_error(error, "say where the snapshots go: --out DIR");
    if (!settings_duration(settings, "keep", keep, error) ||
        !settings_duration(settings, "timeout", &slurm->timeout, error))
        return false;
    /* A bare number is seconds, and --keep 30 must not wipe the folder. */
    if (*keep < DAY)
        return settings_refuse(settings, "keep", error, "must be at least a day, such as 30days");
    return slurm->timeout > 0 ||
           settings_refuse(settings, "timeout", error, "must be at least a second");
}

static void report_gaps(const struct snapshot *snapshot, struct invocation *invocation)
{
    for (int part = 0; part < SNAPSHOT_PARTS; part++) {
        if (!snapshot->failures[part])
            continue;
        progress_message("the snapshot is incomplete: %s", snapshot->failures[part]->message);
        invocation->status = STATUS_PARTLY_DONE;
    }
    if (snapshot->hides_jobs)
        progress_message(
            "note: PrivateData hides other people's jobs from you, so the snapshot lacks them.");
}

static bool run_snapshot(struct invocation *invocation, GError **error)
{
    struct slurm_commands slurm = {.timeout = DEFAULT_TIMEOUT};
    struct output_access access;
    struct snapshot snapshot = {0};
    int64_t keep = DEFAULT_KEEP;
    bool ok = read_options(invocation->settings, &slurm, &keep, error) &&
              destination_access(invocation->settings, &access, error) &&
              snapshot_take(&snapshot, &slurm, error) &&
              snapshot_write(chosen_folder(invocation->settings), &snapshot, keep, access, error);
    if (ok)
        report_gaps(&snapshot, invocation);
    snapshot_clear(&snapshot);
    return ok;
}

const struct command snapshot_command = {
    .name = "snapshot",
    .summary = "Save what the database forgets: the state of nodes, queue and scheduler",
    .example = "swhy snapshot --out /var/lib/swhy/snapshots --keep 30days",
    .options = options,
    .groups = OPTIONS_PERMISSIONS,
    .run = run_snapshot,
};
