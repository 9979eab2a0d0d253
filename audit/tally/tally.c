#include "audit/tally/tally.h"

#include "audit/tally/account.h"
#include "audit/tally/shown.h"
#include "audit/tally/slice.h"
#include "audit/tally/slicing.h"
#include "audit/tally/topics.h"

#include <string.h>
#include <time.h>

const char *capacity_class_name(enum capacity_class class_number)
{
    static const char *const names[CLASSES] = {
        [CLASS_ALLOCATED] = "allocated",       [CLASS_DOWN] = "down",
        [CLASS_POWERED_DOWN] = "powered_down", [CLASS_RESERVED] = "reserved",
        [CLASS_STRANDED] = "stranded",         [CLASS_NO_ACCESS] = "no_access",
        [CLASS_NO_DEMAND] = "no_demand",
    };
    return names[class_number] ? names[class_number] : cause_name(class_number - CLASS_CAUSE);
}

const char *resource_name(enum resource resource)
{
    return resource == RESOURCE_CPU ? "cpu" : resource == RESOURCE_MEM ? "mem" : "gpu";
}

int64_t tally_hour(const struct history *history, int64_t time)
{
    struct tm local = {0};
    time_t start = (time_t)history->window.start;
    localtime_r(&start, &local);
    return time - (time + DAY + local.tm_gmtoff) % HOUR;
}

int tally_hour_count(const struct history *history)
{
    return (int)((history->window.end - 1 - tally_hour(history, history->window.start)) / HOUR + 1);
}

struct period tally_hour_period(const struct history *history, int64_t hour)
{
    return (struct period){MAX(hour, history->window.start), MIN(hour + HOUR, history->window.end)};
}

uint32_t cohort_first_waiting(const struct history *history, const struct cohort *cohort,
                              int64_t time)
{
    uint32_t low = cohort->first_member;
    BISECT(low, low + cohort->member_count, history_member(history, at)->leave <= time);
    return low;
}

uint64_t cohort_tasks_from(const struct history *history, const struct cohort *cohort,
                           uint32_t member)
{
    uint64_t tasks = 0;
    for (; member < cohort->first_member + cohort->member_count; member++)
        tasks += history_member(history, member)->tasks;
    return tasks;
}

uint32_t member_wait_seconds(const struct member_wait *wait)
{
    uint32_t seconds = 0;
    for (int cause = CAUSE_NOT_ELIGIBLE + 1; cause < CAUSES; cause++)
        seconds += wait->by_cause[cause];
    return seconds;
}

enum cause member_wait_main_cause(const struct member_wait *wait)
{
    enum cause longest = CAUSE_NOT_ELIGIBLE + 1;
    for (enum cause cause = longest; cause < CAUSES; cause++)
        if (wait->by_cause[cause] > wait->by_cause[longest])
            longest = cause;
    return wait->by_cause[longest] ? longest : CAUSE_NOT_ELIGIBLE;
}

static GArray *cut_slices(const struct history *history)
{
    GArray *slices = ARRAY_NEW(struct slice);
    g_autoptr(GArray) periods = slicing_cut(history, history->window);
    ARRAY_FOREACH (const struct period, period, periods) {
        struct slice slice = {*period,
                              ARRAY_NEW(struct stretch),
                              ARRAY_NEW(struct share_of_wait),
                              ARRAY_NEW(struct waiting_hour),
                              ARRAY_NEW(struct capacity_hour),
                              ARRAY_NEW(struct topic_hour),
                              {0}};
        g_array_append_val(slices, slice);
    }
    return slices;
}

static void run_slice(gpointer data, gpointer context)
{
    struct slice *slice = data;
    const struct tally *tally = context;
    slice_run(slice, tally);
    if (tally->options.advance)
        tally->options.advance((uint64_t)period_seconds(slice->period));
}

/* The rows of every slice, whose first field is a number below `keys`, in order of that number
 * and otherwise as they were. Frees the slices' own. */
static GArray *gather(GArray *slices, size_t offset, guint size, uint32_t keys)
{
    g_autofree uint32_t *next = g_new0(uint32_t, keys + 1);
    uint32_t key = 0;
    ARRAY_FOREACH (struct slice, slice, slices) {
        const GArray *rows = G_STRUCT_MEMBER(GArray *, slice, offset);
        for (guint i = 0; i < rows->len; i++)
            next[*(uint32_t *)memcpy(&key, rows->data + (size_t)i * size, sizeof key) + 1]++;
    }
    for (key = 0; key < keys; key++)
        next[key + 1] += next[key];
    GArray *all = g_array_set_size(g_array_sized_new(FALSE, FALSE, size, next[keys]), next[keys]);
    ARRAY_FOREACH (struct slice, slice, slices) {
        GArray *rows = G_STRUCT_MEMBER(GArray *, slice, offset);
        for (guint i = 0; i < rows->len; i++) {
            memcpy(&key, rows->data + (size_t)i * size, sizeof key);
            memcpy(all->data + (size_t)next[key]++ * size, rows->data + (size_t)i * size, size);
        }
        g_array_unref(rows);
    }
    return all;
}

static void count_listed(struct tally *tally, const struct stretch *stretch)
{
    const struct history *history = tally->history;
    const struct cohort *cohort = history_cohort(history, stretch->cohort);
    uint32_t member = cohort_first_waiting(
        history, cohort, stretch->start + MAX(1, tally->options.min_interval) - 1);
    for (; member < cohort->first_member + cohort->member_count; member++)
        tally->totals.listed +=
            (uint64_t)history_member(history, member)->tasks *
            (MIN(history_member(history, member)->leave, stretch->end) - stretch->start);
}

static void join_stretches(struct tally *tally)
{
    struct stretch *stretches = ARRAY_DATA(tally->stretches, struct stretch);
    guint kept = 0;
    for (guint i = 0; i < tally->stretches->len;) {
        struct stretch joined = stretches[i++];
        while (i < tally->stretches->len && stretches[i].cohort == joined.cohort &&
               stretches[i].start == joined.end &&
               ruling_equal(&stretches[i].verdict.ruling, &joined.verdict.ruling))
            joined.end = stretches[i++].end;
        bool listed =
            stretch_is_listed(&tally->options, &joined.verdict.ruling, joined.end - joined.start);
        if (listed)
            count_listed(tally, &joined);
        if (listed || tally->options.all_intervals)
            stretches[kept++] = joined;
    }
    g_array_set_size(tally->stretches, kept);
}

static void join_shares(GArray *all)
{
    struct share_of_wait *shares = ARRAY_DATA(all, struct share_of_wait);
    guint kept = 0;
    for (guint i = 0, first = 0; i < all->len; i++) {
        first = kept && shares[first].cohort == shares[i].cohort ? first : kept;
        guint same = first;
        while (same < kept && !ruling_equal(&shares[same].ruling, &shares[i].ruling))
            same++;
        if (same == kept)
            shares[kept++] = shares[i];
        else
            share_of_wait_add(&shares[same], &shares[i]);
    }
    g_array_set_size(all, kept);
}

static int by_waiting_key(const void *a, const void *b)
{
    const struct waiting_hour *x = a;
    const struct waiting_hour *y = b;
    return COMPARE((uint64_t)x->hour << 32 | (uint64_t)x->partition << 16 | x->cause,
                   (uint64_t)y->hour << 32 | (uint64_t)y->partition << 16 | y->cause);
}

static int by_capacity_key(const void *a, const void *b)
{
    const struct capacity_hour *x = a;
    const struct capacity_hour *y = b;
    return COMPARE((uint64_t)x->hour << 32 | (uint64_t)x->group << 16 | (uint64_t)x->resource << 8 |
                       x->class_number,
                   (uint64_t)y->hour << 32 | (uint64_t)y->group << 16 | (uint64_t)y->resource << 8 |
                       y->class_number);
}

/* Rows of the ledgers are a key of eight bytes and then sums. An hour that was cut has two. */
static GArray *join_hours(GArray *slices, size_t offset, guint size, GCompareFunc compare)
{
    GArray *all = g_array_new(FALSE, FALSE, size);
    guint kept = 0;
    ARRAY_FOREACH (struct slice, slice, slices) {
        g_autoptr(GArray) rows = G_STRUCT_MEMBER(GArray *, slice, offset);
        g_array_append_vals(all, rows->data, rows->len);
    }
    g_array_sort(all, compare);
    size_t words = size / sizeof(uint64_t);
    for (guint i = 0; i < all->len; i++) {
        const uint64_t *row = ARRAY_DATA(all, uint64_t) + i * words;
        uint64_t *next = ARRAY_DATA(all, uint64_t) + kept * words;
        if (kept && compare(next - words, row) == 0) {
            for (size_t word = 1; word < words; word++)
                (next - words)[word] += row[word];
        } else {
            memmove(next, row, size);
            kept++;
        }
    }
    return g_array_set_size(all, kept);
}

static void merge_slices(struct tally *tally, GArray *slices)
{
    uint32_t cohorts = tally->history->cohorts->len;
    tally->topics = ARRAY_NEW(struct topic_hour);
    ARRAY_FOREACH (const struct slice, slice, slices) {
        g_array_append_vals(tally->topics, slice->topics->data, slice->topics->len);
        g_array_unref(slice->topics);
        tally->totals.all += slice->totals.all;
        tally->totals.inferred += slice->totals.inferred;
        tally->totals.findings += slice->totals.findings;
    }
    tally->stretches =
        gather(slices, offsetof(struct slice, stretches), sizeof(struct stretch), cohorts);
    join_stretches(tally);
    tally->shares =
        gather(slices, offsetof(struct slice, shares), sizeof(struct share_of_wait), cohorts);
    join_shares(tally->shares);
    tally->waiting = join_hours(slices, offsetof(struct slice, waiting),
                                sizeof(struct waiting_hour), by_waiting_key);
    tally->capacity = join_hours(slices, offsetof(struct slice, capacity),
                                 sizeof(struct capacity_hour), by_capacity_key);
}

struct tally *tally_create(const struct history *history, const struct tally_options *options)
{
    struct tally *tally = g_new0(struct tally, 1);
    tally->history = history;
    tally->options = *options;
    tally->shown = g_new(bool, history->cohorts->len);
    tally->waits = g_new0(struct member_wait, history->members->len);
    for (guint c = 0; c < history->cohorts->len; c++)
        tally->shown[c] = filter_shows(&options->filter, history,
                                       cohort_job(history, history_cohort(history, c)));

    g_autoptr(GArray) slices = cut_slices(history);
    slicing_run(slices, run_slice, tally, options->threads);
    merge_slices(tally, slices);
    return tally;
}

void tally_destroy(struct tally *tally)
{
    if (!tally)
        return;
    g_array_unref(tally->stretches);
    g_array_unref(tally->shares);
    g_array_unref(tally->waiting);
    g_array_unref(tally->capacity);
    g_array_unref(tally->topics);
    g_free(tally->shown);
    g_free(tally->waits);
    g_free(tally);
}
