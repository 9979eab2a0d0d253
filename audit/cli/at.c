#include "audit/cli/command.h"
#include "audit/cli/moment.h"
#include "audit/cli/progress.h"
#include "audit/cli/replaying.h"
#include "reports/answer/at_json.h"
#include "reports/answer/at_story.h"

static const struct option_spec options[] = {
    {"full", 0, OPTION_FLAG, NULL, "List every job, running ones too, and every node by name"},
    {"json", 0, OPTION_FLAG, NULL, "Print the facts as JSON"},
    PLAN_DEPTH_OPTION,
    {0},
};

/* A date and a time of day may come as two words. The present second is not over yet. */
static bool read_time(const char *const *words, int64_t now, int64_t *time, GError **error)
{
    g_autofree char *text = g_strjoinv(" ", (char **)words);
    if (!*words)
        return set_usage_error(error, "name a time: swhy at TIME, such as " MOMENT_FORMS);
    if (!moment_parse(text, now, time))
        return set_usage_error(error, "'%s' is not a time such as " MOMENT_FORMS, text);
    *time -= *time == now;
    return true;
}

/* A database goes on a while past its last job, as a report's window does. */
static bool is_covered(const struct source *source, struct period bounds, int64_t time)
{
    const struct extent *extent = &source->history.extent;
    bool grows = extent->kind == EXTENT_DATABASE;
    int64_t lead = bounds.start && extent->kind != EXTENT_BUNDLE ? REPLAY_MARGIN : 0;
    return extent->period.end && time < source->now && time >= extent->period.start - lead &&
           (grows ? !extent_stops_before(extent, time) : time < extent->period.end);
}

static bool check_time(const struct source *source, struct period bounds, int64_t time,
                       GError **error)
{
    char text[MOMENT_TEXT];
    g_autofree char *coverage = replaying_coverage(source);
    if (!is_covered(source, bounds, time))
        return set_error(error, "%s is %s; %s", moment_text(time, text),
                         time < source->now ? "outside the records" : "in the future", coverage);
    return (time >= bounds.start && time < bounds.end) ||
           set_usage_error(error, "%s is outside the window that was given; %s",
                           moment_text(time, text), coverage);
}

static void print_overview(const struct source *source, const struct history *history, int64_t time,
                           struct replay_settings replay)
{
    struct overview overview;
    struct passage passage;
    struct voice voice = {&passage, history, replaying_audience(source->settings), time};
    progress_begin("replay", 0);
    overview_init(&overview, history, time, &source->filter, replay);
    progress_end(overview.queue->len);
    passage_init(&passage);
    if (settings_flag(source->settings, "json")) {
        json_print(at_json(&voice, &overview), stdout);
    } else {
        at_story_tell(&voice, &overview, settings_flag(source->settings, "full"));
        passage_print(&passage, stdout);
    }
    passage_clear(&passage);
    overview_clear(&overview);
}

static bool run_at(struct invocation *invocation, GError **error)
{
    struct source *source = source_create(invocation->settings);
    struct history *history = NULL;
    struct replay_settings replay = {0};
    struct period bounds = {0};
    int64_t time = 0;
    if (read_time(invocation->arguments, source->now, &time, error) && source_open(source, error) &&
        replaying_settings(source->settings, &replay, error) &&
        replaying_bounds(source, &bounds, error) && check_time(source, bounds, time, error))
        history = replaying_load(source, (struct period){time, time + 1}, bounds, error);
    bool ok = history != NULL;
    if (ok)
        print_overview(source, history, time, replay);
    history_destroy(history);
    source_destroy(source);
    return ok;
}

const struct command at_command = {
    .name = "at",
    .arguments = "TIME",
    .summary = "Show the nodes, limits and queue at one past moment, with reasons",
    .example = "swhy at 2027-03-02T15:00 -r gpu",
    .options = options,
    .groups = OPTIONS_SOURCES | OPTIONS_WINDOW | OPTIONS_FILTERS,
    .run = run_at,
};
