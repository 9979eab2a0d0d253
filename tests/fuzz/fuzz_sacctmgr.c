#include "audit/input/line_reader.h"
#include "audit/input/sacct.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) input = line_reader_array();
    g_autoptr(GPtrArray) none = line_reader_array();
    g_ptr_array_add(
        input, line_reader_from_text("input", g_string_new_len((const char *)data, (gssize)size)));
    records_destroy(sacct_read_outputs(&(struct sacct_source){0}, none, input, NULL));
    return 0;
}
