#include "audit/model/records.h"

#include "audit/model/scheduler_report.h"

#include <stddef.h>

static const size_t array_offsets[] = {
    offsetof(struct records, jobs),
    offsetof(struct records, tres),
    offsetof(struct records, assocs),
    offsetof(struct records, qos),
    offsetof(struct records, changes),
    offsetof(struct records, events),
    offsetof(struct records, reservations),
    offsetof(struct records, suspensions),
    offsetof(struct records, licenses),
    offsetof(struct records, usage),
    offsetof(struct records, partition_outages),
    offsetof(struct records, snapshots),
    offsetof(struct records, sightings),
    offsetof(struct records, scheduler_reports),
};

static GArray **array_at(struct records *records, size_t index)
{
    return &G_STRUCT_MEMBER(GArray *, records, array_offsets[index]);
}

const char *const table_names[TABLES + 1] = {
    "jobs",         "associations", "qos",          "tres",      "events",
    "reservations", "suspensions",  "transactions", "snapshots", NULL};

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
    records->snapshots = ARRAY_NEW(struct snapshot_record);
    records->sightings = ARRAY_NEW(struct job_sighting);
    records->scheduler_reports = ARRAY_NEW(struct scheduler_report);
    return records;
}

void records_destroy(struct records *records)
{
    if (!records)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(array_offsets); i++)
        g_array_unref(*array_at(records, i));
    g_ptr_array_unref(records->notes);
    texts_destroy(records->texts);
    g_free(records);
}

struct records *records_copy(const struct records *from)
{
    struct records *copy = records_create();
    struct records empty = *copy;
    *copy = *from;
    copy->texts = empty.texts;
    copy->notes = empty.notes;
    for (text_id id = 1; id < texts_count(from->texts); id++)
        texts_add_bytes(copy->texts, texts_get(from->texts, id), texts_length(from->texts, id));
    for (guint i = 0; i < from->notes->len; i++)
        g_ptr_array_add(copy->notes, g_strdup(from->notes->pdata[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(array_offsets); i++) {
        GArray **array = array_at(copy, i);
        *array = g_array_append_vals(*array_at(&empty, i), (*array)->data, (*array)->len);
    }
    return copy;
}

void records_note(struct records *records, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(records->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}
