#include "audit/input/sacctmgr/periods.h"

#include <string.h>

#include "audit/input/sacctmgr/owners.h"
#include "audit/input/state_names.h"
#include "audit/input/tres_names.h"
#include "audit/model/keyed.h"

/* Also widens `coverage` to the row. */
static bool read_period(struct sacctmgr *sacctmgr, const struct sacctmgr_row *row,
                        struct period *period, text_id *tres, struct coverage *coverage,
                        GError **error)
{
    struct printed_time start;
    struct printed_time end;
    if (!printed_time_parse(&sacctmgr->zone, sacctmgr_text(sacctmgr, row, MGR_START), &start))
        return sacctmgr_bad_value(sacctmgr, row, MGR_START, "a time", error);
    if (!printed_time_parse(&sacctmgr->zone, sacctmgr_text(sacctmgr, row, MGR_END), &end))
        return sacctmgr_bad_value(sacctmgr, row, MGR_END, "a time", error);
    if (!tres_names_parse(sacctmgr->records, sacctmgr_text(sacctmgr, row, MGR_TRES),
                          TRES_AS_AMOUNTS, tres))
        return sacctmgr_bad_value(sacctmgr, row, MGR_TRES, "a list such as cpu=4,mem=8G", error);
    *period = (struct period){start.earliest,
                              end.earliest + (end.earliest < start.earliest ? end.fold : 0)};
    coverage->first = coverage->first ? MIN(coverage->first, period->start) : period->start;
    coverage->last = MAX(coverage->last, MAX(period->start, period->end));
    return true;
}

/* Listings of adjacent periods share rows, of which the later is the more complete. */
static void put(GArray *array, struct keyed *seen, text_id name, int64_t start, const void *record)
{
    int64_t key[] = {name, start};
    guint index = keyed_number(seen, key, sizeof key, NULL);
    guint size = g_array_get_element_size(array);
    g_array_set_size(array, keyed_count(seen));
    memcpy(array->data + (size_t)index * size, record, size);
}

static uint32_t event_state(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row)
{
    if (row->cells[MGR_STATE_RAW])
        return sacctmgr_number(sacctmgr, row, MGR_STATE_RAW);
    if (row->cells[MGR_NODES])
        return node_state_from_names(sacctmgr_text(sacctmgr, row, MGR_STATE));
    return g_str_equal(sacctmgr_text(sacctmgr, row, MGR_REASON), "slurmctld disconnect")
               ? NODE_BASE_DOWN
               : 0;
}

bool sacctmgr_add_events(struct sacctmgr *sacctmgr, GError **error)
{
    struct records *records = sacctmgr->records;
    struct keyed seen;
    bool ok = true;
    keyed_init(&seen, 1);
    ARRAY_FOREACH (struct sacctmgr_row, row, sacctmgr->rows[SACCTMGR_EVENTS]) {
        struct period period = {0};
        struct event_record event = {.state = event_state(sacctmgr, row),
                                     .node = sacctmgr_intern(sacctmgr, row, MGR_NODES),
                                     .cluster_nodes =
                                         sacctmgr_intern(sacctmgr, row, MGR_CLUSTER_NODES),
                                     .reason = sacctmgr_intern(sacctmgr, row, MGR_REASON)};
        ok = ok && read_period(sacctmgr, row, &period, &event.tres,
                               &records->coverage[TABLE_EVENTS], error);
        event.start = period.start;
        event.end = period.end;
        put(records->events, &seen, event.node, event.start, &event);
    }
    keyed_clear(&seen);
    return ok;
}

/* Without an ID column, all the reservations of one name share an id: the first job's, or ours. */
static void number_reservations(struct records *records, GArray *owners)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (struct reservation_record, reservation, records->reservations) {
        if (!reservation->id)
            continue;
        g_hash_table_add(listed, GUINT_TO_POINTER(reservation->id));
        g_hash_table_insert(by_name, GUINT_TO_POINTER(reservation->name),
                            GUINT_TO_POINTER(reservation->id));
    }
    ARRAY_FOREACH (struct job_owner, owner, owners) {
        void *name = GUINT_TO_POINTER(owner->reservation);
        if (!name || g_hash_table_contains(listed, GUINT_TO_POINTER(owner->reservation_id)))
            continue;
        uint32_t id = owner->reservation_id ? owner->reservation_id
                                            : SACCTMGR_FIRST_MADE_UP_ID + owner->reservation;
        if (!g_hash_table_contains(by_name, name))
            g_hash_table_insert(by_name, name, GUINT_TO_POINTER(id));
        owner->reservation_id = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name));
    }
    ARRAY_FOREACH (struct reservation_record, reservation, records->reservations) {
        uint32_t id =
            GPOINTER_TO_UINT(g_hash_table_lookup(by_name, GUINT_TO_POINTER(reservation->name)));
        if (!reservation->id)
            reservation->id = id ? id : SACCTMGR_FIRST_MADE_UP_ID + reservation->name;
    }
}

bool sacctmgr_add_reservations(struct sacctmgr *sacctmgr, GArray *owners, GError **error)
{
    struct records *records = sacctmgr->records;
    struct keyed seen;
    bool ok = true;
    keyed_init(&seen, 1);
    ARRAY_FOREACH (struct sacctmgr_row, row, sacctmgr->rows[SACCTMGR_RESERVATIONS]) {
        struct period period = {0};
        struct reservation_record reservation = {
            .flags = reservation_flags_from_names(sacctmgr_text(sacctmgr, row, MGR_FLAGS)),
            .id = sacctmgr_number(sacctmgr, row, MGR_ID),
            .name = sacctmgr_intern(sacctmgr, row, MGR_NAME),
            .nodelist = sacctmgr_intern(sacctmgr, row, MGR_NODES),
            .assocs = sacctmgr_intern(sacctmgr, row, MGR_ASSOCS),
        };
        ok = ok && read_period(sacctmgr, row, &period, &reservation.tres,
                               &records->coverage[TABLE_RESERVATIONS], error);
        reservation.start = period.start;
        reservation.end = period.end;
        put(records->reservations, &seen, reservation.name, reservation.start, &reservation);
        if (!(row->present & LISTING_BIT(MGR_NODES)))
            records->gaps |= GAP_RESERVATION_NODES;
    }
    keyed_clear(&seen);
    if (records->gaps & GAP_RESERVATION_NODES)
        records_note(records, "The reservations do not give their nodes. List them with "
                              "format=Cluster,ID,Name,Start,End,Flags,TRES,Nodes,Associations.");
    number_reservations(records, owners);
    return ok;
}

void sacctmgr_end_runaways(struct sacctmgr *sacctmgr)
{
    const GArray *rows = sacctmgr->rows[SACCTMGR_RUNAWAYS];
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    long ended = 0;
    if (!rows->len)
        return;
    ARRAY_FOREACH (struct sacctmgr_row, row, rows)
        g_hash_table_add(ids, GUINT_TO_POINTER(sacctmgr_number(sacctmgr, row, MGR_ID)));
    ARRAY_FOREACH (struct job_record, job, sacctmgr->records->jobs) {
        if (job->end || !g_hash_table_contains(ids, GUINT_TO_POINTER(job->job_id)))
            continue;
        job->end = MAX(job->start, job->submit);
        job->state = job->start ? JOB_COMPLETED : JOB_CANCELLED;
        ended++;
    }
    records_note(sacctmgr->records,
                 "sacctmgr lists %u runaway jobs, whose real ends are lost. The %ld "
                 "of them that are in the history are taken to have ended at once.",
                 rows->len, ended);
}
