#include "tests/support/plain_forecast.h"

#include "audit/infer/reservations.h"
#include "audit/model/bitset.h"
#include "tests/support/plain_fit.h"

struct question {
    const struct plain_plan *plan;
    const struct plain_moment *moment;
    const struct plain_entry *entry;
    struct period horizon;
};

struct readiness {
    int64_t time, room;
    int node;
};

static bool may_use(const struct question *question, int node)
{
    return status_in_service(question->moment->occupancy.nodes[node].status) &&
           bitset_has(question->entry->shape.domain->kinds, question->moment->site->kind_of[node]);
}

/* A job that is past its time limit is expected to end in the next second. */
static int64_t due_of(const struct question *question, int node, int tenant)
{
    return MAX(question->moment->occupancy.nodes[node].tenants[tenant].due,
               question->moment->now + 1);
}

static struct offer offer_at(const struct question *question, int node, int64_t time)
{
    const struct occupancy *occupancy = &question->moment->occupancy;
    struct room room;
    int gone = 0;
    while (gone < occupancy->nodes[node].tenant_count && due_of(question, node, gone) <= time)
        gone++;
    occupancy_room(occupancy, node, question->entry->shape.view, gone, &room);
    return shape_offer(&question->entry->shape, &room);
}

static int64_t room_time(const struct question *question, int node)
{
    if (offer_at(question, node, question->moment->now).cpus)
        return question->moment->now;
    for (int i = 0; i < question->moment->occupancy.nodes[node].tenant_count; i++)
        if (offer_at(question, node, due_of(question, node, i)).cpus)
            return due_of(question, node, i);
    return NEVER;
}

/* The earliest start from `time` on that meets no reservation, and no booking ahead or its own. */
static int64_t next_gap(const struct question *question, int node, int64_t time)
{
    const struct plain_moment *moment = question->moment;
    const struct plain_entry *entry = question->entry;
    const GPtrArray *bookings = question->plan->of_node[node];
    int kind = moment->site->kind_of[node];
    if (entry->own_reservation != NONE && entry->reserved[kind] == PLAIN_WHOLE_NODE)
        return NEVER;
    for (guint i = 0; i < bookings->len; i++) {
        const struct plain_booking *booking = bookings->pdata[i];
        if (plain_booking_stands(booking, moment->now) &&
            plain_place_compare(&booking->holder, &entry->place) <= 0 &&
            time < booking->period.end && time + entry->shape.seconds >= booking->period.start)
            return next_gap(question, node, booking->period.end);
    }
    for (int r = 0; r < (int)moment->history->reservations->len; r++) {
        const struct reservation *reservation = history_reservation(moment->history, r);
        if (time < reservation->period.end &&
            time + entry->shape.seconds > reservation->period.start &&
            !reservation->cpus_per_node && reservation->known_from <= moment->now &&
            plain_reservation_has(moment, r, kind) &&
            reservation_shuts_out(moment->history, reservation, entry->job))
            return next_gap(question, node, reservation->period.end);
    }
    return time;
}

static int by_readiness(const void *a, const void *b)
{
    const struct readiness *x = a;
    const struct readiness *y = b;
    return x->time != y->time   ? COMPARE(x->time, y->time)
           : x->room != y->room ? COMPARE(x->room, y->room)
                                : COMPARE(x->node, y->node);
}

/* The earliest time from which enough nodes are free. Those that have room first are taken. */
static int64_t start_by_counting(const struct question *question, GArray *nodes)
{
    g_autoptr(GArray) all = ARRAY_NEW(struct readiness);
    int wanted = question->entry->shape.request.min_nodes;
    for (int node = 0; node < question->plan->node_count; node++) {
        struct readiness ready = {0, may_use(question, node) ? room_time(question, node) : NEVER,
                                  node};
        if (ready.room != NEVER)
            g_array_append_val(all, ready);
    }
    for (int64_t time = question->horizon.start;
         (int)all->len >= wanted && time <= question->horizon.end;) {
        ARRAY_FOREACH (struct readiness, ready, all)
            ready->time = next_gap(question, ready->node, MAX(time, ready->room));
        g_array_sort(all, by_readiness);
        const struct readiness *ready = ARRAY_DATA(all, struct readiness);
        if (ready[wanted - 1].time == time) {
            for (int i = 0; i < wanted; i++)
                g_array_append_val(nodes, ready[i].node);
            return time;
        }
        time = ready[wanted - 1].time;
    }
    return NEVER;
}

/* Replaces `nodes` if it succeeds. */
static bool place_at(const struct question *question, int64_t time, GArray *nodes)
{
    g_autoptr(GArray) candidates = ARRAY_NEW(struct candidate);
    g_autoptr(GArray) chosen = ARRAY_NEW(struct candidate);
    for (int node = 0; node < question->plan->node_count; node++) {
        if (!may_use(question, node))
            continue;
        struct candidate candidate = {node, offer_at(question, node, time)};
        if (candidate.offer.cpus && next_gap(question, node, time) == time)
            g_array_append_val(candidates, candidate);
    }
    if (!layout_find(&question->entry->shape, plain_layout(question->moment, question->entry),
                     ARRAY_DATA(candidates, struct candidate), (int)candidates->len, chosen, NULL))
        return false;
    g_array_set_size(nodes, 0);
    ARRAY_FOREACH (const struct candidate, candidate, chosen)
        g_array_append_vals(nodes, &candidate->node, 1);
    return true;
}

/* Tries the last second of backfill's time slots: at doubling distances, then by halving. */
static int64_t start_by_placing(const struct question *question, GArray *nodes)
{
    int64_t grain = MAX(1, question->moment->site->cluster->scheduler.bf_resolution);
    int64_t failed = question->horizon.start;
    int64_t found = failed;
    for (int64_t step = grain; !place_at(question, found, nodes); step *= 2) {
        if (found >= question->horizon.end)
            return NEVER;
        failed = found;
        found = MIN(question->horizon.end, ((found + step) / grain + 1) * grain - 1);
    }
    while (found / grain - failed / grain > 1) {
        int64_t middle = ((failed / grain + found / grain) / 2 + 1) * grain - 1;
        if (place_at(question, middle, nodes))
            found = middle;
        else
            failed = middle;
    }
    return found;
}

int64_t plain_forecast(const struct plain_plan *plan, const struct plain_moment *moment,
                       const struct plain_entry *entry, struct period horizon, GArray *nodes)
{
    struct question question = {plan, moment, entry, horizon};
    bool any_nodes_will_do = !entry->shape.is_flexible && !entry->shape.needs_placing &&
                             plain_layout(moment, entry) == LAYOUT_ANY;
    return any_nodes_will_do ? start_by_counting(&question, nodes)
                             : start_by_placing(&question, nodes);
}
