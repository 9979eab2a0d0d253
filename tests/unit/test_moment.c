#include "tests/support/unit.h"

#include "audit/cli/moment.h"
#include "reports/folder_pattern.h"

static int64_t at(const char *iso)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso, NULL);
    return g_date_time_to_unix(time);
}

/* A Wednesday, three days after Berlin's clocks went forward. */
#define NOW at("2026-04-01T10:20:30+02:00")

static int in_berlin(void **state G_GNUC_UNUSED)
{
    return !g_setenv("TZ", "Europe/Berlin", TRUE);
}

TEST(times_are_read_as_sacct_reads_them)
{
    static const char *const cases[][2] = {
        {"2026-03-01", "2026-03-01T00:00:00+01:00"},
        {"2026-03-30T08:15", "2026-03-30T08:15:00+02:00"},
        {" 2026-03-01 08:15:07 ", "2026-03-01T08:15:07+01:00"},
        {"2026-03-01-08:15", "2026-03-01T08:15:00+01:00"},
        {"2026-03-01T08:15Z", "2026-03-01T08:15:00Z"},
        {"2026-03-01T08:15:07.250-05:00", "2026-03-01T08:15:07-05:00"},
        {"2026-03-01T08:15+0530", "2026-03-01T08:15:00+05:30"},
        {"2026-03-01Z", "2026-03-01T00:00:00Z"},
        {"8:15", "2026-04-01T08:15:00+02:00"},
        {"12:05AM", "2026-04-01T00:05:00+02:00"},
        {"3:05pm", "2026-04-01T15:05:00+02:00"},
        {"2026/03/02", "2026-03-02T00:00:00+01:00"},
        {"03/02", "2026-03-02T00:00:00+01:00"},
        {"12/24", "2025-12-24T00:00:00+01:00"},
        {"03.02.25-14:00", "2025-03-02T14:00:00+01:00"},
        {"0302", "2026-03-02T00:00:00+01:00"},
        {"030225", "2025-03-02T00:00:00+01:00"},
        {"today", "2026-04-01T00:00:00+02:00"},
        {"Midnight", "2026-04-01T00:00:00+02:00"},
        {"yesterday noon", "2026-03-31T12:00:00+02:00"},
        {"teatime", "2026-04-01T16:00:00+02:00"},
        {"now", "2026-04-01T10:20:30+02:00"},
        {"now-90", "2026-04-01T10:19:00+02:00"},
        {"now-4days", "2026-03-28T10:20:30+02:00"},
        {"now+1week", "2026-04-08T10:20:30+02:00"},
        {"1772323200", "2026-03-01T00:00:00Z"},
        {"uts1772323200", "2026-03-01T00:00:00Z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t time = 0;
        if (!moment_parse(cases[i][0], NOW, &time) || time != at(cases[i][1]))
            fail_msg("%s is not read as %s", cases[i][0], cases[i][1]);
    }
}

TEST(what_is_not_a_time_is_refused)
{
    static const char *const cases[] = {
        "",           "Z",
        "2026-02-29", "2026-13-01",
        "24/12",      "2026-03-01T24:00",
        "10:60",      "13:00pm",
        "20260301",   "02.01.2026",
        "02/01/2026", "now-3months",
        "nowhere",    "2026-03-01T08",
        "now-",       "-05:00",
        "\xff",       "1969-12-31",
        "2026",       "2026-03-01-08",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t time = 0;
        if (moment_parse(cases[i], NOW, &time))
            fail_msg("'%s' was accepted", cases[i]);
    }
}

TEST(durations_take_units_or_slurms_colons)
{
    static const struct {
        const char *text;
        int64_t seconds;
    } cases[] = {{"0", 0},          {"90", 90},          {"30m", 1800},
                 {"1h30m", 5400},   {"1.5 hours", 5400}, {"2DAYS", 172800},
                 {"1:30:00", 5400}, {"1-0", DAY}};
    int64_t seconds = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(moment_parse_duration(cases[i].text, &seconds));
        assert_int_equal(seconds, cases[i].seconds);
    }
    assert_false(moment_parse_duration("-1", &seconds));
    assert_false(moment_parse_duration("5ms", &seconds));
    assert_false(moment_parse_duration("99999999999999999999", &seconds));
}

static void assert_last(const char *unit, const char *now, const char *start, const char *end)
{
    struct period period;
    assert_true(moment_last_period(unit, at(now), &period));
    assert_int_equal(period.start, at(start));
    assert_int_equal(period.end, at(end));
}

TEST(last_periods_run_from_midnight_to_midnight_across_a_change_of_clocks)
{
    assert_last("day", "2026-03-30T00:00:00+02", "2026-03-29T00:00:00+01",
                "2026-03-30T00:00:00+02");
    assert_last("day", "2026-10-26T23:59:59+01", "2026-10-25T00:00:00+02",
                "2026-10-26T00:00:00+01");
    assert_last("week", "2026-04-05T23:00:00+02", "2026-03-23T00:00:00+01",
                "2026-03-30T00:00:00+02");
    assert_last("Month", "2026-04-30T06:00:00+02", "2026-03-01T00:00:00+01",
                "2026-04-01T00:00:00+02");
    assert_last("quarter", "2027-02-10T06:00:00+01", "2026-10-01T00:00:00+02",
                "2027-01-01T00:00:00+01");
}

TEST(a_day_with_no_midnight_starts_at_one)
{
    g_setenv("TZ", "America/Santiago", TRUE);
    assert_last("day", "2022-09-12T06:00:00-03", "2022-09-11T01:00:00-03",
                "2022-09-12T00:00:00-03");
}

static void assert_previous(const char *pattern, const char *unit, const char *expected)
{
    struct period window;
    assert_true(moment_last_period(unit, NOW, &window));
    g_autofree char *previous = folder_pattern_previous(pattern, "elm", window);
    assert_string_equal(previous ? previous : "none", expected);
}

TEST(the_previous_folder_is_one_calendar_period_back)
{
    assert_previous("{cluster}/%G-W%V", "week", "elm/2026-W12");
    assert_previous("%FT%H", "week", "2026-03-16T00");
    assert_previous("%F", "day", "2026-03-30");
    assert_previous("%F", "month", "2026-02-01");
    assert_previous("%F", "quarter", "2025-10-01");
    assert_previous("{cluster}/latest", "week", "none");
}

TEST(a_cluster_name_cannot_lead_out_of_its_folder)
{
    g_autofree char *path = folder_pattern_expand("out/{cluster}/100%%", "../%Y", NOW);
    assert_string_equal(path, "out/_.__Y/100%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(times_are_read_as_sacct_reads_them, in_berlin),
        cmocka_unit_test_setup(what_is_not_a_time_is_refused, in_berlin),
        cmocka_unit_test(durations_take_units_or_slurms_colons),
        cmocka_unit_test_setup(last_periods_run_from_midnight_to_midnight_across_a_change_of_clocks,
                               in_berlin),
        cmocka_unit_test(a_day_with_no_midnight_starts_at_one),
        cmocka_unit_test_setup(the_previous_folder_is_one_calendar_period_back, in_berlin),
        cmocka_unit_test(a_cluster_name_cannot_lead_out_of_its_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
