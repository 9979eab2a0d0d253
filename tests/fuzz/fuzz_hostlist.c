#include "audit/model/hostlist.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_NAMES = 5000 };

/* Folding the names and expanding them again must give the same names. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    size_t count = 0;
    if (!hostlist_count(text, &count, NULL) || count > MOST_NAMES)
        return 0;
    g_autoptr(GPtrArray) names = hostlist_expand(text, NULL);
    g_autoptr(GString) folded = g_string_new("");
    hostlist_format((const char *const *)names->pdata, names->len, folded);
    g_autoptr(GPtrArray) again = hostlist_expand(folded->str, NULL);
    g_assert(again && again->len == count && names->len == count);
    for (size_t i = 0; i < count; i++)
        g_assert(hostlist_compare_names(names->pdata[i], again->pdata[i]) == 0);
    return 0;
}
