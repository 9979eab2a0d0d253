#include "audit/model/features.h"

#include "tests/support/unit.h"

static const char *const node[] = {"intel", "ib", NULL};

/* `expected` is "every node; alike; quotas". */
static void assert_divides(const char *constraint, const char *expected)
{
    struct feature_request request;
    assert_true(feature_request_parse(&request, constraint));
    g_autofree char *alike = request.all_alike ? g_strjoinv(" ", request.all_alike) : g_strdup("");
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s;%s;", request.every_node, alike);
    for (int i = 0; i < request.quota_count; i++)
        g_string_append_printf(text, "%d of %s,", request.quotas[i].nodes,
                               request.quotas[i].expression);
    assert_string_equal(text->str, expected);
    feature_request_clear(&request);
}

TEST(operators_apply_from_left_to_right)
{
    assert_true(features_satisfy(node, "amd&gpu|ib"));
    assert_false(features_satisfy(node, "ib|amd&gpu"));
    assert_true(features_satisfy(node, "ib|(amd&gpu)"));
    assert_true(features_satisfy(node, "intel,!amd&!(gpu|big)"));
}

TEST(names_match_whole_and_by_case)
{
    assert_false(features_satisfy(node, "int"));
    assert_false(features_satisfy(node, "Intel"));
    assert_false(features_satisfy(NULL, "intel"));
    assert_true(features_satisfy(NULL, ""));
}

TEST(brackets_and_counts_bind_several_nodes)
{
    assert_divides("", ";;");
    assert_divides("(a|b)&c", "(a|b)&c;;");
    assert_divides("ib&[rack1|rack2]", "ib&(rack1|rack2);rack1 rack2;");
    assert_divides("[a&b|c]", "((a&b)|c);a&b c;");
    assert_divides("[(a&b)*2&c*1]", ";;2 of (a&b),1 of c,");
    assert_divides("gpu*2&ib", "ib;;2 of gpu,");
}

TEST(a_malformed_constraint_asks_for_nothing)
{
    g_autofree char *deep = g_strnfill(100000, '(');
    const char *bad[] = {"a&", "&a",  "(a",  "a)",          "[a", "[[a]]",
                         "a*", "a*0", "a b", "[a|b]&[c|d]", deep};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        struct feature_request request;
        assert_false(feature_request_parse(&request, bad[i]));
        assert_string_equal(request.every_node, "");
        assert_true(!request.all_alike && !request.quota_count);
        feature_request_clear(&request);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_apply_from_left_to_right),
        cmocka_unit_test(names_match_whole_and_by_case),
        cmocka_unit_test(brackets_and_counts_bind_several_nodes),
        cmocka_unit_test(a_malformed_constraint_asks_for_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
