#include "reports/csv_writer.h"
#include "tests/support/unit.h"

#include <time.h>

static void assert_row(struct csv_writer *writer, const char *expected)
{
    csv_writer_end_row(writer);
    assert_string_equal(csv_writer_bytes(writer), expected);
    assert_true(csv_writer_close(writer, NULL));
}

static void assert_text(const char *text, const char *expected)
{
    struct csv_writer *writer = csv_writer_create();
    csv_writer_text(writer, text);
    assert_row(writer, expected);
}

TEST(text_is_quoted_only_where_needed)
{
    assert_text("plain name", "plain name\n");
    assert_text("a,\"b\"", "\"a,\"\"b\"\"\"\n");
    assert_text("two\nlines", "\"two\nlines\"\n");
    assert_text("x;=1", "\"x;=1\"\n");
    assert_text(" padded", "\" padded\"\n");
    assert_text(NULL, "\n");
}

TEST(formulas_stay_text)
{
    assert_text("=cmd()", "'=cmd()\n");
    assert_text("+1", "'+1\n");
    assert_text("-1", "'-1\n");
    assert_text("@a", "'@a\n");
    assert_text("\t=1", "\"'\t=1\"\n");
    assert_text("'=1", "''=1\n");
}

TEST(bytes_that_are_not_utf8_are_replaced)
{
    assert_text("caf\xc3\xa9", "caf\xc3\xa9\n");
    assert_text("caf\xe9", "caf\xef\xbf\xbd\n");
}

TEST(numbers_keep_their_extremes)
{
    struct csv_writer *writer = csv_writer_create();
    csv_writer_int(writer, INT64_MIN);
    csv_writer_int(writer, 0);
    csv_writer_uint(writer, UINT64_MAX);
    csv_writer_real(writer, 100, 2);
    csv_writer_real(writer, 0.256, 2);
    csv_writer_real(writer, 100, 0);
    assert_row(writer, "-9223372036854775808,0,18446744073709551615,100,0.26,100\n");
}

TEST(times_agree_with_the_c_library_across_clock_changes)
{
    const char *zones[] = {"UTC0", "CET-1CEST,M3.5.0,M10.5.0/3", "NST3:30NDT,M3.2.0,M11.1.0",
                           "LINT-14"};
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        g_setenv("TZ", zones[i], TRUE);
        tzset();
        struct csv_writer *writer = csv_writer_create();
        g_autoptr(GString) expected = g_string_new("");
        for (time_t time = 1767225600; time < 1767225600 + 2 * YEAR; time += 3 * HOUR - 7) {
            struct tm local;
            char text[32];
            strftime(text, sizeof text, "%FT%T%z", localtime_r(&time, &local));
            g_string_append_printf(expected, "%.22s:%s,", text, text + 22);
            csv_writer_time(writer, time);
        }
        csv_writer_time(writer, 0);
        csv_writer_time(writer, NEVER);
        assert_row(writer, g_string_append(expected, ",\n")->str);
    }
}

TEST(chunks_are_joined_in_order)
{
    struct csv_writer *writer = csv_writer_create();
    struct csv_writer *chunk = csv_writer_create();
    csv_writer_header(writer, "n");
    csv_writer_int(chunk, 1);
    csv_writer_end_row(chunk);
    csv_writer_take(writer, chunk);
    csv_writer_take(writer, chunk);
    csv_writer_int(writer, 2);
    assert_row(writer, "n\n1\n2\n");
    assert_true(csv_writer_close(chunk, NULL));
}

TEST(a_full_disk_is_an_error)
{
    g_autoptr(GError) error = NULL;
    struct csv_writer *writer = csv_writer_open("/dev/full", NULL);
    csv_writer_header(writer, "n");
    assert_false(csv_writer_close(writer, &error));
    assert_error_says(error, "cannot write /dev/full: No space left");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_quoted_only_where_needed),
        cmocka_unit_test(formulas_stay_text),
        cmocka_unit_test(bytes_that_are_not_utf8_are_replaced),
        cmocka_unit_test(numbers_keep_their_extremes),
        cmocka_unit_test(times_agree_with_the_c_library_across_clock_changes),
        cmocka_unit_test(chunks_are_joined_in_order),
        cmocka_unit_test(a_full_disk_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
