#include "audit/advice/node_states.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/reservations.h"
#include "audit/replay/census.h"

struct gathering {
    struct node_row row;
    GArray *nodes;
};

static int open_reservation(const struct replay *replay, int kind)
{
    for (int r = 0; r < (int)replay->history->reservations->len; r++) {
        const struct reservation *reservation = history_reservation(replay->history, r);
        if (replay->reservation_kinds[r] && bitset_has(replay->reservation_kinds[r], kind) &&
            !reservation->cpus_per_node && reservation->period.start <= replay->now &&
            reservation->period.end > replay->now)
            return r;
    }
    return NONE;
}

/* For each node, the booking that begins first, or NULL. */
static const struct booking **first_bookings(const struct replay *replay)
{
    const struct plan *plan = &replay->supply.plan;
    const struct booking **first =
        g_new0(const struct booking *, history_node_count(replay->history));
    ARRAY_FOREACH (const struct booking, booking, plan->bookings) {
        for (uint32_t i = 0; booking->rank && i < booking->node_count; i++) {
            int node = ARRAY_DATA(plan->nodes, int)[booking->first_node + i];
            if (!first[node] || booking->period.start < first[node]->period.start)
                first[node] = booking;
        }
    }
    return first;
}

static text_id *outage_reasons(const struct replay *replay)
{
    const struct history *history = replay->history;
    text_id *reasons = g_new0(text_id, history_node_count(history));
    ARRAY_FOREACH (const struct event_record, event, history->records->events) {
        int node =
            event->node && event->start <= replay->now && (!event->end || event->end > replay->now)
                ? node_number(history, records_text(history->records, event->node))
                : NONE;
        if (node != NONE)
            reasons[node] = event->reason;
    }
    return reasons;
}

static enum node_use use_of(const struct replay *replay, int node, const struct room *room,
                            bool booked)
{
    enum node_status status = replay->supply.occupancy.nodes[node].status;
    if (!status_in_service(status))
        return status >= NODE_DOWN ? USE_DOWN : USE_DRAINING;
    if (status == NODE_POWERED_DOWN)
        return USE_POWERED_DOWN;
    if (room->free[RESOURCE_CPU] <= 0 && room->free[RESOURCE_GPU] <= 0)
        return USE_FULL;
    if (open_reservation(replay, room->kind) != NONE)
        return USE_RESERVED;
    return room_is_stranded(replay->site, room) ? USE_STRANDED : booked ? USE_KEPT : USE_FREE;
}

static struct gathering *gathering_for(GArray *all, const struct node_row *key)
{
    ARRAY_FOREACH (struct gathering, gathering, all)
        if (gathering->row.group == key->group && gathering->row.use == key->use &&
            gathering->row.reservation == key->reservation && gathering->row.reason == key->reason)
            return gathering;
    struct gathering fresh = {*key, ARRAY_NEW(int)};
    g_array_append_val(all, fresh);
    return &ARRAY_DATA(all, struct gathering)[all->len - 1];
}

static void note_booking(struct gathering *gathering, const struct booking *booking)
{
    struct node_row *row = &gathering->row;
    row->kept_for_others |= gathering->nodes->len && row->kept_for != booking->job;
    if (gathering->nodes->len && row->kept_from <= booking->period.start)
        return;
    row->kept_for = booking->job;
    row->kept_from = booking->period.start;
}

static void add_node(GArray *all, const struct replay *replay, int node,
                     const struct booking *booking, text_id reason)
{
    struct room room;
    occupancy_room(&replay->supply.occupancy, node, PLAIN_VIEW, 0, &room);
    enum node_use use = use_of(replay, node, &room, booking != NULL);
    struct gathering *gathering = gathering_for(
        all, &(struct node_row){
                 .group = replay->site->kinds[room.kind].group,
                 .use = use,
                 .reservation = use == USE_RESERVED ? open_reservation(replay, room.kind) : NONE,
                 .reason = use == USE_DOWN || use == USE_DRAINING ? reason : 0});
    if (use == USE_KEPT && booking)
        note_booking(gathering, booking);
    gathering->row.empty += !replay->supply.occupancy.nodes[node].tenant_count;
    for (int r = 0; r < RESOURCES; r++)
        gathering->row.free[r] += MAX(0, room.free[r]);
    g_array_append_val(gathering->nodes, node);
}

static int by_group_and_use(const void *a, const void *b)
{
    const struct node_row *x = a;
    const struct node_row *y = b;
    return x->group != y->group ? COMPARE(x->group, y->group) : COMPARE(x->use, y->use);
}

GArray *node_states_gather(const struct replay *replay, const uint64_t *kinds)
{
    g_autoptr(GArray) all = ARRAY_NEW(struct gathering);
    g_autofree const struct booking **bookings = first_bookings(replay);
    g_autofree text_id *reasons = outage_reasons(replay);
    GArray *rows = ARRAY_NEW(struct node_row);
    for (int node = 0; node < history_node_count(replay->history); node++) {
        int kind = replay->site->kind_of[node];
        if (kind != NONE && bitset_has(kinds, kind) &&
            replay->supply.occupancy.nodes[node].status < NODE_FUTURE)
            add_node(all, replay, node, bookings[node], reasons[node]);
    }
    ARRAY_FOREACH (struct gathering, gathering, all) {
        gathering->row.nodes = node_set_of(replay->history, gathering->nodes);
        g_array_append_val(rows, gathering->row);
        g_array_unref(gathering->nodes);
    }
    g_array_sort(rows, by_group_and_use);
    return rows;
}
