#include "audit/model/slurm_text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    char buffer[SHORT_TEXT];
    int64_t number = 0;
    uint32_t first = 0, last = 0, step = 0;
    if (duration_parse(text, &number))
        g_assert(number >= 0 && *duration_text(number, buffer) && time_limit_parse(text, &first));
    if (memory_parse(text, &number))
        g_assert(memory_parse(memory_text(number, buffer), &number));
    if (count_parse(text, &number))
        g_assert(number >= 0 && number <= TRES_COUNT_MAX);
    for (const char *cursor = text; tres_next(&cursor, &first, &number);)
        g_assert(number >= 0 && number <= TRES_COUNT_MAX);
    for (const char *cursor = text; task_list_next(&cursor, &first, &last, &step);)
        g_assert(first <= last && step);
    g_autoptr(GString) tasks = g_string_new("");
    task_list_from_mask((const char *)data, size, tasks);
    return 0;
}
