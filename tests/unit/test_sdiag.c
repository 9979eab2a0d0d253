#include <string.h>

#include "audit/input/sdiag.h"
#include "audit/tally/scheduler_health.h"
#include "tests/support/unit.h"

#define REPORT(time, since, cycles, mean, depth, exits)                                            \
    "sdiag output at Tue Nov 14 22:13:20 2023 (" time                                              \
    ")\nData since      Tue Nov 14 00:00:00 2023 (" since ")\n"                                    \
    "Jobs submitted: " cycles                                                                      \
    "\nMain schedule statistics (microseconds):\n\tLast cycle:   7\n\tTotal cycles: 900\n"         \
    "Main scheduler exit:\n\tEnd of job queue:900\nBackfilling stats (WARNING: data obtained in "  \
    "the middle of backfilling execution.)\n"                                                      \
    "\tTotal cycles: " cycles "\n\tLast cycle when: Tue Nov 14 22:13:00 2023 (" time               \
    ")\n\tLast cycle: 1000\n\tMean cycle: " mean "\n"                                              \
    "\tLast depth cycle: " depth "\n\tLast depth cycle (try sched): " depth                        \
    "\n\tLast queue length: 2000\n" exits

static const struct period always = {0, NEVER};
static const struct scheduler_settings usual = {
    .backfill = true, .bf_interval = 30, .bf_max_job_test = 500};

static struct scheduler_health health_of(const char *text, struct period window,
                                         const struct scheduler_settings *settings)
{
    struct records *records = records_create();
    assert_true(sdiag_parse("sdiag", text, records, NULL));
    struct scheduler_health health =
        scheduler_health_of(records->scheduler_reports, window, settings);
    records_destroy(records);
    return health;
}

TEST(counters_are_summed_across_a_reset_in_any_order)
{
    const char *series = REPORT("1700000300", "1700000250", "5", "4000000", "2000", "")
        REPORT("1700000100", "1700000000", "10", "1000000", "2000", "")
            REPORT("1700000200", "1700000000", "15", "2000000", "2000", "")
                REPORT("1700000200", "1700000000", "15", "2000000", "2000", "");
    struct scheduler_health health = health_of(series, always, &usual);
    assert_true(health.reports == 3 && health.resets == 1 && health.jobs_submitted == 20);
    assert_true(health.backfill.cycles == 20 && health.main.cycles == 1800);
    assert_float_equal(health.backfill.mean, 2.5, 1e-6);
    assert_null(health.setting);
    assert_int_equal(
        health_of(series, (struct period){1700000150, 1700000250}, &usual).backfill.cycles, 5);
}

TEST(the_commonest_early_exit_names_the_setting)
{
    struct scheduler_health health =
        health_of(REPORT("1700000100", "1700000000", "40", "9", "90",
                         "Backfill exit\n\tEnd of job queue: 6\n\tHit bf_max_job_test: 4\n\tSystem "
                         "state changed:30\n"),
                  always, NULL);
    assert_string_equal(health.setting, "bf_continue");
    assert_non_null(strstr(health.finding, "30 of 40"));
}

TEST(without_exits_the_depth_and_the_settings_name_it)
{
    const char *report = REPORT("1700000100", "1700000000", "40", "9", "500", "");
    assert_string_equal(health_of(report, always, &usual).setting, "bf_max_job_test");
    assert_null(health_of(report, always, NULL).setting);
    assert_int_equal(health_of(report, always, NULL).short_passes, 1);
}

TEST(json_numbers_may_be_plain_or_wrapped)
{
    struct scheduler_health health =
        health_of("{\"statistics\": {\"req_time\": 1700000100, \"bf_cycle_counter\": 3}}\n"
                  "{\"statistics\": {\"req_time\": {\"set\": true, \"number\": 1700000200}, "
                  "\"bf_cycle_counter\": 7, \"bf_exit\": {\"bf_max_time\": 7}}}",
                  always, &usual);
    assert_true(health.reports == 2 && health.backfill.cycles == 7);
    assert_string_equal(health.setting, "bf_max_time");
}

TEST(old_reports_have_dates_without_epochs)
{
    g_setenv("TZ", "UTC0", TRUE);
    struct scheduler_health health = health_of(
        "sdiag output at Tue Nov 14 22:13:20 2023\nBackfilling stats\n  Last cycle when: N/A\n",
        always, NULL);
    assert_int_equal(health.period.start, 1700000000);
}

TEST(cut_and_foreign_text_is_not_taken_for_a_report)
{
    g_autoptr(GError) error = NULL;
    struct records *records = records_create();
    assert_false(sdiag_parse("saved", "sdiag output at x (1700000000)\nJobs submitted: 4\n",
                             records, &error));
    assert_error_says(error, "saved holds no whole report");
    g_clear_error(&error);
    assert_false(sdiag_parse("saved", "sdiag output at x (1700000000)\nJobs submitted: 1,234\n",
                             records, &error));
    assert_error_says(error, "saved:2:");
    records_destroy(records);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_are_summed_across_a_reset_in_any_order),
        cmocka_unit_test(the_commonest_early_exit_names_the_setting),
        cmocka_unit_test(without_exits_the_depth_and_the_settings_name_it),
        cmocka_unit_test(json_numbers_may_be_plain_or_wrapped),
        cmocka_unit_test(old_reports_have_dates_without_epochs),
        cmocka_unit_test(cut_and_foreign_text_is_not_taken_for_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
