#include "audit/input/database/usage.h"

#include "audit/input/database/tables.h"

enum { DAILY_DETAIL = 60 * DAY };

struct usage_reader {
    struct records *records;
    enum owner_kind owner_kind;
};

static bool counts_minutes(const struct policy *policy)
{
    return policy->fields[POLICY_GRP_TRES_MINS] || policy->fields[POLICY_GRP_WALL];
}

/* The set of ids for which the log shows such a limit. */
static GHashTable *once_limited(const struct records *records, enum owner_kind kind)
{
    GHashTable *ids = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (struct policy_change, change, records->changes)
        if (change->owner_kind == kind && change->value &&
            (change->field == POLICY_GRP_TRES_MINS || change->field == POLICY_GRP_WALL))
            g_hash_table_add(ids, GUINT_TO_POINTER(change->owner_id));
    return ids;
}

static void add_id(GArray *ids, uint64_t id)
{
    g_array_append_val(ids, id);
}

static GArray *limited_qos(const struct records *records)
{
    g_autoptr(GHashTable) logged = once_limited(records, OWNER_QOS);
    GArray *ids = ARRAY_NEW(uint64_t);
    ARRAY_FOREACH (struct qos_record, qos, records->qos)
        if (counts_minutes(&qos->policy) ||
            g_hash_table_contains(logged, GUINT_TO_POINTER(qos->id)))
            add_id(ids, qos->id);
    return ids;
}

static GArray *limited_assocs(const struct records *records)
{
    g_autoptr(GHashTable) limited = once_limited(records, OWNER_ASSOC);
    g_autoptr(GHashTable) accounts = g_hash_table_new(NULL, NULL);
    /* Each pass reaches at least one level further down the tree. */
    for (bool grew = true; grew;) {
        grew = false;
        ARRAY_FOREACH (struct assoc_record, assoc, records->assocs) {
            void *id = GUINT_TO_POINTER(assoc->id);
            text_id parent = assoc->user ? assoc->account : assoc->parent_account;
            if (counts_minutes(&assoc->policy) ||
                g_hash_table_contains(accounts, GUINT_TO_POINTER(parent)))
                g_hash_table_add(limited, id);
            if (!assoc->user && assoc->account && g_hash_table_contains(limited, id))
                grew |= g_hash_table_add(accounts, GUINT_TO_POINTER(assoc->account));
        }
    }
    GArray *ids = ARRAY_NEW(uint64_t);
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs)
        if (g_hash_table_contains(limited, GUINT_TO_POINTER(assoc->id)))
            add_id(ids, assoc->id);
    return ids;
}

/* The middle of a month is in the same month in every time zone. */
static int64_t month_length(int64_t start)
{
    g_autoptr(GDateTime) middle = g_date_time_new_from_unix_utc(start + 15 * DAY);
    return g_date_get_days_in_month((GDateMonth)g_date_time_get_month(middle),
                                    (GDateYear)g_date_time_get_year(middle)) *
           DAY;
}

static void add_usage(struct row *row, void *context)
{
    const struct usage_reader *reader = context;
    int64_t start = row_time(row, 2);
    int64_t length = row_time(row, 3) ? row_time(row, 3) : month_length(start);
    struct usage_record usage = {.period = {start, start + length},
                                 .tres_seconds = row_number(row, 4),
                                 .owner_kind = reader->owner_kind,
                                 .owner_id = row_uint32(row, 0),
                                 .tres_id = row_uint32(row, 1)};
    g_array_append_val(reader->records->usage, usage);
}

static bool read_rollups(struct session *session, struct usage_reader reader, struct query query,
                         const char *cost, GError **error)
{
    struct records *records = reader.records;
    if (!query.ids->len || !tables_granted(session, records, query.name, cost) ||
        !tables_granted(session, records, "usage_bounds", cost))
        return true;
    query.window = records->window;
    struct query bounds = {"usage_bounds", query.window,
                           .low = (uint64_t)MAX(query.window.start - DAILY_DETAIL, 0)};
    uint64_t starts[2];
    if (!session_select_pair(session, bounds, starts, error))
        return false;
    query.low = starts[0];
    query.high = MAX(starts[0], starts[1]);
    return session_select(session, query, add_usage, &reader, error);
}

bool usage_read(struct session *session, struct records *records, GError **error)
{
    g_autoptr(GArray) assocs = limited_assocs(records);
    g_autoptr(GArray) qos = limited_qos(records);
    return read_rollups(session, (struct usage_reader){records, OWNER_ASSOC},
                        (struct query){"assoc_usage", .ids = assocs},
                        "earlier use of associations' minutes is unknown", error) &&
           read_rollups(session, (struct usage_reader){records, OWNER_QOS},
                        (struct query){"qos_usage", .ids = qos},
                        "earlier use of a QOS's minutes is unknown (Slurm keeps it from 24.11)",
                        error);
}
