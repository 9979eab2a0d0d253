#include "audit/cli/replaying.h"

#include "audit/cli/moment.h"
#include "audit/cli/progress.h"

bool replaying_settings(const struct settings *settings, struct replay_settings *replay,
                        GError **error)
{
    int64_t depth = DEFAULT_PLAN_DEPTH;
    bool ok = settings_integer(settings, "plan-depth", 0, INT32_MAX, &depth, error);
    *replay = (struct replay_settings){.plan_depth = (int)depth};
    return ok;
}

bool replaying_bounds(const struct source *source, struct period *bounds, GError **error)
{
    const struct settings *settings = source->settings;
    struct window_request request;
    bool last = settings_layer(settings, "last") == LAYER_COMMAND_LINE;
    if (!window_request_read(&request, settings, source->now, error))
        return false;
    *bounds = (struct period){
        last || settings_layer(settings, "starttime") == LAYER_COMMAND_LINE ? request.start : 0,
        last || settings_layer(settings, "endtime") == LAYER_COMMAND_LINE ? request.end : NEVER};
    return true;
}

struct history *replaying_load(struct source *source, struct period period, struct period bounds,
                               GError **error)
{
    const struct period *held = &source->history.extent.period;
    struct period window = {MAX(period.start - REPLAY_MARGIN, bounds.start),
                            MIN(period.end + REPLAY_MARGIN, bounds.end)};
    if (!bounds.start)
        window.start = MAX(window.start, MIN(held->start, period.start));
    if (bounds.end == NEVER && window.end >= held->end && period.start < held->end)
        window.end = NEVER;
    if (!source_set_window(source, window, error) || !source_load(source, error))
        return NULL;
    progress_begin("infer", 0);
    struct history *history = history_create(source->records, source->clusters, source->window);
    progress_end(source->records->jobs->len);
    return history;
}

char *replaying_coverage(const struct source *source)
{
    const struct extent *extent = &source->history.extent;
    const char *name = extent->kind == EXTENT_DATABASE ? "the database"
                       : extent->kind == EXTENT_BUNDLE ? "the bundle"
                                                       : "the sacct output";
    char first[MOMENT_TEXT], last[MOMENT_TEXT];
    if (!extent->period.end)
        return g_strdup_printf("%s holds no jobs", name);
    return g_strdup_printf("%s covers %s to %s", name, moment_text(extent->period.start, first),
                           moment_text(extent->period.end, last));
}

enum audience replaying_audience(const struct settings *settings)
{
    struct filter filter = settings_filter(settings);
    return settings_flag(settings, "user-copy") ? AUDIENCE_USER
           : filter.users || filter.accounts    ? AUDIENCE_FILTERED
                                                : AUDIENCE_ADMINISTRATOR;
}
