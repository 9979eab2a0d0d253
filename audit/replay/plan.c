#include "audit/replay/plan.h"

void plan_init(struct plan *plan, int node_count)
{
    *plan = (struct plan){0,
                          ARRAY_NEW(struct booking),
                          g_array_new(FALSE, FALSE, sizeof(struct link)),
                          g_array_new(FALSE, FALSE, sizeof(int)),
                          g_array_new(FALSE, FALSE, sizeof(int)),
                          g_new0(int32_t, node_count),
                          g_new0(uint32_t, node_count),
                          g_new0(uint32_t, node_count),
                          0};
    g_array_set_size(plan->links, 1);
}

void plan_clear(struct plan *plan)
{
    g_array_unref(plan->bookings);
    g_array_unref(plan->links);
    g_array_unref(plan->nodes);
    g_array_unref(plan->booked);
    g_free(plan->chain_of);
    g_free(plan->solid_from);
    g_free(plan->solid_until);
}

void plan_restart(struct plan *plan, int64_t time)
{
    ARRAY_FOREACH (const int, node, plan->booked)
        plan->chain_of[*node] = (int32_t)(plan->solid_until[*node] = 0);
    plan->solid_for = 0;
    plan->made_at = time;
    plan->bookings->len = plan->nodes->len = plan->booked->len = 0;
    plan->links->len = 1;
}

static void add_solid(struct plan *plan, int node, uint32_t from, uint32_t until)
{
    bool first = !plan->solid_until[node];
    if (!first && (from > plan->solid_until[node] || until < plan->solid_from[node]))
        return;
    plan->solid_from[node] = first ? from : MIN(from, plan->solid_from[node]);
    plan->solid_until[node] = MAX(until, plan->solid_until[node]);
}

void plan_cancel(struct plan *plan, struct booking *booking)
{
    booking->rank = NULL;
    plan->solid_for = LAST_RANK;
}

void plan_book(struct plan *plan, struct booking booking, const int *nodes, int count)
{
    struct link link = {(int32_t)plan->bookings->len, NONE};
    guint booked = plan->booked->len;
    booking.first_node = plan->nodes->len;
    booking.node_count = (uint32_t)count;
    g_array_append_val(plan->bookings, booking);
    g_array_append_vals(plan->nodes, nodes, (guint)count);
    g_array_set_size(plan->booked, booked + (guint)count);
    for (int i = 0; i < count; i++) {
        int32_t *chain = &plan->chain_of[nodes[i]];
        add_solid(plan, nodes[i], (uint32_t)booking.period.start,
                  (uint32_t)MIN(booking.period.end, UNSET));
        if (!*chain)
            g_array_index(plan->booked, int, booked++) = nodes[i];
        if (*chain != link.previous) {
            link.previous = *chain;
            g_array_append_val(plan->links, link);
        }
        *chain = (int32_t)plan->links->len - 1;
    }
    plan->booked->len = booked;
    plan->solid_for = MAX(plan->solid_for, *booking.rank);
}

/* Declares `booking`, each standing one of a chain in turn. */
#define CHAIN_FOREACH(plan, chain)                                                                 \
    for (const struct booking *booking = NULL; next_booking(plan, &(chain), &booking);)

static bool next_booking(const struct plan *plan, int32_t *chain, const struct booking **booking)
{
    while (*chain) {
        const struct link *link = &g_array_index(plan->links, struct link, *chain);
        *booking = &g_array_index(plan->bookings, struct booking, link->booking);
        *chain = link->previous;
        if ((*booking)->rank)
            return true;
    }
    return false;
}

/* A job may borrow a booked node only if its time limit ends before the booking begins. */
static int32_t shortest_shut_out(const struct plan *plan, const struct booking *booking)
{
    return (int32_t)CLAMP(booking->period.start - plan->made_at, 0, INT32_MAX - 1);
}

bool plan_next_hold(const struct plan *plan, int32_t chain, struct hold *hold)
{
    *hold = (struct hold){hold->shortest, hold->shortest, LAST_RANK};
    CHAIN_FOREACH (plan, chain) {
        int32_t shortest = shortest_shut_out(plan, booking);
        if (shortest < hold->beyond &&
            (*booking->rank < hold->rank ||
             (*booking->rank == hold->rank && shortest < hold->shortest)))
            *hold = (struct hold){shortest, hold->beyond, *booking->rank};
    }
    return hold->rank != LAST_RANK;
}

struct hold plan_added_hold(const struct plan *plan, int32_t chain, const struct booking *added)
{
    struct hold hold = {shortest_shut_out(plan, added), INT32_MAX, *added->rank};
    CHAIN_FOREACH (plan, chain)
        hold.beyond = MIN(hold.beyond, shortest_shut_out(plan, booking));
    return hold;
}

int32_t plan_first_holder(const struct plan *plan, int32_t chain, int64_t seconds)
{
    int32_t first = LAST_RANK;
    CHAIN_FOREACH (plan, chain)
        if (seconds >= shortest_shut_out(plan, booking))
            first = MIN(first, *booking->rank);
    return first;
}

int64_t plan_next_gap(const struct plan *plan, int32_t chain, int64_t time, int64_t seconds,
                      int32_t rank)
{
    for (int64_t tried = NONE; tried != time;) {
        int32_t rest = chain;
        tried = time;
        CHAIN_FOREACH (plan, rest)
            if (*booking->rank <= rank && time < booking->period.end &&
                time + seconds >= booking->period.start)
                time = booking->period.end;
    }
    return time;
}

const struct booking *plan_booking_of(const struct plan *plan, int32_t rank)
{
    ARRAY_FOREACH (const struct booking, booking, plan->bookings)
        if (booking->rank && *booking->rank == rank)
            return booking;
    return NULL;
}
