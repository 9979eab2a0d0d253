#include "audit/input/sdiag.h"
#include "audit/tally/scheduler_health.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    struct records *records = records_create();
    struct scheduler_settings settings = {
        .backfill = true, .bf_interval = 30, .bf_max_job_user = 2};
    sdiag_parse("input", text, records, NULL);
    scheduler_health_of(records->scheduler_reports, (struct period){0, NEVER}, &settings);
    records_destroy(records);
    return 0;
}
