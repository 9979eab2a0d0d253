#include "audit/model/features.h"
#include "tests/fuzz/fuzz.h"

/* What a constraint is divided into must itself be a plain expression. */
static void assert_plain(const char *expression)
{
    static const char *const node[] = {"a", "b", NULL};
    g_autofree char *or_true = g_strconcat(expression, "|a", NULL);
    g_assert(!*expression || features_satisfy(node, or_true));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    struct feature_request request;
    features_satisfy(NULL, text);
    feature_request_parse(&request, text);
    assert_plain(request.every_node);
    for (char **choice = request.all_alike; choice && *choice; choice++)
        assert_plain(*choice);
    for (int i = 0; i < request.quota_count; i++)
        assert_plain(request.quotas[i].expression);
    feature_request_clear(&request);
    return 0;
}
