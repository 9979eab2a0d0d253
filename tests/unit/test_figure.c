#include "tests/support/unit.h"

#include "audit/model/figure.h"

enum { MARCH_2 = 1772409600 };

TEST(amounts_keep_two_or_three_digits)
{
    const struct {
        double amount;
        const char *text;
    } cases[] = {{0, "0"},       {0.004, "<0.01"}, {0.25, "0.25"},  {7.52, "7.5"},
                 {9.97, "10"},   {2310, "2,310"},  {9999.7, "10k"}, {99700, "100k"},
                 {999800, "1M"}, {1.24e6, "1.2M"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(figure_rounded(cases[i].amount).text, cases[i].text);
    assert_string_equal(figure_count(-1212408).text, "-1,212,408");
    assert_string_equal(figure_of(1, "job").text, "1 job");
}

TEST(only_none_is_0_percent_and_only_all_is_100)
{
    assert_string_equal(figure_percent(0).text, "0%");
    assert_string_equal(figure_percent(1e-9).text, "<0.1%");
    assert_string_equal(figure_percent(0.0254).text, "2.5%");
    assert_string_equal(figure_percent(0.99999).text, "99.9%");
    assert_string_equal(figure_percent(1).text, "100%");
}

TEST(waits_change_unit_before_they_round_up_to_it)
{
    assert_string_equal(figure_wait(76).text, "76s");
    assert_string_equal(figure_wait(HOUR - 1).text, "1h");
    assert_string_equal(figure_wait(3.5 * DAY).text, "3.5d");
}

TEST(a_period_of_whole_days_names_its_last_day)
{
    assert_string_equal(figure_period((struct period){MARCH_2, MARCH_2 + DAY}).text, "Mar 2");
    assert_string_equal(figure_period((struct period){MARCH_2, MARCH_2 + 7 * DAY}).text, "Mar 2-8");
    assert_string_equal(figure_period((struct period){MARCH_2 - 7 * DAY, MARCH_2}).text,
                        "Feb 23-Mar 1");
    assert_string_equal(figure_period((struct period){MARCH_2, MARCH_2 + HOUR}).text,
                        "Mar 2 00:00-01:00");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amounts_keep_two_or_three_digits),
        cmocka_unit_test(only_none_is_0_percent_and_only_all_is_100),
        cmocka_unit_test(waits_change_unit_before_they_round_up_to_it),
        cmocka_unit_test(a_period_of_whole_days_names_its_last_day),
    };
    g_setenv("TZ", "UTC", TRUE);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
