#include "audit/input/database/tables.h"

#include "audit/input/policy_columns.h"
#include "audit/input/txn_log.h"

bool tables_granted(const struct session *session, struct records *records, const char *query_name,
                    const char *cost)
{
    g_autofree char *missing = session_missing_table(session, query_name);
    if (missing)
        records_note(records, "Table %s is missing, or SELECT on it is not granted, so %s.",
                     missing, cost);
    return !missing;
}

static void add_tres(struct row *row, void *context)
{
    struct records *records = context;
    struct tres_record tres = {.id = row_uint32(row, 0)};
    tres.type = row_intern(row, 1, records->texts);
    tres.name = row_intern(row, 2, records->texts);
    g_array_append_val(records->tres, tres);
}

/* Both tables' rows start with the id, mod_time and deleted. */
static struct policy read_policy(struct row *row, enum owner_kind owner, struct texts *texts)
{
    struct policy policy = {.modified = row_time(row, 1), .deleted = row_number(row, 2) != 0};
    for (unsigned i = 3; i < row->count; i++) {
        const char *value = row_text(row, i);
        int field = *value ? policy_column_field(owner, row->cells[i].name) : NONE;
        if (field != NONE)
            policy.fields[field] = policy_column_value(texts, field, value);
    }
    return policy;
}

static void add_assoc(struct row *row, void *context)
{
    struct records *records = context;
    struct assoc_record assoc = {.id = row_uint32(row, 0)};
    assoc.user = row_intern(row, 3, records->texts);
    assoc.account = row_intern(row, 4, records->texts);
    assoc.parent_account = row_intern(row, 5, records->texts);
    assoc.partition = row_intern(row, 6, records->texts);
    assoc.policy = read_policy(row, OWNER_ASSOC, records->texts);
    g_array_append_val(records->assocs, assoc);
}

static void add_qos(struct row *row, void *context)
{
    struct records *records = context;
    struct qos_record qos = {.id = row_uint32(row, 0), .name = row_intern(row, 3, records->texts)};
    qos.policy = read_policy(row, OWNER_QOS, records->texts);
    g_array_append_val(records->qos, qos);
}

static void add_transaction(struct row *row, void *records)
{
    txn_log_add(records, row_time(row, 0), row_uint32(row, 1), row_text(row, 2), row_text(row, 3));
}

static void add_event(struct row *row, void *context)
{
    struct records *records = context;
    struct event_record event = {
        .start = row_time(row, 0), .end = row_time(row, 1), .state = row_uint32(row, 2)};
    event.node = row_intern(row, 3, records->texts);
    event.cluster_nodes = row_intern(row, 4, records->texts);
    event.reason = row_intern(row, 5, records->texts);
    event.tres = row_intern(row, 6, records->texts);
    g_array_append_val(records->events, event);
}

static void add_reservation(struct row *row, void *context)
{
    struct records *records = context;
    struct reservation_record reservation = {.start = row_time(row, 0),
                                             .end = row_time(row, 1),
                                             .flags = row_number(row, 2),
                                             .id = row_uint32(row, 3)};
    reservation.name = row_intern(row, 4, records->texts);
    reservation.nodelist = row_intern(row, 5, records->texts);
    reservation.tres = row_intern(row, 6, records->texts);
    reservation.assocs = comma_list_add(records->texts, row_text(row, 7));
    g_array_append_val(records->reservations, reservation);
}

static void add_license(struct row *row, void *context)
{
    struct records *records = context;
    struct license_record license = {row_intern(row, 0, records->texts), row_uint32(row, 1)};
    g_array_append_val(records->licenses, license);
}

static void add_suspension(struct row *row, void *context)
{
    struct job_rows *rows = context;
    int job = job_rows_find(rows, row_number(row, 0));
    struct suspension_record suspension = {row_time(row, 1), row_time(row, 2), (uint32_t)job};
    if (job != NONE)
        g_array_append_val(rows->records->suspensions, suspension);
}

struct table_reader {
    enum table table; /* TABLES if its coverage is not kept */
    const char *rows_query, *span_query;
    row_visitor *add;
    const char *cost; /* of doing without it; NULL if it is needed */
};

static bool read_table(struct session *session, struct records *records,
                       const struct table_reader *reader, struct query query, void *context,
                       GError **error)
{
    if (reader->cost && !tables_granted(session, records, reader->rows_query, reader->cost))
        return true;
    uint64_t span[2] = {0, 0};
    if (reader->span_query &&
        !session_select_pair(session, (struct query){.name = reader->span_query}, span, error))
        return false;
    if (reader->table != TABLES)
        records->coverage[reader->table] = (struct coverage){
            true, (int64_t)MIN(span[0], UINT32_MAX), (int64_t)MIN(span[1], UINT32_MAX)};
    query.name = reader->rows_query;
    return session_select(session, query, reader->add, context, error);
}

bool tables_read_assocs(struct session *session, struct records *records, GError **error)
{
    static const struct table_reader READER = {TABLE_ASSOCS, "assocs", NULL, add_assoc, NULL};
    return read_table(session, records, &READER, (struct query){0}, records, error);
}

bool tables_read_context(struct session *session, struct records *records, GError **error)
{
    static const struct table_reader READERS[] = {
        {TABLE_TRES, "tres", NULL, add_tres, NULL},
        {TABLE_QOS, "qos", NULL, add_qos, NULL},
        {TABLE_TRANSACTIONS, "transactions", "transaction_span", add_transaction,
         "past limits are unknown"},
        {TABLE_EVENTS, "events", "event_span", add_event, "nodes that were down look free"},
        {TABLE_RESERVATIONS, "reservations", "reservation_span", add_reservation,
         "reserved nodes look free"},
        {TABLES, "licenses", NULL, add_license, "licences that slurmdbd serves are unknown"},
    };
    struct query query = {.window = records->window};
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++)
        if (!read_table(session, records, &READERS[i], query, records, error))
            return false;
    return true;
}

bool tables_read_suspensions(struct session *session, struct job_rows *rows, GError **error)
{
    static const struct table_reader READER = {TABLE_SUSPENSIONS, "suspensions", "suspension_span",
                                               add_suspension, "suspended jobs seem to run"};
    const GArray *keys = rows->keys;
    struct query query = {.low = keys->len ? g_array_index(keys, uint64_t, 0) : 0,
                          .high = keys->len ? g_array_index(keys, uint64_t, keys->len - 1) : 0};
    return read_table(session, rows->records, &READER, query, rows, error);
}
