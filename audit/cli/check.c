#include "audit/cli/command.h"
#include "audit/cli/progress.h"
#include "audit/cli/source.h"
#include "reports/checkup_writer.h"

static const struct option_spec options[] = {
    {"json", 0, OPTION_FLAG, NULL, "Print JSON in place of text"},
    {0},
};

static bool load(struct source *source, GError **error)
{
    if (!source_open(source, error))
        return false;
    /* With no database to follow, the window reaches to now, and so takes in today's snapshots. */
    if (source->history.kind == HISTORY_NONE)
        source->history.extent.kind = EXTENT_FILES;
    if (!source_choose_window(source, error) || !source_load(source, error))
        return false;
    return source->attempts->len ||
           set_usage_error(error, "say what to check: --defaults-file, --slurmdbd-conf, --input, "
                                  "--sacct, --sacctmgr, --slurm-conf, --scontrol or --sdiag");
}

static void print_checkup(const struct source *source)
{
    progress_begin("self-audit", 0);
    struct checkup *checkup = checkup_create(source->attempts, source->records, source->clusters);
    progress_end(source->records->jobs->len);
    if (settings_flag(source->settings, "json")) {
        checkup_print_json(stdout, checkup);
    } else {
        checkup_print_text(stdout, checkup);
        if (settings_several_clusters(source->settings))
            putchar('\n');
    }
    fflush(stdout);
    checkup_destroy(checkup);
}

static bool all_were_read(const GArray *attempts, GError **error)
{
    ARRAY_FOREACH (const struct attempt, attempt, attempts)
        if (attempt->failure)
            return set_error(error, "%s", attempt->failure);
    return true;
}

static bool run_check(struct invocation *invocation, GError **error)
{
    g_autoptr(GArray) attempts = attempts_create();
    struct source *source = source_create(invocation->settings);
    source->attempts = attempts;
    bool loaded = load(source, error);
    if (loaded)
        print_checkup(source);
    source_destroy(source);
    return loaded && all_were_read(attempts, error);
}

const struct command check_command = {
    .name = "check",
    .summary = "Test the sources: what can be read, what they lack, and how well they agree",
    .example = "swhy check --defaults-file ~/.my.cnf --slurm-conf /etc/slurm/slurm.conf",
    .options = options,
    .groups = OPTIONS_SOURCES | OPTIONS_WINDOW,
    .run = run_check,
};
