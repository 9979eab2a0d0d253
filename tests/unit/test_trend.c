#include "audit/cli/secret.h"
#include "audit/tally/trend.h"
#include "tests/support/unit.h"

#include <stdlib.h>

/* Monday, 2 March 2026, 00:00 UTC. */
enum { MONDAY = 1772409600, WEEK = 7 * DAY };

static struct trend *begin(enum calendar_unit unit)
{
    setenv("TZ", "UTC", 1);
    return trend_create(unit, (struct period){0, NEVER}, NULL);
}

static struct trend_report *add(struct trend *trend, int64_t start, int64_t end)
{
    struct recap *recap = recap_create();
    recap->cluster = "main";
    recap->window = (struct period){MONDAY + start, MONDAY + end};
    return trend_add_report(trend, recap, "");
}

static void post_waits(struct trend_report *report, enum outcome outcome, uint32_t seconds,
                       int64_t jobs)
{
    int64_t bins[HISTOGRAM_BINS] = {0};
    bins[histogram_bin(seconds)] = jobs;
    trend_post(report, GRAIN_TOTALS,
               &(struct posting){report->recap->window,
                                 BOOK_WAITS,
                                 {"batch", "no", outcome_name(outcome)},
                                 bins,
                                 HISTOGRAM_BINS});
}

static const struct trend_period *period_of(const struct trend *trend, int64_t time)
{
    return trend_period_at(trend->clusters->pdata[0], MONDAY + time);
}

TEST(percentiles_come_from_the_summed_distribution)
{
    struct trend *trend = begin(UNIT_WEEK);
    struct trend_report *quick = add(trend, 0, DAY), *slow = add(trend, DAY, 2 * DAY);
    trend_share_out(trend);
    assert_true(trend_lay_out(trend, NULL));
    post_waits(quick, OUTCOME_STARTED, 10, 95);
    post_waits(slow, OUTCOME_STARTED, DAY, 5);
    trend_finish(trend);
    const struct trend_waits *waits = &period_of(trend, 0)->waits;
    assert_int_equal(waits->percentiles[0], 10);
    assert_int_equal(waits->percentiles[1], 10);
    assert_in_range(waits->percentiles[2], DAY - DAY / 16, DAY + DAY / 16);
    trend_destroy(trend);
}

TEST(only_the_last_queue_of_a_period_counts)
{
    struct trend *trend = begin(UNIT_WEEK);
    struct trend_report *reports[] = {add(trend, 0, DAY), add(trend, DAY, 2 * DAY),
                                      add(trend, WEEK, WEEK + DAY)};
    trend_share_out(trend);
    assert_true(trend_lay_out(trend, NULL));
    for (int i = 0; i < 3; i++)
        post_waits(reports[i], OUTCOME_WAITING, HOUR, 1 << i);
    trend_finish(trend);
    assert_int_equal(period_of(trend, 0)->waits.jobs[OUTCOME_WAITING], 2);
    assert_int_equal(period_of(trend, WEEK)->waits.jobs[OUTCOME_WAITING], 4);
    trend_destroy(trend);
}

TEST(no_second_is_given_to_two_reports)
{
    enum { STEP = 20 * MINUTE, STEPS = 3 * DAY / STEP };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        struct trend *trend = begin(UNIT_DAY);
        int owners[STEPS] = {0};
        for (int i = 0; i < 8; i++) {
            int start = g_rand_int_range(random, 0, STEPS - 50);
            add(trend, start * STEP, (start + g_rand_int_range(random, 1, 50)) * STEP);
        }
        trend_share_out(trend);
        for (guint i = 0; i < trend->reports->len; i++) {
            const struct trend_report *report = trend->reports->pdata[i];
            ARRAY_FOREACH (const struct period, span, report->spans) {
                assert_true(span->start >= report->recap->window.start &&
                            span->end <= report->recap->window.end);
                for (int64_t time = span->start; time < span->end; time += STEP)
                    assert_int_equal(++owners[(time - MONDAY) / STEP], 1);
            }
        }
        for (guint i = 0; i < trend->reports->len; i++) {
            struct period window = ((struct trend_report *)trend->reports->pdata[i])->recap->window;
            for (int64_t time = window.start; time < window.end; time += STEP)
                if (calendar_hour(time) >= window.start && calendar_hour(time) + HOUR <= window.end)
                    assert_int_equal(owners[(time - MONDAY) / STEP], 1);
        }
        trend_destroy(trend);
    }
}

TEST(too_many_periods_are_refused)
{
    struct trend *trend = begin(UNIT_DAY);
    add(trend, 0, (int64_t)DAY * MOST_TREND_PERIODS + 1);
    trend_share_out(trend);
    assert_false(trend_lay_out(trend, NULL));
    trend_destroy(trend);
}

TEST(days_follow_each_other_across_changes_of_the_clocks)
{
    /* Havana's clocks change at midnight. */
    static const char *const zones[] = {"CET-1CEST,M3.5.0,M10.5.0/3", "CST5CDT,M3.2.0/0,M11.1.0/1"};
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        setenv("TZ", zones[i], 1);
        struct period day = calendar_period(UNIT_DAY, MONDAY);
        int odd_days = 0;
        for (int n = 0; n < 365; n++) {
            struct period next = calendar_period(UNIT_DAY, day.end);
            assert_int_equal(next.start, day.end);
            assert_int_equal(calendar_period(UNIT_DAY, next.end - 1).start, next.start);
            odd_days += next.end - next.start != DAY;
            day = next;
        }
        assert_int_equal(odd_days, 2);
    }
}

TEST(a_week_is_named_by_its_iso_year)
{
    setenv("TZ", "UTC", 1);
    assert_string_equal(calendar_label(UNIT_WEEK, MONDAY - 9 * WEEK).text, "2026-W01");
    assert_string_equal(calendar_label(UNIT_QUARTER, MONDAY - 9 * WEEK).text, "2025-Q4");
}

TEST(malformed_amounts_are_refused)
{
    static const char *const texts[] = {"1 2 3 4", "-1",   "1.5",
                                        "1e9",     "1  2", "99999999999999999999"};
    int64_t amounts[MOST_AMOUNTS];
    struct posting posting = {.amounts = amounts};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(posting_parse(&posting, "waiting", texts[i], NULL));
    assert_true(posting_parse(&posting, "waiting", "7 0 9", NULL));
    assert_int_equal(amounts[2], 9);
}

TEST(only_passwords_are_hidden)
{
    static const char *const cases[][2] = {
        {"host=db password=secret user=ann", "host=db password=... user=ann"},
        {"PASSWORD = 'a b\\' c' user=ann", "PASSWORD = ... user=ann"},
        {"not 'postgres://ann:a@b/c@db/hpc'", "not 'postgres://ann:...@db/hpc'"},
        {"https://hpc.example.org:8080/swhy", "https://hpc.example.org:8080/swhy"},
        {"password authentication failed", "password authentication failed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *hidden = secret_hide(cases[i][0]);
        assert_string_equal(hidden, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_come_from_the_summed_distribution),
        cmocka_unit_test(only_the_last_queue_of_a_period_counts),
        cmocka_unit_test(no_second_is_given_to_two_reports),
        cmocka_unit_test(too_many_periods_are_refused),
        cmocka_unit_test(days_follow_each_other_across_changes_of_the_clocks),
        cmocka_unit_test(a_week_is_named_by_its_iso_year),
        cmocka_unit_test(malformed_amounts_are_refused),
        cmocka_unit_test(only_passwords_are_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
