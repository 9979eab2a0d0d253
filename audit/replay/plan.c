#include "audit/replay/plan.h"

#include "audit/replay/vector.h"

#include <stdlib.h>

void plan_init(struct plan *plan, int node_count)
{
    *plan = (struct plan){.bookings = ARRAY_NEW(struct booking),
                          .links = g_array_set_size(ARRAY_NEW(struct link), 1),
                          .stints = g_array_new(FALSE, FALSE, sizeof(struct stint)),
                          .nodes = g_array_new(FALSE, FALSE, sizeof(int)),
                          .booked = g_array_sized_new(FALSE, FALSE, sizeof(int), (guint)node_count),
                          .chain_of = g_new0(int32_t, node_count)};
    for (int outline = 0; outline < OUTLINES; outline++)
        plan->outlines[outline] = vector_new(node_count);
}

void plan_clear(struct plan *plan)
{
    GArray *arrays[] = {plan->bookings, plan->links, plan->stints, plan->nodes, plan->booked};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    for (int outline = 0; outline < OUTLINES; outline++)
        free(plan->outlines[outline]);
    g_free(plan->chain_of);
}

void plan_restart(struct plan *plan, int64_t time)
{
    ARRAY_FOREACH (const int, node, plan->booked) {
        plan->chain_of[*node] = 0;
        for (int outline = 0; outline < OUTLINES; outline++)
            plan->outlines[outline][*node] = 0;
    }
    plan->stints_for = 0;
    plan->made_at = time;
    plan->bookings->len = plan->stints->len = plan->nodes->len = plan->booked->len = 0;
    plan->links->len = 1;
}

void plan_cancel(struct plan *plan, struct booking *booking)
{
    booking->rank = NULL;
    plan->stints_for = LAST_RANK;
}

static void add_stint(struct stint *stints, struct link *link, struct stint stint)
{
    struct stint *last =
        link->stint_count ? &stints[link->first_stint + link->stint_count - 1] : NULL;
    if (last && stint.from <= last->until) {
        last->until = MAX(last->until, stint.until);
        return;
    }
    link->widest_gap = MAX(link->widest_gap, last ? stint.from - last->until : 0);
    stints[link->first_stint + link->stint_count++] = stint;
}

/* Adds the last booking to a chain, and writes the new chain's outline. */
static void add_link(struct plan *plan, int32_t chain, struct stint added,
                     uint32_t outline[OUTLINES])
{
    const struct link *previous = &g_array_index(plan->links, struct link, chain);
    struct link link = {(int32_t)plan->bookings->len - 1, chain, plan->stints->len, 0, 0};
    struct stint *stints = ARRAY_DATA(
        g_array_set_size(plan->stints, link.first_stint + previous->stint_count + 1), struct stint);
    const struct stint *next = stints + previous->first_stint;
    const struct stint *end = next + previous->stint_count;
    while (next < end && next->from < added.from)
        add_stint(stints, &link, *next++);
    add_stint(stints, &link, added);
    while (next < end)
        add_stint(stints, &link, *next++);
    plan->stints->len = link.first_stint + link.stint_count;
    outline[OUTLINE_FIRST_FROM] = stints[link.first_stint].from;
    outline[OUTLINE_FIRST_UNTIL] = stints[link.first_stint].until;
    outline[OUTLINE_LAST_UNTIL] = stints[plan->stints->len - 1].until;
    outline[OUTLINE_WIDEST_GAP] = link.widest_gap;
    g_array_append_val(plan->links, link);
}

void plan_book(struct plan *plan, struct booking booking, const int *nodes, int count)
{
    struct stint stint = {(uint32_t)MIN(booking.period.start, UNLIMITED),
                          (uint32_t)MIN(booking.period.end, UNLIMITED)};
    uint32_t outline[OUTLINES] = {0};
    int32_t extended = NONE;
    booking.first_node = plan->nodes->len;
    booking.node_count = (uint32_t)count;
    g_array_append_val(plan->bookings, booking);
    g_array_append_vals(plan->nodes, nodes, (guint)count);
    SPAN_FOREACH (const int, node, nodes, count) {
        int32_t *chain = &plan->chain_of[*node];
        if (!*chain)
            g_array_index(plan->booked, int, plan->booked->len++) = *node;
        if (*chain != extended)
            add_link(plan, extended = *chain, stint, outline);
        *chain = (int32_t)plan->links->len - 1;
        for (int i = 0; i < OUTLINES; i++)
            plan->outlines[i][*node] = outline[i];
    }
    plan->stints_for = MAX(plan->stints_for, *booking.rank);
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
    const struct link *link = &g_array_index(plan->links, struct link, chain);
    if (rank >= plan->stints_for) {
        const struct stint *stint = ARRAY_DATA(plan->stints, struct stint) + link->first_stint;
        for (uint32_t i = 0; i < link->stint_count && time + seconds >= stint[i].from; i++)
            time = MAX(time, stint[i].until);
        return time;
    }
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
