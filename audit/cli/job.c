#include "audit/cli/command.h"
#include "audit/cli/destination.h"
#include "audit/cli/inquiry.h"
#include "audit/cli/progress.h"
#include "audit/cli/replaying.h"
#include "reports/answer/job_html.h"
#include "reports/answer/job_json.h"
#include "reports/answer/job_story.h"

static const struct option_spec options[] = {
    {"user-copy", 0, OPTION_FLAG, NULL, "Leave out what is meant for the administrator"},
    {"json", 0, OPTION_FLAG, NULL, "Print the facts as JSON"},
    {"html", 0, OPTION_PATH, "FILE", "Also write a page, with a chart of the nodes over time"},
    PLAN_DEPTH_OPTION,
    {0},
};

static void print_answers(const struct settings *settings, const GPtrArray *answers)
{
    struct passage passage;
    json_t *list = settings_flag(settings, "json") ? json_array() : NULL;
    passage_init(&passage);
    for (guint i = 0; i < answers->len; i++) {
        const struct post_mortem *answer = g_ptr_array_index(answers, i);
        struct voice voice = {&passage, answer->history, replaying_audience(settings), 0};
        if (list)
            json_array_append_new(list, job_json(&voice, answer));
        else
            job_story_tell(&voice, answer);
    }
    if (list)
        json_print(json_pack("{si so so}", "format", ANSWER_FORMAT, "cluster",
                             json_of_text(settings_cluster(settings)), "jobs", list),
                   stdout);
    else
        passage_print(&passage, stdout);
    passage_clear(&passage);
}

static bool write_page(const struct settings *settings, const GPtrArray *answers, GError **error)
{
    const char *path = settings_text(settings, "html");
    struct output_access access;
    if (!path)
        return true;
    g_autoptr(GString) page = job_html(answers, replaying_audience(settings));
    return destination_access(settings, &access, error) &&
           output_file_write(path, page, access, error);
}

/* The last fault is the command's error. */
static bool report_faults(const GPtrArray *faults, GError **error)
{
    for (guint i = 0; i + 1 < faults->len; i++)
        progress_message("%s", (const char *)faults->pdata[i]);
    return !faults->len || set_error(error, "%s", (const char *)faults->pdata[faults->len - 1]);
}

static bool run_job(struct invocation *invocation, GError **error)
{
    struct inquiry inquiry;
    inquiry_init(&inquiry);
    bool ok = inquiry_run(&inquiry, invocation->settings, invocation->arguments, error);
    if (ok && inquiry.answers->len) {
        print_answers(invocation->settings, inquiry.answers);
        ok = write_page(invocation->settings, inquiry.answers, error);
    }
    ok = ok && report_faults(inquiry.faults, error);
    inquiry_clear(&inquiry);
    return ok;
}

const struct command job_command = {
    .name = "job",
    .arguments = "ID...",
    .summary = "Explain why a job waited, and what would have helped",
    .example = "swhy job 481207 --user-copy",
    .options = options,
    .groups = OPTIONS_SOURCES | OPTIONS_WINDOW | OPTIONS_FILTERS | OPTIONS_PERMISSIONS,
    .run = run_job,
};
