#include "tests/support/unit.h"

#include "reports/terminal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void assert_safe(const char *text, const char *expected)
{
    g_autofree char *safe = terminal_safe(text);
    g_autofree char *twice = terminal_safe(safe);
    assert_string_equal(safe, expected);
    assert_string_equal(twice, expected);
}

TEST(what_would_steer_a_terminal_is_spelled_out)
{
    g_autoptr(GString) right_to_left = g_string_append_unichar(g_string_new(NULL), 0x202e);
    assert_safe("a\033[2J\r\n\t\x7f", "a\\x1b[2J\\r\\n\\t\\x7f");
    assert_safe("\xc2\x9b \x9b \xe2\x82", "\\u009b \\x9b \\xe2\\x82");
    assert_safe(right_to_left->str, "\\u202e");
    assert_safe("計算 Ünal <b>", "計算 Ünal <b>");
}

TEST(wide_characters_take_two_columns_and_styles_none)
{
    assert_int_equal(terminal_width("\033[1m計算e\xcc\x81\033[0m"), 5);
}

TEST(lines_wrap_at_a_space_under_a_hanging_indent)
{
    g_autofree char *long_word = g_strnfill(88, 'x');
    g_autofree char *text = g_strdup_printf("a %s next\033", long_word);
    g_autofree char *expected = g_strdup_printf("Verdict   a %s\n          next\\x1b\n", long_word);
    g_autoptr(GString) out = g_string_new(NULL);
    terminal_wrap(out, "Verdict", 10, text);
    assert_string_equal(out->str, expected);
}

TEST(a_long_list_breaks_after_a_comma_and_loses_nothing)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < 60; i++)
        g_string_append_printf(list, "節%d,", i);
    g_autoptr(GString) out = g_string_new(NULL);
    terminal_wrap(out, "", 0, list->str);
    g_auto(GStrv) lines = g_strsplit(out->str, "\n", -1);
    for (char **line = lines; **line; line++) {
        assert_in_range(terminal_width(*line), 1, TERMINAL_COLUMNS);
        assert_true(g_str_has_suffix(*line, ","));
    }
    g_autofree char *joined = g_strjoinv("", lines);
    assert_string_equal(joined, list->str);
}

TEST(colour_needs_a_terminal_and_no_objection)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_int_equal(unlockpt(master), 0);
    FILE *terminal = fdopen(open(ptsname(master), O_WRONLY | O_NOCTTY), "w");
    FILE *file = tmpfile();
    g_setenv("TERM", "xterm", TRUE);
    g_unsetenv("NO_COLOR");
    assert_string_equal(terminal_style(terminal, STYLE_BOLD), "\033[1m");
    assert_string_equal(terminal_style(file, STYLE_BOLD), "");
    g_setenv("NO_COLOR", "1", TRUE);
    assert_string_equal(terminal_style(terminal, STYLE_BOLD), "");
    fclose(file);
    fclose(terminal);
    close(master);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_would_steer_a_terminal_is_spelled_out),
        cmocka_unit_test(wide_characters_take_two_columns_and_styles_none),
        cmocka_unit_test(lines_wrap_at_a_space_under_a_hanging_indent),
        cmocka_unit_test(a_long_list_breaks_after_a_comma_and_loses_nothing),
        cmocka_unit_test(colour_needs_a_terminal_and_no_objection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
