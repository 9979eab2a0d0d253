#include "audit/input/scontrol.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    struct scontrol *scontrol = scontrol_create();
    if (scontrol_read_text(scontrol, "input", text, NULL)) {
        struct records *records = records_create();
        scontrol_complete_records(scontrol, records);
        records_destroy(records);
        cluster_destroy(scontrol_cluster(scontrol, NULL, NULL, NULL));
    }
    scontrol_destroy(scontrol);
    return 0;
}
