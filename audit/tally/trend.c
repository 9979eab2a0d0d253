#include "audit/tally/trend.h"

#include <string.h>

static void destroy_report(void *data)
{
    struct trend_report *report = data;
    recap_destroy(report->recap);
    g_free(report->origin);
    g_array_unref(report->spans);
    g_array_unref(report->posted);
    g_array_unref(report->unread);
    g_free(report);
}

static void destroy_cluster(void *data)
{
    struct trend_cluster *cluster = data;
    ARRAY_FOREACH (struct trend_period, period, cluster->periods) {
        g_array_unref(period->partitions);
        g_string_free(period->changes, TRUE);
    }
    g_array_unref(cluster->periods);
    journal_destroy(cluster->sums);
    g_array_unref(cluster->actions);
    g_array_unref(cluster->changes);
    g_ptr_array_unref(cluster->reports);
    g_free(cluster);
}

struct trend *trend_create(enum calendar_unit unit, struct period range, const char *const *only)
{
    struct trend *trend = g_new(struct trend, 1);
    if (range.start)
        range.start = calendar_period(unit, range.start).start;
    if (range.end != NEVER)
        range.end = calendar_period(unit, range.end - 1).end;
    *trend = (struct trend){unit, range, g_strdupv((char **)only),
                            g_ptr_array_new_with_free_func(destroy_report),
                            g_ptr_array_new_with_free_func(destroy_cluster)};
    for (char **name = trend->only; name && *name; name++)
        for (char *letter = *name; *letter; letter++)
            *letter = g_ascii_tolower(*letter);
    return trend;
}

void trend_destroy(struct trend *trend)
{
    if (!trend)
        return;
    g_ptr_array_unref(trend->clusters);
    g_ptr_array_unref(trend->reports);
    g_strfreev(trend->only);
    g_free(trend);
}

const char *trend_objection(const struct recap *recap)
{
    if (*recap->scope)
        return "it shows only some of the jobs";
    if (recap->incomplete)
        return "jobs are missing from its source";
    return recap->anonymized ? "it is anonymised" : NULL;
}

static struct period common_part(struct period a, struct period b)
{
    return (struct period){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static bool overlap(struct period a, struct period b)
{
    return MAX(a.start, b.start) < MIN(a.end, b.end);
}

struct trend_report *trend_add_report(struct trend *trend, struct recap *recap, const char *origin)
{
    g_autofree char *cluster = g_ascii_strdown(recap->cluster, -1);
    if (!overlap(recap->window, trend->range) ||
        (trend->only && !g_strv_contains((const char *const *)trend->only, cluster))) {
        recap_destroy(recap);
        return NULL;
    }
    recap->cluster = recap_text(recap, "%s", cluster);
    struct trend_report *report = g_new(struct trend_report, 1);
    *report = (struct trend_report){.recap = recap,
                                    .origin = g_strdup(origin),
                                    .spans = ARRAY_NEW(struct period),
                                    .posted = ARRAY_NEW(struct period),
                                    .unread = ARRAY_NEW(struct period)};
    g_ptr_array_add(trend->reports, report);
    return report;
}

/* Returns whether there was anything to take. */
static bool take_out(GArray *spans, struct period cut)
{
    bool any = false;
    for (guint i = spans->len; i-- > 0;) {
        struct period span = g_array_index(spans, struct period, i);
        if (!overlap(span, cut))
            continue;
        struct period before = {span.start, cut.start}, after = {cut.end, span.end};
        g_array_remove_index(spans, i);
        if (after.start < after.end)
            g_array_insert_val(spans, i, after);
        if (before.start < before.end)
            g_array_insert_val(spans, i, before);
        any = true;
    }
    return any;
}

static struct period whole_hours(struct period window)
{
    int64_t start = MIN(calendar_hour(window.start + HOUR - 1), window.end);
    return (struct period){start, MAX(start, calendar_hour(window.end))};
}

/* Adds a span that overlaps none of the others, joined with those that it touches. */
static void put_in(GArray *spans, struct period added)
{
    guint place = 0;
    ARRAY_FOREACH (const struct period, span, spans) {
        added.start = span->end == added.start ? span->start : added.start;
        added.end = span->start == added.end ? span->end : added.end;
        place += span->start < added.start;
    }
    take_out(spans, added);
    g_array_insert_val(spans, place, added);
}

/* `taken` holds the spans of all the cluster's reports so far. */
static void claim(struct trend_report *report, GArray *taken, struct period wanted, bool divisible)
{
    g_autoptr(GArray) left = ARRAY_NEW(struct period);
    g_array_append_vals(left, &wanted, wanted.start < wanted.end);
    ARRAY_FOREACH (const struct period, span, taken)
        if (take_out(left, *span) && !divisible)
            return;
    ARRAY_FOREACH (const struct period, span, left) {
        put_in(report->spans, *span);
        put_in(taken, *span);
    }
}

static GArray *taken_in(GHashTable *by_cluster, const struct trend_report *report)
{
    char *cluster = (char *)report->recap->cluster;
    if (!g_hash_table_contains(by_cluster, cluster))
        g_hash_table_insert(by_cluster, cluster, ARRAY_NEW(struct period));
    return g_hash_table_lookup(by_cluster, cluster);
}

void trend_share_out(struct trend *trend)
{
    g_autoptr(GHashTable) taken =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < trend->reports->len; i++) {
        struct trend_report *report = trend->reports->pdata[i];
        claim(report, taken_in(taken, report), whole_hours(report->recap->window), true);
    }
    for (guint i = 0; i < trend->reports->len; i++) {
        struct trend_report *report = trend->reports->pdata[i];
        struct period window = report->recap->window, hours = whole_hours(window);
        claim(report, taken_in(taken, report), (struct period){window.start, hours.start}, false);
        claim(report, taken_in(taken, report), (struct period){hours.end, window.end}, false);
    }
}

static int by_cluster_and_window(const void *a, const void *b)
{
    const struct recap *x = (*(struct trend_report *const *)a)->recap;
    const struct recap *y = (*(struct trend_report *const *)b)->recap;
    int order = strcmp(x->cluster, y->cluster);
    order = order ? order : COMPARE(x->window.end, y->window.end);
    return order ? order : COMPARE(x->window.start, y->window.start);
}

static struct trend_cluster *add_cluster(struct trend *trend, const char *name)
{
    struct trend_cluster *cluster = g_new(struct trend_cluster, 1);
    *cluster = (struct trend_cluster){name,
                                      ARRAY_NEW(struct trend_period),
                                      journal_create(),
                                      ARRAY_NEW(struct trend_action),
                                      ARRAY_NEW(struct recap_change),
                                      g_ptr_array_new()};
    g_ptr_array_add(trend->clusters, cluster);
    return cluster;
}

static bool add_periods(const struct trend *trend, struct trend_cluster *cluster, GError **error)
{
    struct period extent = {NEVER, 0};
    for (guint i = 0; i < cluster->reports->len; i++) {
        const struct trend_report *report = cluster->reports->pdata[i];
        ARRAY_FOREACH (const struct period, span, report->spans)
            extent = (struct period){MIN(extent.start, span->start), MAX(extent.end, span->end)};
    }
    extent = common_part(extent, trend->range);
    for (int64_t time = extent.start; time < extent.end;) {
        if (cluster->periods->len == MOST_TREND_PERIODS)
            return set_error(error, "the reports of %s span over %d %ss; choose some with -S or -E",
                             cluster->name, MOST_TREND_PERIODS, calendar_unit_name(trend->unit));
        struct trend_period period = {.period = calendar_period(trend->unit, time),
                                      .label = calendar_label(trend->unit, time),
                                      .partitions = ARRAY_NEW(struct trend_waits),
                                      .scarce_resource = "",
                                      .scarce_group = "",
                                      .changes = g_string_new(NULL)};
        g_array_append_val(cluster->periods, period);
        time = period.period.end;
    }
    return true;
}

static int time_against_period(const void *time, const void *element)
{
    const struct period *period = &((const struct trend_period *)element)->period;
    return (*(const int64_t *)time >= period->end) - (*(const int64_t *)time < period->start);
}

struct trend_period *trend_period_at(const struct trend_cluster *cluster, int64_t time)
{
    return bsearch(&time, cluster->periods->data, cluster->periods->len,
                   sizeof(struct trend_period), time_against_period);
}

static void cut_into_pieces(struct trend_report *report)
{
    ARRAY_FOREACH (const struct period, span, report->spans) {
        for (int64_t time = span->start; time < span->end;) {
            struct trend_period *period = trend_period_at(report->cluster, time);
            struct period piece = common_part(*span, period->period);
            period->covered += piece.end - piece.start;
            period->sized += report->recap->knows_idle ? piece.end - piece.start : 0;
            period->last_seen = MAX(period->last_seen, piece.end);
            g_array_append_val(report->unread, piece);
            time = piece.end;
        }
    }
}

bool trend_lay_out(struct trend *trend, GError **error)
{
    struct trend_cluster *cluster = NULL;
    g_ptr_array_sort(trend->reports, by_cluster_and_window);
    for (guint i = 0; i < trend->reports->len; i++) {
        struct trend_report *report = trend->reports->pdata[i];
        take_out(report->spans, (struct period){-NEVER, trend->range.start});
        take_out(report->spans, (struct period){trend->range.end, NEVER});
        if (!report->spans->len)
            continue;
        if (!cluster || !g_str_equal(cluster->name, report->recap->cluster))
            cluster = add_cluster(trend, report->recap->cluster);
        report->cluster = cluster;
        g_ptr_array_add(cluster->reports, report);
    }
    for (guint i = 0; i < trend->clusters->len; i++)
        if (!add_periods(trend, trend->clusters->pdata[i], error))
            return false;
    for (guint i = 0; i < trend->reports->len; i++)
        cut_into_pieces(trend->reports->pdata[i]);
    return true;
}

static bool lies_within(const GArray *spans, struct period part)
{
    ARRAY_FOREACH (const struct period, span, spans)
        if (span->start <= part.start && part.start < part.end && part.end <= span->end)
            return true;
    return false;
}

/* In a zone that is half an hour off the report's, an hour belongs to the period of its start. */
static bool is_wanted(const struct trend_report *report, enum grain grain, struct period period)
{
    if (grain != GRAIN_HOURS)
        return lies_within(report->unread, period);
    return lies_within(report->unread, (struct period){period.start, period.start + 1}) &&
           lies_within(report->spans, period);
}

void trend_post(struct trend_report *report, enum grain grain, const struct posting *posting)
{
    if (!is_wanted(report, grain, posting->period))
        return;
    const struct trend_period *period = trend_period_at(report->cluster, posting->period.start);
    GArray *posted = report->posted;
    if (!posted->len ||
        g_array_index(posted, struct period, posted->len - 1).start != posting->period.start)
        g_array_append_vals(posted, &posting->period, 1);
    if (posting->book != BOOK_CAPACITY || report->recap->knows_idle)
        journal_sum(report->cluster->sums, posting, period->period, period->last_seen);
}

void trend_end_journal(struct trend_report *report)
{
    ARRAY_FOREACH (const struct period, period, report->posted)
        take_out(report->unread, *period);
    g_array_set_size(report->posted, 0);
}

double trend_coverage(const struct trend_period *period)
{
    return fraction_of((double)period->covered, (double)period_seconds(period->period));
}
