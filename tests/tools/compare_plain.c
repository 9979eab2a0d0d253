/* Compares the replay's verdicts with the plain replay's, at random seconds of any source.
 *
 *     compare_plain [--seconds N] [--seed N] [--plan-depth N] <swhy's options for a source>
 */
#include "audit/cli/command_line.h"
#include "audit/cli/source.h"
#include "tests/support/plain.h"

#include <inttypes.h>
#include <stdio.h>

static const struct option_spec options[] = {
    {"seconds", 0, OPTION_TEXT, "N", "how many to compare (default 100)"},
    {"seed", 0, OPTION_TEXT, "N", "chooses them (default 1)"},
    {"plan-depth", 0, OPTION_TEXT, "JOBS", "as for swhy report"},
    {0},
};

static const struct command command = {
    .name = "compare_plain", .options = options, .groups = OPTIONS_SOURCES | OPTIONS_WINDOW};

struct sample {
    int64_t seconds, seed, plan_depth;
};

static bool compare(const struct history *history, const struct sample *sample, GError **error)
{
    struct replay_settings settings = {(int)sample->plan_depth};
    g_autoptr(GRand) random = g_rand_new_with_seed((uint32_t)sample->seed);
    g_autoptr(GArray) times = ARRAY_NEW(struct timed);
    int64_t length = history->window.end - history->window.start;
    for (int64_t i = 0; i < sample->seconds; i++)
        timed_add(times, history->window.start + g_rand_int(random) % length, 0);
    timed_sort(times);

    struct sweep sweep = {0};
    uint64_t verdicts = 0;
    int differing = 0;
    plain_move_sweep(&sweep, history, history->window.start, settings);
    ARRAY_FOREACH (const struct timed, second, times) {
        g_autoptr(GString) report = g_string_new(NULL);
        struct plain *plain =
            plain_create(history, (struct period){second->time, second->time + 1}, settings);
        plain_move_sweep(&sweep, history, second->time, settings);
        verdicts += plain_compare(plain, &sweep, report);
        differing += report->len > 0;
        fputs(report->str, stdout);
        plain_destroy(plain);
    }
    sweep_clear(&sweep);
    printf("%" PRIu64 " verdicts compared at %u seconds\n", verdicts, times->len);
    return !differing || set_error(error, "%d seconds differ", differing);
}

static bool run(char *const *words, struct settings *settings, struct source *source,
                GError **error)
{
    struct sample sample = {100, 1, DEFAULT_PLAN_DEPTH};
    g_auto(GStrv) arguments = command_line_parse(&command, words, settings, error);
    const char *const *clusters = settings_list(settings, "clusters");
    settings_select_cluster(settings, clusters ? clusters[0] : NULL);
    if (!arguments ||
        !settings_integer(settings, "seconds", 1, INT32_MAX, &sample.seconds, error) ||
        !settings_integer(settings, "seed", 0, UINT32_MAX, &sample.seed, error) ||
        !settings_integer(settings, "plan-depth", 0, INT32_MAX, &sample.plan_depth, error) ||
        !source_open(source, error) || !source_choose_window(source, error) ||
        !source_load(source, error))
        return false;
    struct history *history = history_create(source->records, source->clusters, source->window);
    bool equal = compare(history, &sample, error);
    history_destroy(history);
    return equal;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct settings *settings = settings_create();
    struct source *source = source_create(settings);
    if (!run(argv + 1, settings, source, &error))
        fprintf(stderr, "compare_plain: %s\n", error->message);
    source_destroy(source);
    settings_destroy(settings);
    return error != NULL;
}
