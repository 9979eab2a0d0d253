#include "audit/replay/holds.h"

#include "audit/replay/pool_count.h"
#include "audit/replay/pool_news.h"

static const struct room no_room = {0};

/* What the plan can hold of a vacancy. */
static const struct room *room_to_hold(const struct vacancy *vacancy)
{
    return vacancy_counts(vacancy) && vacancy->room.free[RESOURCE_CPU] ? &vacancy->room : &no_room;
}

static void count_hold(struct supply *supply, struct supply_view *view, int kind,
                       const struct swap *swap, const struct hold *hold)
{
    for (guint i = 0; i < view->pools->len; i++) {
        struct pool *pool = g_ptr_array_index(view->pools, i);
        if (bitset_has(pool->kinds, kind))
            pool_count_held(pool, supply->occupancy.site, swap, hold);
    }
}

static void count_chain(struct supply *supply, struct supply_view *view, int kind,
                        const struct swap *swap, int32_t chain)
{
    for (struct hold hold = HOLD_BEFORE_FIRST; plan_next_hold(&supply->plan, chain, &hold);)
        count_hold(supply, view, kind, swap, &hold);
}

void holds_follow(struct supply *supply, struct supply_view *view, const struct batch *batch)
{
    struct swap held = {room_to_hold(&batch->from), room_to_hold(&batch->to), batch->nodes};
    if (!batch->chain || held.from == held.to)
        return;
    view->held_stale = true;
    count_chain(supply, view, batch->to.room.kind, &held, batch->chain);
}

/* Fills view.held with just these nodes, whether or not they are booked. */
static void list_holdings(const struct supply *supply, struct supply_view *view, const int *nodes,
                          guint count)
{
    struct holding *holdings = ARRAY_DATA(g_array_set_size(view->held, count), struct holding);
    const struct vacancy *last = NULL;
    guint listed = 0;
    for (guint i = 0; i < count; i++) {
        const struct vacancy *vacancy = &view->vacancies.of_node[AS_ESTIMATED][nodes[i]];
        if (!view->vacancies.most_cpus[nodes[i]] || room_to_hold(vacancy) == &no_room)
            continue;
        int32_t chain = supply->plan.chain_of[nodes[i]];
        if (!last || holdings[listed - 1].chain != chain || !vacancy_equal(last, vacancy))
            holdings[listed++] = (struct holding){&vacancy->room, chain, 0};
        holdings[listed - 1].nodes++;
        last = vacancy;
    }
    view->held->len = listed;
    view->held_stale = true;
}

void holds_recount_lane(struct supply *supply, struct lane *lane)
{
    lane_forget_held(lane);
    if (!*lane_cell(lane, COLUMN_RANK) || !(*lane_cell(lane, COLUMN_COUNT + TRUST_SURE) +
                                            *lane_cell(lane, COLUMN_COUNT + TRUST_UNSURE)))
        return;
    struct supply_view *view = &g_array_index(supply->views, struct supply_view, lane->pool->view);
    if (view->held_stale)
        list_holdings(supply, view, ARRAY_DATA(supply->plan.booked, int), supply->plan.booked->len);
    view->held_stale = false;
    ARRAY_FOREACH (const struct holding, holding, view->held)
        if (shape_may_suit(lane->shape, holding->room))
            lane_count_held(lane, holding->room,
                            plan_first_holder(&supply->plan, holding->chain, lane->shape->seconds),
                            holding->nodes);
}

static void forget_held(struct supply *supply)
{
    ARRAY_FOREACH (struct supply_view, view, supply->views) {
        view->held_stale = true;
        for (guint i = 0; i < view->pools->len; i++)
            pool_forget_held(g_ptr_array_index(view->pools, i));
    }
}

static void count_holds(struct supply *supply, const int *nodes, guint count, int sign)
{
    ARRAY_FOREACH (struct supply_view, view, supply->views) {
        list_holdings(supply, view, nodes, count);
        ARRAY_FOREACH (const struct holding, holding, view->held)
            count_chain(supply, view, holding->room->kind,
                        &(struct swap){&no_room, holding->room, sign * holding->nodes},
                        holding->chain);
    }
}

/* A booking behind all others only shuts out the jobs that those let in, and mostly there are none.
 */
static void count_last_booking(struct supply *supply, const struct booking *booking,
                               const int *nodes, guint count)
{
    ARRAY_FOREACH (struct supply_view, view, supply->views) {
        list_holdings(supply, view, nodes, count);
        ARRAY_FOREACH (const struct holding, holding, view->held) {
            struct hold hold = plan_added_hold(&supply->plan, holding->chain, booking);
            if (hold.shortest < hold.beyond)
                count_hold(supply, view, holding->room->kind,
                           &(struct swap){&no_room, holding->room, holding->nodes}, &hold);
        }
    }
}

void holds_restart_plan(struct supply *supply, int64_t time)
{
    if (supply->plan.bookings->len)
        forget_held(supply);
    plan_restart(&supply->plan, time);
}

void holds_recount(struct supply *supply)
{
    supply->plan.stints_for = LAST_RANK;
    forget_held(supply);
    count_holds(supply, ARRAY_DATA(supply->plan.booked, int), supply->plan.booked->len, 1);
}

void holds_book(struct supply *supply, struct booking booking, const int *nodes, int count)
{
    if (*booking.rank >= supply->plan.stints_for) {
        count_last_booking(supply, &booking, nodes, (guint)count);
        plan_book(&supply->plan, booking, nodes, count);
        return;
    }
    count_holds(supply, nodes, (guint)count, -1);
    plan_book(&supply->plan, booking, nodes, count);
    count_holds(supply, nodes, (guint)count, 1);
}

void holds_cancel(struct supply *supply, const int32_t *rank)
{
    ARRAY_FOREACH (struct supply_view, view, supply->views)
        for (guint i = 0; i < view->pools->len; i++)
            pool_forget_holder(g_ptr_array_index(view->pools, i), *rank);
    ARRAY_FOREACH (struct booking, booking, supply->plan.bookings) {
        const int *nodes = &g_array_index(supply->plan.nodes, int, booking->first_node);
        if (booking->rank != rank)
            continue;
        count_holds(supply, nodes, booking->node_count, -1);
        plan_cancel(&supply->plan, booking);
        count_holds(supply, nodes, booking->node_count, 1);
    }
}
