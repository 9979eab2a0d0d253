#include "audit/advice/timeline.h"

/* Short spells are pooled until they make up this part of the wait, so that a trend stays visible.
 */
enum { POOLS = 5 };

/* Once a wait has to be folded, a spell under this part of it is too short for a row. */
enum { SMALLEST_ROW = 16 };

static int longest_first(const void *a, const void *b)
{
    return COMPARE(((const struct reason_share *)b)->seconds,
                   ((const struct reason_share *)a)->seconds);
}

static struct reason_share *share_for(GArray *shares, const struct spell *spell)
{
    ARRAY_FOREACH (struct reason_share, share, shares)
        if (ruling_same_reason(&share->longest->verdict.ruling, &spell->verdict.ruling))
            return share;
    struct reason_share fresh = {spell, 0, 0, true};
    g_array_append_val(shares, fresh);
    return &ARRAY_DATA(shares, struct reason_share)[shares->len - 1];
}

GArray *timeline_reasons(const struct spell *spells, size_t count)
{
    GArray *shares = ARRAY_NEW(struct reason_share);
    for (size_t i = 0; i < count; i++) {
        struct reason_share *share = share_for(shares, &spells[i]);
        share->seconds += period_seconds(spells[i].period);
        share->spells++;
        share->certain &= spells[i].verdict.ruling.certain;
        if (period_seconds(spells[i].period) > period_seconds(share->longest->period))
            share->longest = &spells[i];
    }
    g_array_sort(shares, longest_first);
    return shares;
}

static bool reads_the_same(const struct spell *a, const struct spell *b)
{
    return ruling_same_reason(&a->verdict.ruling, &b->verdict.ruling) &&
           a->verdict.ruling.blocker == b->verdict.ruling.blocker;
}

/* The end of the spells from `first` on that differ only in fit or confidence. */
static guint run_end(const GArray *all, guint first)
{
    const struct spell *spells = ARRAY_DATA(all, struct spell);
    guint end = first + 1;
    while (end < all->len && reads_the_same(&spells[first], &spells[end]))
        end++;
    return end;
}

static int64_t seconds_between(const GArray *all, guint first, guint end)
{
    const struct spell *spells = ARRAY_DATA(all, struct spell);
    return spells[end - 1].period.end - spells[first].period.start;
}

/* Runs shorter than `brief` share a row with their short neighbours. */
static guint row_end(const GArray *all, guint first, int64_t brief)
{
    int64_t full = seconds_between(all, 0, all->len) / POOLS;
    guint end = run_end(all, first);
    if (seconds_between(all, first, end) >= brief)
        return end;
    while (end < all->len && seconds_between(all, first, end) < MAX(full, brief) &&
           seconds_between(all, end, run_end(all, end)) < brief)
        end = run_end(all, end);
    return end;
}

static int count_rows(const GArray *all, int64_t brief)
{
    int rows = 0;
    for (guint first = 0; first < all->len; first = row_end(all, first, brief))
        rows++;
    return rows;
}

static struct timeline_row make_row(const struct spell *spells, guint count)
{
    g_autoptr(GArray) shares = timeline_reasons(spells, count);
    struct timeline_row row = {.period = {spells->period.start, spells[count - 1].period.end},
                               .certain = true};
    for (guint i = 1; i < count; i++)
        row.turns += !reads_the_same(&spells[i - 1], &spells[i]);
    ARRAY_FOREACH (const struct reason_share, share, shares) {
        row.certain &= share->certain;
        if (row.reason_count < ROW_REASONS)
            row.reasons[row.reason_count++] = *share;
    }
    return row;
}

GArray *timeline_fold(const GArray *spells)
{
    GArray *rows = ARRAY_NEW(struct timeline_row);
    int64_t brief = 0;
    while (count_rows(spells, brief) > TIMELINE_ROWS)
        brief = MAX(brief + brief / 2 + 2, seconds_between(spells, 0, spells->len) / SMALLEST_ROW);
    for (guint first = 0, end = 0; first < spells->len; first = end) {
        end = row_end(spells, first, brief);
        struct timeline_row row = make_row(ARRAY_DATA(spells, struct spell) + first, end - first);
        g_array_append_val(rows, row);
    }
    return rows;
}
