/* Both ledgers, on random histories. */
#include "tests/support/ledgers.h"
#include "tests/support/plain.h"
#include "tests/support/plain_moment.h"
#include "tests/support/random_story.h"
#include "tests/support/unit.h"

#include <string.h>

static const struct story_size small = {8, 60, 400};
/* Enough starts for several slices, and more than one hour. */
static const struct story_size lengthy = {32, 6000, 8 * HOUR};

TEST(every_table_counts_each_second_once)
{
    SEEDS_FOREACH (seed, 150) {
        struct story *story =
            random_story_told(seed, seed % 30 ? small : (struct story_size){200, 300, 200});
        struct tally *tally = tally_create(story->history, &TALLY_EVERYTHING);
        assert_ledgers_add_up(tally);
        tally_destroy(tally);
        story_destroy(story);
    }
}

static GArray *count_up_to(uint32_t count)
{
    GArray *numbers = ARRAY_NEW(uint32_t);
    for (uint32_t i = 0; i < count; i++)
        g_array_append_val(numbers, i);
    return numbers;
}

/* A node counts while it is part of the cluster, or holds a job all the same. */
static void add_sizes(const struct occupancy *occupancy, int64_t size[RESOURCES], int64_t *down)
{
    for (int node = 0; node < occupancy->node_count; node++) {
        const struct node_state *state = &occupancy->nodes[node];
        if (state->status == NODE_ABSENT && !state->tenant_count)
            continue;
        const int32_t *own = occupancy_kind(occupancy, node)->size;
        for (int r = 0; r < RESOURCES; r++)
            size[r] += own[r];
        if (state->status == NODE_DOWN)
            *down += MAX(0, own[RESOURCE_CPU] - state->used[RESOURCE_CPU] + state->unused);
    }
}

TEST(capacity_is_size_times_time)
{
    SEEDS_FOREACH (seed, 40) {
        struct story *story = random_story_told(seed, small);
        const struct history *history = story->history;
        struct tally *tally = tally_create(history, &TALLY_EVERYTHING);
        g_autoptr(GArray) runs = count_up_to(history_run_count(history));
        g_autoptr(GArray) no_cohorts = count_up_to(0);
        int64_t size[RESOURCES] = {0};
        int64_t down = 0;
        for (int64_t time = history->window.start; time < history->window.end; time++) {
            struct plain_moment *moment = plain_moment_create(history, time, runs, no_cohorts);
            add_sizes(&moment->occupancy, size, &down);
            plain_moment_destroy(moment);
        }
        for (enum resource resource = 0; resource < RESOURCES; resource++)
            assert_int_equal(capacity_total(tally, resource, CLASSES), size[resource]);
        assert_int_equal(capacity_total(tally, RESOURCE_CPU, CLASS_DOWN), down);
        tally_destroy(tally);
        story_destroy(story);
    }
}

static void assert_stretches_are_plain(const struct tally *tally, int64_t time)
{
    struct plain *plain =
        plain_create(tally->history, (struct period){time, time + 1}, tally->options.replay);
    g_autoptr(GArray) verdicts = plain_verdicts(plain, time);
    guint next = 0;
    ARRAY_FOREACH (const struct stretch, stretch, tally->stretches) {
        if (time < stretch->start || time >= stretch->end)
            continue;
        assert_true(next < verdicts->len);
        const struct plain_verdict *verdict =
            &g_array_index(verdicts, struct plain_verdict, next++);
        assert_int_equal(stretch->cohort, verdict->cohort);
        assert_memory_equal(&stretch->verdict.ruling, &verdict->ruling, sizeof verdict->ruling);
    }
    assert_int_equal(next, verdicts->len);
    plain_destroy(plain);
}

TEST(slices_on_any_number_of_threads_give_the_same_files)
{
    SEEDS_FOREACH (seed, 1) {
        struct story *story = random_story_told(seed, lengthy);
        const struct history *history = story->history;
        struct tally_options options = TALLY_EVERYTHING;
        struct tally *alone = tally_create(history, &options);
        options.threads = 3;
        struct tally *together = tally_create(history, &options);
        g_autofree char *expected = tally_csv_text(alone);
        g_autofree char *text = tally_csv_text(together);
        assert_true(history_run_count(history) > 4000);
        assert_true(g_str_equal(text, expected));
        assert_ledgers_add_up(together);
        for (int64_t time = history->window.start; time < history->window.end; time += 997)
            assert_stretches_are_plain(together, time);
        tally_destroy(alone);
        tally_destroy(together);
        story_destroy(story);
    }
}

static void assert_same_capacity(const struct tally *a, const struct tally *b)
{
    assert_int_equal(a->capacity->len, b->capacity->len);
    assert_memory_equal(a->capacity->data, b->capacity->data,
                        a->capacity->len * sizeof(struct capacity_hour));
}

/* Those of `all` that `part` shows, and that are long enough findings unless it lists every one. */
static void assert_selected_stretches(const struct tally *part, const struct tally *all)
{
    const struct stretch *next = ARRAY_DATA(part->stretches, struct stretch);
    guint count = 0;
    ARRAY_FOREACH (const struct stretch, stretch, all->stretches) {
        bool listed = stretch->verdict.ruling.finding &&
                      stretch->end - stretch->start >= part->options.min_interval;
        if (!part->shown[stretch->cohort] || !(listed || part->options.all_intervals))
            continue;
        assert_true(count < part->stretches->len);
        assert_memory_equal(&next[count++], stretch,
                            offsetof(struct stretch, end) + sizeof stretch->end);
        assert_memory_equal(&next[count - 1].verdict.ruling, &stretch->verdict.ruling,
                            sizeof(struct ruling));
    }
    assert_int_equal(count, part->stretches->len);
}

TEST(filters_change_no_verdict_and_no_capacity)
{
    const struct filter filters[] = {
        {.users = (const char *const[]){"ann", "cat", NULL}},
        {.accounts = (const char *const[]){"biology", NULL}},
        {.partitions = (const char *const[]){"side", NULL}},
        {.qos = (const char *const[]){"normal", NULL},
         .partitions = (const char *const[]){"batch", NULL}},
    };
    SEEDS_FOREACH (seed, 40) {
        struct story *story = random_story_told(seed, small);
        struct tally_options options = TALLY_EVERYTHING;
        struct tally *all = tally_create(story->history, &options);
        options.filter = filters[seed % G_N_ELEMENTS(filters)];
        struct tally *part = tally_create(story->history, &options);
        assert_in_range(part->totals.all, 1, all->totals.all - 1);
        assert_ledgers_add_up(part);
        assert_selected_stretches(part, all);
        assert_same_capacity(part, all);
        tally_destroy(all);
        tally_destroy(part);
        story_destroy(story);
    }
}

TEST(listing_only_long_findings_changes_no_total)
{
    SEEDS_FOREACH (seed, 40) {
        struct story *story = random_story_told(seed, small);
        struct tally_options options = TALLY_EVERYTHING;
        options.min_interval = 20;
        struct tally *all = tally_create(story->history, &options);
        options.all_intervals = false;
        struct tally *part = tally_create(story->history, &options);
        assert_selected_stretches(part, all);
        assert_same_capacity(part, all);
        assert_memory_equal(&part->totals, &all->totals, sizeof all->totals);
        assert_memory_equal(part->waits, all->waits,
                            story->history->members->len * sizeof *all->waits);
        tally_destroy(all);
        tally_destroy(part);
        story_destroy(story);
    }
}

TEST(an_unexplained_share_is_dated_by_its_first_stretch)
{
    int dated = 0;
    SEEDS_FOREACH (seed, 20) {
        struct story *story = random_story_told(seed, (struct story_size){8, 600, 2000});
        struct tally *tally = tally_create(story->history, &TALLY_EVERYTHING);
        ARRAY_FOREACH (const struct share_of_wait, share, tally->shares) {
            uint32_t first = UNLIMITED;
            if (share->ruling.cause != CAUSE_UNEXPLAINED)
                continue;
            ARRAY_FOREACH (const struct stretch, stretch, tally->stretches)
                if (stretch->cohort == share->cohort &&
                    stretch->verdict.ruling.cause == CAUSE_UNEXPLAINED &&
                    stretch->verdict.ruling.fits == share->ruling.fits)
                    first = MIN(first, stretch->start);
            assert_int_equal(share->first, first);
            dated++;
        }
        tally_destroy(tally);
        story_destroy(story);
    }
    assert_true(dated > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_table_counts_each_second_once),
        cmocka_unit_test(capacity_is_size_times_time),
        cmocka_unit_test(slices_on_any_number_of_threads_give_the_same_files),
        cmocka_unit_test(filters_change_no_verdict_and_no_capacity),
        cmocka_unit_test(listing_only_long_findings_changes_no_total),
        cmocka_unit_test(an_unexplained_share_is_dated_by_its_first_stretch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
