#include "audit/input/config_file.h"

#include <string.h>

#include "tests/support/text_files.h"
#include "tests/support/unit.h"

static bool collect(const struct config_line *line, void *seen, GError **error G_GNUC_UNUSED)
{
    for (size_t i = 0; i < line->count; i++)
        g_string_append_printf(seen, "%s=<%s>", line->pairs[i].key, line->pairs[i].value);
    g_string_append_printf(seen, "@%d ", line->number);
    return true;
}

static void assert_reads(const char *text, const char *expected)
{
    g_autoptr(GString) seen = g_string_new("");
    assert_true(config_file_read(text_files_write("main.conf", text), collect, seen, NULL));
    assert_string_equal(seen->str, expected);
}

static GError *refusal(const char *path)
{
    g_autoptr(GString) seen = g_string_new("");
    GError *error = NULL;
    assert_false(config_file_read(path, collect, seen, &error));
    return error;
}

static void assert_refused(const char *text, const char *words)
{
    g_autoptr(GError) error = refusal(text_files_write("main.conf", text));
    assert_error_says(error, words);
}

TEST(pairs_may_be_spaced_quoted_or_empty)
{
    assert_reads("A = 1\tb=\"x y\"  C==z\n\nD=\"\" E=", "A=<1>b=<x y>C=<=z>@1 D=<>E=<>@3 ");
}

TEST(a_comment_starts_even_in_quotes_unless_escaped)
{
    assert_reads("# all\nA=\"x#y\"\nB=x\\#y\\\\ # end\n", "A=<\"x>@2 B=<x#y\\>@3 ");
}

TEST(a_backslash_joins_lines_without_a_space)
{
    assert_reads("A=x,\\\ny \\  # why\n B=2\nC=3\\", "A=<x,y>B=<2>@1 C=<3>@4 ");
}

TEST(a_file_saved_on_windows_reads_the_same)
{
    assert_reads("\xef\xbb\xbf"
                 "A=x,\\\r\ny\r\nB=2\r\n",
                 "A=<x,y>@1 B=<2>@3 ");
}

TEST(a_lone_carriage_return_ends_a_line)
{
    assert_reads("A=1 # x\rB=2\r\rC=3\r", "A=<1>@1 B=<2>@2 C=<3>@4 ");
}

TEST(includes_are_found_beside_the_main_file)
{
    text_files_write("alpha.conf", "B=2");
    assert_reads("ClusterName=Alpha\ninclude %c.conf\nINCLUDE /no/such/folder/alpha.conf # copy\n",
                 "ClusterName=<Alpha>@1 B=<2>@1 B=<2>@1 ");
    assert_refused("A=1\nInclude gone.conf", "main.conf, line 2: cannot read the included file");
}

TEST(an_error_does_not_quote_what_may_be_a_password)
{
    g_autoptr(GError) error = refusal(text_files_write("main.conf", "\nStoragePass=open sesame"));
    assert_error_says(error, "line 2: word 2 is not of the form Key=Value");
    assert_null(strstr(error->message, "sesame"));
}

TEST(input_past_a_limit_is_refused)
{
    g_autofree char *long_line = g_strnfill(CONFIG_MAX_LINE + 1, 'x');
    g_autoptr(GString) many = g_string_new("");
    text_files_write("empty.conf", "");
    for (int i = 0; i <= CONFIG_MAX_INCLUDES; i++)
        g_string_append(many, "Include empty.conf\n");
    assert_refused(long_line, "longer than 1048576 bytes");
    assert_refused("Include main.conf", "nested more than 16 deep");
    assert_refused(many->str, "more than 10000 files");
}

TEST(what_is_not_a_text_file_is_refused)
{
    g_autoptr(GError) endless = refusal("/dev/zero");
    g_autoptr(GError) folder = refusal("tests");
    assert_error_says(endless, "not plain text");
    assert_error_says(folder, "Is a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(pairs_may_be_spaced_quoted_or_empty, text_files_remove),
        cmocka_unit_test_teardown(a_comment_starts_even_in_quotes_unless_escaped,
                                  text_files_remove),
        cmocka_unit_test_teardown(a_backslash_joins_lines_without_a_space, text_files_remove),
        cmocka_unit_test_teardown(a_file_saved_on_windows_reads_the_same, text_files_remove),
        cmocka_unit_test_teardown(a_lone_carriage_return_ends_a_line, text_files_remove),
        cmocka_unit_test_teardown(includes_are_found_beside_the_main_file, text_files_remove),
        cmocka_unit_test_teardown(an_error_does_not_quote_what_may_be_a_password,
                                  text_files_remove),
        cmocka_unit_test_teardown(input_past_a_limit_is_refused, text_files_remove),
        cmocka_unit_test_teardown(what_is_not_a_text_file_is_refused, text_files_remove),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
