#include "audit/model/slurm_text.h"

#include <string.h>

#include "tests/support/unit.h"

/* NONE if `parse` refuses the text. */
static int64_t parsed(bool (*parse)(const char *, int64_t *), const char *text)
{
    int64_t value = 0;
    return parse(text, &value) ? value : NONE;
}

TEST(durations_have_six_forms)
{
    assert_int_equal(parsed(duration_parse, "90"), 90 * MINUTE);
    assert_int_equal(parsed(duration_parse, "2:03"), 123);
    assert_int_equal(parsed(duration_parse, "1:02:03"), HOUR + 123);
    assert_int_equal(parsed(duration_parse, "2-3"), 2 * DAY + 3 * HOUR);
    assert_int_equal(parsed(duration_parse, "2-3:04"), 2 * DAY + 3 * HOUR + 240);
    assert_int_equal(parsed(duration_parse, "2-03:04:05"), 2 * DAY + 3 * HOUR + 245);
    assert_int_equal(parsed(duration_parse, "infinite"), NEVER);
    const char *bad[] = {"", "1h", "1-", "1:2:3:4", "1-2-3", "-2", "99999999999999999999"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_int_equal(parsed(duration_parse, bad[i]), NONE);
}

TEST(time_limits_round_up_to_minutes)
{
    uint32_t minutes = 0;
    assert_true(time_limit_parse("1:01", &minutes));
    assert_int_equal(minutes, 2);
    assert_true(time_limit_parse("-1", &minutes));
    assert_int_equal(minutes, UNLIMITED);
}

TEST(sizes_step_by_1024)
{
    assert_int_equal(parsed(memory_parse, "4096"), 4096);
    assert_int_equal(parsed(memory_parse, "1.50G"), 1536);
    assert_int_equal(parsed(memory_parse, "112.50T"), 117964800);
    assert_int_equal(parsed(memory_parse, "4gb"), 4096);
    assert_int_equal(parsed(memory_parse, "1025K"), 2);
    assert_int_equal(parsed(count_parse, "1.50K"), 1536);
    const char *bad[] = {"", "G", "4X", "4 ", "4GG", "-4", "1e9", "99999999999P"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_int_equal(parsed(memory_parse, bad[i]), NONE);
}

TEST(tres_skip_markers_and_junk_and_cap_counts)
{
    const char *tres = ",x=1,3=18446744073709551614,4=,1=4,5=18446744073709551612,6=-1,"
                       "7=99999999999999999999,1001=2";
    assert_int_equal(tres_count(tres, 1), 4);
    assert_int_equal(tres_count(tres, 1001), 2);
    assert_int_equal(tres_count(tres, 5), TRES_COUNT_MAX);
    for (uint32_t id = 2; id <= 7; id += id == 4 ? 2 : 1)
        assert_int_equal(tres_count(tres, id), 0);
}

TEST(task_lists_have_runs_and_steps)
{
    const char *cursor = "3-5,9,8-2,1-4:0,11-19:2%4";
    g_autoptr(GString) seen = g_string_new("");
    for (uint32_t first = 0, last = 0, step = 0; task_list_next(&cursor, &first, &last, &step);)
        g_string_append_printf(seen, "%u-%u:%u ", first, last, step);
    assert_string_equal(seen->str, "3-5:1 9-9:1 11-19:2 ");
}

TEST(a_mask_counts_tasks_from_its_last_digit)
{
    g_autoptr(GString) out = g_string_new("");
    task_list_from_mask("0x8239", strlen("0x8239"), out);
    assert_string_equal(out->str, "0,3-5,9,15");
}

TEST(sizes_and_durations_read_well)
{
    char buffer[SHORT_TEXT];
    assert_string_equal(memory_text(0, buffer), "0M");
    assert_string_equal(memory_text(5000, buffer), "5000M");
    assert_string_equal(memory_text(4096, buffer), "4G");
    assert_string_equal(memory_text(474000, buffer), "463G");
    assert_string_equal(memory_text(2 << 20, buffer), "2T");
    assert_string_equal(duration_text(0, buffer), "0s");
    assert_string_equal(duration_text(104, buffer), "1m44s");
    assert_string_equal(duration_text(HOUR + 59, buffer), "1h");
    assert_string_equal(duration_text(2 * DAY + 3 * HOUR + 100, buffer), "2d3h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_have_six_forms),
        cmocka_unit_test(time_limits_round_up_to_minutes),
        cmocka_unit_test(sizes_step_by_1024),
        cmocka_unit_test(tres_skip_markers_and_junk_and_cap_counts),
        cmocka_unit_test(task_lists_have_runs_and_steps),
        cmocka_unit_test(a_mask_counts_tasks_from_its_last_digit),
        cmocka_unit_test(sizes_and_durations_read_well),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
