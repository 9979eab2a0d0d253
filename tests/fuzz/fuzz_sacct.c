#include "audit/input/line_reader.h"
#include "audit/input/sacct.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) input = line_reader_array();
    g_autoptr(GPtrArray) none = line_reader_array();
    g_ptr_array_add(
        input, line_reader_from_text("input", g_string_new_len((const char *)data, (gssize)size)));
    struct sacct_source source = {
        .format =
            size % 4 ? NULL : "JobID,Partition,Submit,Eligible,Start,End,NodeList,NCPUS,JobName"};
    records_destroy(sacct_read_outputs(&source, input, none, NULL));
    return 0;
}
