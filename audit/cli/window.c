#include "audit/cli/window.h"

#include "audit/cli/moment.h"

enum { DEFAULT_DAYS = 7, LONGEST_LULL = 2 * HOUR };

static bool read_time(const struct settings *settings, const char *name, int64_t now, int64_t *time,
                      GError **error)
{
    const char *text = settings_text(settings, name);
    return !text || moment_parse(text, now, time) ||
           settings_refuse(settings, name, error, "is not a time such as " MOMENT_FORMS);
}

static bool read_last(struct window_request *request, const struct settings *settings, int64_t now,
                      GError **error)
{
    struct period period;
    if (!moment_last_period(settings_text(settings, "last"), now, &period))
        return settings_refuse(settings, "last", error, "is not day, week, month or quarter");
    *request = (struct window_request){period.start, period.end, false};
    return true;
}

bool window_request_read(struct window_request *request, const struct settings *settings,
                         int64_t now, GError **error)
{
    enum settings_layer last = settings_layer(settings, "last");
    enum settings_layer ends =
        MAX(settings_layer(settings, "starttime"), settings_layer(settings, "endtime"));
    *request = (struct window_request){NONE, NONE, false};
    if (last > ends)
        return read_last(request, settings, now, error);
    if (last == ends && last != LAYER_UNSET)
        return settings_refuse(settings, "last", error, "cannot be combined with -S or -E");
    if (!read_time(settings, "starttime", now, &request->start, error) ||
        !read_time(settings, "endtime", now, &request->end, error))
        return false;

    char start[MOMENT_TEXT], end[MOMENT_TEXT];
    request->end_is_firm = request->end != NONE;
    if (request->end_is_firm && request->end <= request->start)
        return set_usage_error(error, "the end (-E %s) is %s the start (-S %s)",
                               moment_text(request->end, end),
                               request->end < request->start ? "before" : "not after",
                               moment_text(request->start, start));
    if (request->start >= now)
        return set_usage_error(error, "the start (-S %s) is not in the past",
                               moment_text(request->start, start));
    return true;
}

bool extent_stops_before(const struct extent *extent, int64_t end)
{
    return extent->period.end && extent->period.end + LONGEST_LULL < end;
}

static int64_t choose_end(const struct window_request *request, const struct extent *extent,
                          int64_t now)
{
    if (request->end_is_firm)
        return MIN(request->end, now);
    int64_t end = request->end == NONE ? now : request->end;
    if (extent->kind != EXTENT_DATABASE)
        return extent->period.end ? MIN(end, extent->period.end) : end;
    /* A database that was begun today has no whole day yet. */
    if (request->start == NONE && extent->period.start < moment_midnight(now, 0))
        end = moment_midnight(now, 0);
    return extent_stops_before(extent, end) ? extent->period.end : end;
}

static int64_t choose_start(const struct window_request *request, const struct extent *extent,
                            int64_t end)
{
    if (request->start != NONE)
        return request->start;
    if (extent->kind != EXTENT_DATABASE && extent->period.end)
        return extent->period.start;
    /* Days before the first record would count as idle capacity. */
    int64_t start = MAX(0, moment_midnight(end - 1, 1 - DEFAULT_DAYS));
    return extent->period.start < end ? MAX(start, extent->period.start) : start;
}

bool window_choose(const struct window_request *request, const struct extent *extent, int64_t now,
                   struct period *window, GError **error)
{
    window->end = choose_end(request, extent, now);
    window->start = choose_start(request, extent, window->end);
    if (extent->kind == EXTENT_BUNDLE) {
        window->start = MAX(window->start, extent->period.start);
        window->end = MIN(window->end, extent->period.end);
    }
    if (window->start < window->end)
        return true;
    char first[MOMENT_TEXT], last[MOMENT_TEXT];
    return set_error(error, "the window lies outside the records, which cover %s to %s",
                     moment_text(extent->period.start, first),
                     moment_text(extent->period.end, last));
}
