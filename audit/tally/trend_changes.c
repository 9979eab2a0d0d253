#include "audit/tally/trend_changes.h"

#include <string.h>

enum { MOST_CHANGES_NAMED = 3 };

/* Two reports in a row, and the changes that were seen from the end of one to that of the other. */
struct comparison {
    struct trend_cluster *cluster;
    struct recap *before, *after;
    int64_t time;     /* the first moment of which the later one speaks */
    GPtrArray *known; /* const struct recap_change * */
};

static void add_change(struct comparison *comparison, const char *kind, const char *text)
{
    struct recap_change change = {comparison->time, kind, text};
    g_array_append_val(comparison->cluster->changes, change);
}

static bool was_seen(const struct comparison *comparison, const char *kind, const char *beginning)
{
    for (guint i = 0; i < comparison->known->len; i++) {
        const struct recap_change *change = comparison->known->pdata[i];
        if (g_str_equal(change->kind, kind) && g_str_has_prefix(change->text, beginning))
            return true;
    }
    return false;
}

/* Groups are renamed by a change of partitions, so only the sums are compared. */
static void compare_hardware(struct comparison *comparison)
{
    static const char *const nouns[] = {"CPUs", "memory", "GPUs", "nodes"};
    int64_t sizes[2][RESOURCES + 1] = {0};
    for (int side = 0; side < 2; side++) {
        const struct recap *recap = side ? comparison->after : comparison->before;
        if (!recap->knows_idle)
            return;
        ARRAY_FOREACH (const struct recap_group, group, recap->groups)
            for (int r = 0; r <= RESOURCES; r++)
                sizes[side][r] =
                    MIN(LARGEST_AMOUNT,
                        sizes[side][r] + (r == RESOURCES ? group->nodes : group->size[r]));
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (int n = 0; n <= RESOURCES; n++) {
        int r = (n + RESOURCES) % (RESOURCES + 1);
        struct figure (*shown)(double) = r == RESOURCE_MEM ? figure_memory : figure_count;
        if (sizes[0][r] != sizes[1][r])
            g_string_append_printf(text, "%s%s from %s to %s", text->len ? ", " : "", nouns[r],
                                   shown((double)sizes[0][r]).text,
                                   shown((double)sizes[1][r]).text);
    }
    if (text->len && !was_seen(comparison, "hardware", ""))
        add_change(comparison, "hardware", recap_text(comparison->after, "%s", text->str));
}

static void add_limit_change(struct comparison *comparison, const struct recap_limit *limit,
                             const char *from, const char *to)
{
    if (g_str_equal(from, to))
        return;
    g_autofree char *owner = g_strconcat(limit->owner, ":", NULL);
    if (!was_seen(comparison, "limit", owner))
        add_change(
            comparison, "limit",
            recap_text(comparison->after, "%s %s from %s to %s", owner, limit->name, from, to));
}

static char *subject_of(const struct recap_limit *limit)
{
    return g_strconcat(limit->owner, ": ", limit->name, NULL);
}

static void compare_limits(struct comparison *comparison)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_FOREACH (const struct recap_limit, limit, comparison->before->limits)
        g_hash_table_insert(earlier, subject_of(limit), (void *)limit->value);
    ARRAY_FOREACH (const struct recap_limit, limit, comparison->after->limits) {
        g_autofree char *subject = subject_of(limit);
        const char *from = g_hash_table_lookup(earlier, subject);
        add_limit_change(comparison, limit, from ? from : "none", limit->value);
        g_hash_table_remove(earlier, subject);
    }
    ARRAY_FOREACH (const struct recap_limit, limit, comparison->before->limits) {
        g_autofree char *subject = subject_of(limit);
        if (g_hash_table_contains(earlier, subject))
            add_limit_change(comparison, limit, limit->value, "none");
    }
}

static void compare(struct trend_cluster *cluster, const GArray *seen,
                    const struct trend_report *before, const struct trend_report *after)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    struct period between = {before->recap->window.end, after->recap->window.end};
    struct comparison comparison = {cluster, before->recap, after->recap,
                                    MAX(between.start, after->recap->window.start), known};
    ARRAY_FOREACH (struct recap_change, change, seen)
        if (change->time >= between.start && change->time < between.end)
            g_ptr_array_add(known, change);
    compare_hardware(&comparison);
    compare_limits(&comparison);
}

static int by_time_and_text(const void *a, const void *b)
{
    const struct recap_change *x = a;
    const struct recap_change *y = b;
    return x->time != y->time ? COMPARE(x->time, y->time) : strcmp(x->text, y->text);
}

static void mark_periods(struct trend_cluster *cluster)
{
    const struct trend_period *marked = NULL;
    int count = 0;
    ARRAY_FOREACH (const struct recap_change, change, cluster->changes) {
        struct trend_period *period = trend_period_at(cluster, change->time);
        count = period == marked ? count + 1 : 1;
        marked = period;
        if (period && count <= MOST_CHANGES_NAMED + 1)
            g_string_append_printf(period->changes, "%s%s", count > 1 ? "; " : "",
                                   count > MOST_CHANGES_NAMED ? "and more" : change->text);
    }
}

void trend_changes_find(struct trend_cluster *cluster)
{
    g_autoptr(GArray) seen = ARRAY_NEW(struct recap_change);
    for (guint i = 0; i < cluster->reports->len; i++) {
        const struct trend_report *report = cluster->reports->pdata[i];
        ARRAY_FOREACH (const struct period, span, report->spans)
            ARRAY_FOREACH (const struct recap_change, change, report->recap->changes)
                if (change->time >= span->start && change->time < span->end)
                    g_array_append_vals(seen, change, 1);
    }
    g_array_append_vals(cluster->changes, seen->data, seen->len);

    /* A report gives the state at its end. Where that was replaced, another knows better. */
    const struct trend_report *before = NULL;
    for (guint i = 0; i < cluster->reports->len; i++) {
        const struct trend_report *report = cluster->reports->pdata[i];
        if (g_array_index(report->spans, struct period, report->spans->len - 1).end <
            calendar_hour(report->recap->window.end))
            continue;
        if (before)
            compare(cluster, seen, before, report);
        before = report;
    }
    g_array_sort(cluster->changes, by_time_and_text);
    mark_periods(cluster);
}
