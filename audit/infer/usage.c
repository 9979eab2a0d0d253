#include "audit/infer/usage.h"

#include <math.h>

struct point {
    int64_t time;
    double seconds, rate;
};

struct series {
    GArray *points; /* struct point; NULL for other gauges */
    double decay;   /* per second */
};

struct usage {
    struct series *of_gauge;
    uint32_t gauge_count;
    GArray *resets;       /* struct timed */
    int64_t rolled_until; /* jobs count from here on */
};

static bool is_reset(const char *period, GDateTime *midnight)
{
    bool first = g_date_time_get_day_of_month(midnight) == 1;
    int month = g_date_time_get_month(midnight);
    return g_str_equal(period, "DAILY") ||
           (g_str_equal(period, "WEEKLY") && g_date_time_get_day_of_week(midnight) == 7) ||
           (g_str_equal(period, "MONTHLY") && first) ||
           (g_str_equal(period, "QUARTERLY") && first && month % 3 == 1) ||
           (g_str_equal(period, "YEARLY") && first && month == 1);
}

static GArray *find_resets(const char *period, struct period window)
{
    GArray *resets = ARRAY_NEW(struct timed);
    if (g_str_equal(period, "NONE"))
        return resets;
    g_autoptr(GDateTime) from = g_date_time_new_from_unix_local(MAX(0, window.start - YEAR - DAY));
    GDateTime *day =
        g_date_time_new_local(g_date_time_get_year(from), g_date_time_get_month(from), 1, 0, 0, 0);
    while (day && g_date_time_to_unix(day) < window.end) {
        g_autoptr(GDateTime) midnight = day;
        if (is_reset(period, midnight))
            timed_add(resets, g_date_time_to_unix(midnight), 0);
        day = g_date_time_add_days(midnight, 1);
    }
    g_clear_pointer(&day, g_date_time_unref);
    return resets;
}

static double carry_forward(const struct usage *usage, const struct series *series,
                            struct point from, int64_t time)
{
    int64_t reset = usage_last_reset(usage, time);
    if (reset > from.time)
        from = (struct point){reset, 0, from.rate};
    double elapsed = (double)MAX(0, time - from.time);
    if (series->decay == 0)
        return from.seconds + from.rate * elapsed;
    double kept = exp(-series->decay * elapsed);
    return from.seconds * kept + from.rate * (1 - kept) / series->decay;
}

static void add_rollup(struct usage *usage, const struct history *history,
                       const struct usage_record *row)
{
    int owner = policies_find_owner(history->policies, row->owner_kind, row->owner_id);
    for (; owner != NONE; owner = history_owner(history, owner)->parent) {
        struct gauge key = {MEASURE_USAGE, owner, 0, row->tres_id};
        int gauge = keyed_find(&history->policies->gauges, &key, sizeof key);
        if (gauge == NONE || !usage->of_gauge[gauge].points)
            continue;
        struct series *series = &usage->of_gauge[gauge];
        struct point used = {row->period.start / 2 + row->period.end / 2, (double)row->tres_seconds,
                             0};
        ARRAY_DATA(series->points, struct point)->seconds +=
            carry_forward(usage, series, used, usage->rolled_until);
    }
}

struct usage *usage_create(const struct history *history)
{
    const struct priority_settings *settings =
        &history_site_at(history, history->window.start)->cluster->priority;
    struct usage *usage = g_new0(struct usage, 1);
    usage->gauge_count = keyed_count(&history->policies->gauges);
    usage->of_gauge = g_new0(struct series, usage->gauge_count);
    usage->resets = find_resets(settings->usage_reset_period, history->window);
    ARRAY_FOREACH (const struct usage_record, row, history->records->usage)
        usage->rolled_until = MAX(usage->rolled_until, row->period.end);

    for (uint32_t g = 0; g < usage->gauge_count; g++) {
        const struct gauge *gauge = history_gauge(history, (int)g);
        if (gauge->measure != MEASURE_USAGE)
            continue;
        unsigned flags = (unsigned)policy_number(history, gauge->owner, POLICY_QOS_FLAGS,
                                                 history->window.start, 0);
        struct point first = {usage->rolled_until, 0, 0};
        usage->of_gauge[g].points = g_array_append_val(ARRAY_NEW(struct point), first);
        if (settings->decay_half_life && !(flags & QOS_NO_DECAY))
            usage->of_gauge[g].decay = G_LN2 / settings->decay_half_life;
    }
    ARRAY_FOREACH (const struct usage_record, row, history->records->usage)
        add_rollup(usage, history, row);
    return usage;
}

void usage_destroy(struct usage *usage)
{
    if (!usage)
        return;
    for (uint32_t g = 0; g < usage->gauge_count; g++)
        if (usage->of_gauge[g].points)
            g_array_unref(usage->of_gauge[g].points);
    g_array_unref(usage->resets);
    g_free(usage->of_gauge);
    g_free(usage);
}

void usage_follow(struct usage *usage, const struct meter *meter, int64_t time)
{
    ARRAY_FOREACH (const int, gauge, meter->changed) {
        struct series *series = &usage->of_gauge[*gauge];
        if (!series->points)
            continue;
        struct point *last = &g_array_index(series->points, struct point, series->points->len - 1);
        struct point next = {time, carry_forward(usage, series, *last, time),
                             meter->readings[*gauge].rate};
        if (time <= last->time)
            last->rate = next.rate;
        else
            g_array_append_val(series->points, next);
    }
}

bool usage_follows(const struct usage *usage, int gauge)
{
    return (uint32_t)gauge < usage->gauge_count;
}

double usage_minutes(const struct usage *usage, int gauge, int64_t time)
{
    const struct series *series = &usage->of_gauge[gauge];
    const struct point *points = ARRAY_DATA(series->points, struct point);
    guint after = 1;
    BISECT(after, series->points->len, points[at].time <= time);
    return carry_forward(usage, series, points[after - 1], time) / MINUTE;
}

int64_t usage_last_reset(const struct usage *usage, int64_t time)
{
    uint32_t resets = timed_after(usage->resets, time);
    return resets ? timed_at(usage->resets, resets - 1) : 0;
}
