#include "audit/model/records.h"

#include "audit/model/scheduler_report.h"

struct records *records_create(void)
{
    struct records *records = g_new0(struct records, 1);
    records->texts = texts_create();
    records->notes = g_ptr_array_new_with_free_func(g_free);
    records->jobs = ARRAY_NEW(struct job_record);
    records->tres = ARRAY_NEW(struct tres_record);
    records->assocs = ARRAY_NEW(struct assoc_record);
    records->qos = ARRAY_NEW(struct qos_record);
    records->changes = ARRAY_NEW(struct policy_change);
    records->events = ARRAY_NEW(struct event_record);
    records->reservations = ARRAY_NEW(struct reservation_record);
    records->suspensions = ARRAY_NEW(struct suspension_record);
    records->licenses = ARRAY_NEW(struct license_record);
    records->usage = ARRAY_NEW(struct usage_record);
    records->partition_outages = ARRAY_NEW(struct partition_outage);
    records->sightings = ARRAY_NEW(struct job_sighting);
    records->scheduler_reports = ARRAY_NEW(struct scheduler_report);
    return records;
}

void records_destroy(struct records *records)
{
    if (!records)
        return;
    GArray *arrays[] = {
        records->jobs,
        records->tres,
        records->assocs,
        records->qos,
        records->changes,
        records->events,
        records->reservations,
        records->suspensions,
        records->licenses,
        records->usage,
        records->partition_outages,
        records->sightings,
        records->scheduler_reports,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_ptr_array_unref(records->notes);
    texts_destroy(records->texts);
    g_free(records);
}

void records_note(struct records *records, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(records->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}
