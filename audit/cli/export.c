#include "audit/cli/command.h"
#include "audit/cli/destination.h"
#include "audit/cli/moment.h"
#include "audit/cli/progress.h"
#include "audit/cli/source.h"
#include "audit/model/job_selection.h"
#include "reports/bundle_writer.h"
#include "reports/terminal.h"

static void print_summary(const struct source *source, const char *path)
{
    const struct records *records = source->records;
    uint32_t jobs = job_selection_count(records);
    char start[MOMENT_TEXT], end[MOMENT_TEXT];
    for (guint i = 0; i < records->notes->len; i++)
        progress_message("note: %s", (const char *)records->notes->pdata[i]);
    terminal_print_line(stdout, "%s, %s to %s: wrote %u job record%s to %s",
                        records_text(records, records->cluster_name),
                        moment_text(source->window.start, start),
                        moment_text(source->window.end, end), jobs, jobs == 1 ? "" : "s", path);
}

static bool write_bundle(const struct source *source, struct output_folder *folder, GError **error)
{
    progress_begin("write bundle", 0);
    if (!bundle_write(output_folder_staging(folder), source->records, source->clusters, error) ||
        !output_folder_commit(folder, error))
        return false;
    progress_end(source->records->jobs->len);
    print_summary(source, output_folder_path(folder));
    return true;
}

static bool run_export(struct invocation *invocation, GError **error)
{
    struct source *source = source_create(invocation->settings);
    struct output_folder *folder = NULL;
    if (source_open(source, error) && source_choose_window(source, error))
        folder = destination_open(invocation->settings, "bundle", source->window.start, error);
    bool ok = folder && source_load(source, error) && write_bundle(source, folder, error);
    output_folder_close(folder);
    source_destroy(source);
    return ok;
}

const struct command export_command = {
    .name = "export",
    .summary = "Save a window's input as a bundle of CSV files, to work on with no server",
    .example = "swhy export --defaults-file ~/.my.cnf --last week --anonymize --out bundle",
    .groups = OPTIONS_SOURCES | OPTIONS_WINDOW | OPTIONS_OUTPUT | OPTIONS_PERMISSIONS,
    .run = run_export,
};
