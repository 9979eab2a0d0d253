#include "audit/model/hostlist.h"

#include "tests/support/unit.h"

static void assert_expands(const char *list, const char *expected)
{
    g_autoptr(GPtrArray) names = hostlist_expand(list, NULL);
    assert_non_null(names);
    g_ptr_array_add(names, NULL);
    g_autofree char *joined = g_strjoinv(" ", (char **)names->pdata);
    assert_string_equal(joined, expected);
}

static void assert_refused(const char *list, const char *words)
{
    g_autoptr(GError) error = NULL;
    assert_null(hostlist_expand(list, &error));
    assert_error_says(error, words);
}

static void assert_folds(const char *names, const char *expected)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    g_autoptr(GString) out = g_string_new("");
    hostlist_format((const char *const *)list, g_strv_length(list), out);
    assert_string_equal(out->str, expected);
    assert_expands(out->str, names);
}

TEST(ranges_keep_the_padding_of_their_first_number)
{
    assert_expands("n[8-10,007-008]", "n8 n9 n10 n007 n008");
    assert_expands("n[98-100]", "n98 n99 n100");
}

TEST(brackets_multiply_and_may_have_a_suffix)
{
    assert_expands("r[1-2]n[1,3]-ib,x", "r1n1-ib r1n3-ib r2n1-ib r2n3-ib x");
}

TEST(commas_and_spaces_separate_names)
{
    assert_expands(" a,,b c\t", "a b c");
    assert_expands("", "");
}

TEST(malformed_lists_are_refused)
{
    const char *lists[] = {"n[1",  "n[]",   "n[3-1]", "n[1-]",
                           "n[a]", "n[1,]", "n[[1]]", "n[1234567890123456789]"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        assert_refused(lists[i], "malformed range");
    assert_refused("n1]", "without a [");
    g_autofree char *long_name = g_strnfill(256, 'n');
    assert_refused(long_name, "255 characters");
}

TEST(huge_lists_are_refused_before_they_are_expanded)
{
    size_t count = 0;
    assert_true(hostlist_count("r[1-1024]n[1-1024]", &count, NULL));
    assert_int_equal(count, HOSTLIST_MAX_NAMES);
    assert_refused("r[1-1024]n[1-1024],x", "more than 1048576 names");
    assert_refused("a[0-999999999999999999]b[0-999999999999999999]", "more than");
}

TEST(folding_can_be_undone)
{
    assert_folds("n1 n2 n3 n7 gpu1 head", "n[1-3,7],gpu1,head");
    assert_folds("n9 n10 n011 n012", "n[9-10,011-012]");
    assert_folds("n2 n1 n n n1-ib n2-ib", "n[2,1],n,n,n1-ib,n2-ib");
}

TEST(names_sort_as_the_controller_sorts_them)
{
    const char *names[] = {"a",   "n",  "n01", "n010",  "n02",  "n1",
                           "n1a", "n9", "n10", "r2n10", "r10n1"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(names); j++)
            assert_int_equal(COMPARE(hostlist_compare_names(names[i], names[j]), 0), COMPARE(i, j));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_keep_the_padding_of_their_first_number),
        cmocka_unit_test(brackets_multiply_and_may_have_a_suffix),
        cmocka_unit_test(commas_and_spaces_separate_names),
        cmocka_unit_test(malformed_lists_are_refused),
        cmocka_unit_test(huge_lists_are_refused_before_they_are_expanded),
        cmocka_unit_test(folding_can_be_undone),
        cmocka_unit_test(names_sort_as_the_controller_sorts_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
