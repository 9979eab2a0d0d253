#include "tests/support/unit.h"

#include "audit/cli/window.h"

/* Times are hours since the epoch, in UTC. Today began at hour 2400. */
enum { TODAY = 2400, NOW = TODAY + 6, WEEK = 7 * 24 };

static const struct window_request nothing = {NONE, NONE, false};

static struct window_request from(int start)
{
    return (struct window_request){start * HOUR, NONE, false};
}

static struct window_request between(int start, int end)
{
    return (struct window_request){start == NONE ? NONE : start * HOUR, end * HOUR, true};
}

static struct extent holding(enum extent_kind kind, int first, int last)
{
    return (struct extent){kind, {first * HOUR, last * HOUR}};
}

static void assert_window(struct window_request request, struct extent extent, int start, int end)
{
    struct period window;
    assert_true(window_choose(&request, &extent, NOW * HOUR, &window, NULL));
    assert_int_equal(window.start, start * HOUR);
    assert_int_equal(window.end, end * HOUR);
}

TEST(a_live_database_gives_its_last_seven_whole_days)
{
    assert_window(nothing, holding(EXTENT_DATABASE, 1, NOW), TODAY - WEEK, TODAY);
    assert_window(nothing, holding(EXTENT_DATABASE, 0, 0), TODAY - WEEK, TODAY);
    assert_window(between(NONE, 1200), holding(EXTENT_DATABASE, 1, NOW), 1200 - WEEK, 1200);
}

TEST(a_young_database_gives_what_it_has)
{
    assert_window(nothing, holding(EXTENT_DATABASE, TODAY - 30, NOW), TODAY - 30, TODAY);
    assert_window(nothing, holding(EXTENT_DATABASE, TODAY + 1, NOW), TODAY + 1, NOW);
}

TEST(the_window_is_cut_off_at_the_present)
{
    assert_window(between(TODAY, TODAY + 24), holding(EXTENT_DATABASE, 1, NOW), TODAY, NOW);
    assert_window(from(TODAY), holding(EXTENT_DATABASE, 1, NOW - 1), TODAY, NOW);
}

TEST(an_old_dump_ends_the_window_unless_the_end_is_given)
{
    struct extent dump = holding(EXTENT_DATABASE, 1, 1205);
    assert_window(nothing, dump, 1224 - WEEK, 1205);
    assert_window(from(100), dump, 100, 1205);
    assert_window((struct window_request){1200 * HOUR, 1224 * HOUR, false}, dump, 1200, 1205);
    assert_window(between(100, 2000), dump, 100, 2000);
}

TEST(files_give_all_that_they_hold)
{
    assert_window(nothing, holding(EXTENT_FILES, 10, 900), 10, 900);
    assert_window(between(5, 950), holding(EXTENT_FILES, 10, 900), 5, 950);
    assert_window(between(5, 950), holding(EXTENT_BUNDLE, 10, 900), 10, 900);
    assert_window(between(NONE, 800), holding(EXTENT_BUNDLE, 10, 900), 10, 800);
}

TEST(a_window_after_the_records_says_what_they_cover)
{
    g_autoptr(GError) error = NULL;
    struct window_request request = from(TODAY);
    struct extent dump = holding(EXTENT_DATABASE, 1, 24);
    struct period window;
    assert_false(window_choose(&request, &dump, NOW * HOUR, &window, &error));
    assert_error_says(error, "1970-01-01T01:00:00 to 1970-01-02T00:00:00");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_live_database_gives_its_last_seven_whole_days),
        cmocka_unit_test(a_young_database_gives_what_it_has),
        cmocka_unit_test(the_window_is_cut_off_at_the_present),
        cmocka_unit_test(an_old_dump_ends_the_window_unless_the_end_is_given),
        cmocka_unit_test(files_give_all_that_they_hold),
        cmocka_unit_test(a_window_after_the_records_says_what_they_cover),
    };
    g_setenv("TZ", "UTC", TRUE);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
