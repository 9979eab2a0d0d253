/* The fast replay against the plain one, on random histories. */
#include "tests/support/plain.h"
#include "tests/support/random_story.h"
#include "tests/support/unit.h"

static const struct story_size small = {8, 60, 400};
static const struct story_size large = {200, 250, 100};

struct trip {
    struct story_size size;
    uint32_t last_seed;
    int plan_depth;
    int restart_every; /* seconds after which a new sweep starts; 0 for never */
};

static bool met[DETAIL_REASON + 1];

static void note_verdicts(const struct replay *replay)
{
    for (guint i = 0; i < replay->waiters->len; i++) {
        const struct ruling *ruling = &sweep_verdict(replay->waiters->pdata[i])->ruling;
        met[MIN(ruling->detail, DETAIL_REASON)] = true;
    }
}

/* Gives up at the first second that differs. */
static bool agrees(uint32_t seed, const struct trip *trip)
{
    struct story *story = random_story_told(seed, trip->size);
    const struct history *history = story->history;
    struct replay_settings settings = {trip->plan_depth};
    struct plain *plain = plain_create(history, history->window, settings);
    struct sweep sweep = {0};
    g_autoptr(GString) report = g_string_new(NULL);
    for (int64_t time = history->window.start; time < history->window.end && !report->len;
         time += MAX(1, trip->restart_every)) {
        if (trip->restart_every)
            sweep.end = time;
        plain_move_sweep(&sweep, history, time, settings);
        plain_compare(plain, &sweep, report);
        note_verdicts(sweep.replay);
    }
    if (report->len)
        print_error("seed %u %.600s", seed, report->str);
    sweep_clear(&sweep);
    plain_destroy(plain);
    story_destroy(story);
    return !report->len;
}

static void assert_agreement(struct trip trip)
{
    int failures = 0;
    SEEDS_FOREACH (seed, trip.last_seed)
        failures += !agrees(seed, &trip);
    assert_int_equal(failures, 0);
}

TEST(every_second_of_a_small_cluster_has_the_plain_verdicts)
{
    assert_agreement((struct trip){small, 120, DEFAULT_PLAN_DEPTH, 0});
}

TEST(the_random_histories_reach_every_detail)
{
    if (g_getenv("SWHY_SEEDS"))
        skip();
    for (unsigned detail = 0; detail <= DETAIL_REASON; detail++)
        if (!met[detail])
            fail_msg("no verdict with the detail %s", detail_name(detail));
}

TEST(a_newcomer_that_takes_a_departed_holders_rank_is_the_new_blocker)
{
    assert_true(agrees(270, &(struct trip){small, 0, DEFAULT_PLAN_DEPTH, 0}));
}

TEST(a_sweep_may_start_at_any_second)
{
    assert_agreement((struct trip){small, 60, DEFAULT_PLAN_DEPTH, 7});
}

TEST(a_bounded_plan_on_a_large_cluster_is_the_plain_one)
{
    assert_agreement((struct trip){large, 8, 4, 0});
}

TEST(an_unbounded_plan_on_a_large_cluster_is_the_plain_one)
{
    assert_agreement((struct trip){large, 3, 0, 0});
}

static void judge_afresh(void *context, struct waiter *waiter,
                         const struct verdict *before G_GNUC_UNUSED)
{
    const struct sweep *sweep = context;
    const struct verdict *given = &standing_of(waiter)->verdict;
    int64_t since = standing_of(waiter)->could_start_since;
    struct verdict fresh = judge_waiter(sweep->replay, waiter, &since).verdict;
    assert_true(ruling_equal(&given->ruling, &fresh.ruling));
    assert_memory_equal(&given->facts, &fresh.facts,
                        offsetof(struct facts, of_component) + sizeof fresh.facts.of_component);
}

TEST(a_precedent_gives_the_numbers_that_judging_would)
{
    SEEDS_FOREACH (seed, 120) {
        struct story *story = random_story_told(seed, small);
        struct sweep sweep;
        sweep_init(&sweep, story->history, story->history->window.start,
                   (struct replay_settings){DEFAULT_PLAN_DEPTH},
                   (struct observer){.context = &sweep, .changes = judge_afresh});
        while (sweep_step(&sweep, story->history->window.end))
            continue;
        sweep_clear(&sweep);
        story_destroy(story);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_second_of_a_small_cluster_has_the_plain_verdicts),
        cmocka_unit_test(the_random_histories_reach_every_detail),
        cmocka_unit_test(a_newcomer_that_takes_a_departed_holders_rank_is_the_new_blocker),
        cmocka_unit_test(a_sweep_may_start_at_any_second),
        cmocka_unit_test(a_bounded_plan_on_a_large_cluster_is_the_plain_one),
        cmocka_unit_test(an_unbounded_plan_on_a_large_cluster_is_the_plain_one),
        cmocka_unit_test(a_precedent_gives_the_numbers_that_judging_would),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
