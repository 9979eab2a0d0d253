#include "audit/replay/supply.h"

void supply_init(struct supply *supply, const struct history *history, int64_t time)
{
    *supply = (struct supply){
        .views = ARRAY_NEW(struct supply_view),
        .opened = g_array_sized_new(FALSE, FALSE, sizeof(int), (guint)history_node_count(history)),
        .is_open = g_new0(bool, history_node_count(history)),
        .stirred = g_ptr_array_new(),
        .scratch = g_new(int, history_node_count(history))};
    occupancy_init(&supply->occupancy, history, time);
    plan_init(&supply->plan, history_node_count(history));
    keyed_init(&supply->pools, sizeof(struct pool *));
    supply->census = g_malloc0_n((gsize)supply->occupancy.site->kind_count, sizeof *supply->census);
    supply->changed_kinds = bitset_new(supply->occupancy.site->kind_count);
}

void supply_clear(struct supply *supply)
{
    ARRAY_FOREACH (struct supply_view, view, supply->views) {
        vacancies_clear(&view->vacancies);
        g_ptr_array_unref(view->pools);
        g_array_unref(view->held);
    }
    for (uint32_t i = 0; i < keyed_count(&supply->pools); i++)
        pool_destroy(*KEYED_VALUE(&supply->pools, struct pool *, i));
    keyed_clear(&supply->pools);
    plan_clear(&supply->plan);
    occupancy_clear(&supply->occupancy);
    g_array_unref(supply->views);
    g_array_unref(supply->opened);
    g_ptr_array_unref(supply->stirred);
    g_free(supply->scratch);
    g_free(supply->is_open);
    g_free(supply->census);
    g_free(supply->changed_kinds);
}

static struct supply_view *view_numbered(struct supply *supply, int number)
{
    while (supply->views->len <= (guint)number) {
        struct supply_view view = {.pools = g_ptr_array_new(),
                                   .held = g_array_sized_new(FALSE, FALSE, sizeof(struct holding),
                                                             (guint)supply->occupancy.node_count),
                                   .held_stale = true};
        vacancies_init(&view.vacancies, &supply->occupancy, (int)supply->views->len);
        g_array_append_val(supply->views, view);
    }
    return &g_array_index(supply->views, struct supply_view, number);
}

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

static void apply_batch(struct supply *supply, struct supply_view *view, struct batch *batch)
{
    int kind = batch->to.room.kind;
    if (!batch->nodes)
        return;
    vacancies_add(&view->vacancies, &batch->from, -batch->nodes);
    vacancies_add(&view->vacancies, &batch->to, batch->nodes);
    for (guint i = 0; i < view->pools->len; i++) {
        struct pool *pool = g_ptr_array_index(view->pools, i);
        if (bitset_has(pool->kinds, kind))
            pool_count(pool, supply->occupancy.site, &batch->from, &batch->to, batch->nodes);
    }
    struct swap held = {room_to_hold(&batch->from), room_to_hold(&batch->to), batch->nodes};
    if (batch->chain && held.from != held.to) {
        view->held_stale = true;
        count_chain(supply, view, kind, &held, batch->chain);
    }
    batch->nodes = 0;
}

static void count_node(struct supply *supply, struct supply_view *view, int number, int node)
{
    struct vacancy found[READINGS];
    vacancies_read(&supply->occupancy, node, number, found);
    view->vacancies.most_cpus[node] = vacancies_most_cpus(found);
    for (int reading = 0; reading < READINGS; reading++) {
        struct vacancy *known = &view->vacancies.of_node[reading][node];
        struct batch *batch = &view->batches[reading];
        int32_t chain = reading == AS_ESTIMATED ? supply->plan.chain_of[node] : 0;
        if (vacancy_equal(known, &found[reading]))
            continue;
        if (!batch->nodes || batch->chain != chain || !vacancy_equal(&batch->from, known) ||
            !vacancy_equal(&batch->to, &found[reading])) {
            apply_batch(supply, view, batch);
            *batch = (struct batch){*known, found[reading], chain, 0};
        }
        batch->nodes++;
        *known = found[reading];
    }
}

static void count_census(struct supply *supply, int node, int sign)
{
    int kind = supply->occupancy.site->kind_of[node];
    census_count(&supply->occupancy, node, sign, supply->census[kind]);
    bitset_put(supply->changed_kinds, kind, true);
}

void supply_open(struct supply *supply, int node)
{
    if (supply->is_open[node] || !supply->counting)
        return;
    supply->is_open[node] = true;
    g_array_index(supply->opened, int, supply->opened->len++) = node;
    count_census(supply, node, -1);
}

void supply_close(struct supply *supply)
{
    const struct occupancy *occupancy = &supply->occupancy;
    for (int node = 0; !supply->counting && node < occupancy->node_count; node++)
        if (occupancy->site->kind_of[node] != NONE)
            count_census(supply, node, 1);
    supply->counting = true;
    view_numbered(supply, PLAIN_VIEW);

    for (int number = 0; number < (int)supply->views->len; number++) {
        struct supply_view *view = &g_array_index(supply->views, struct supply_view, number);
        ARRAY_FOREACH (const int, node, supply->opened)
            count_node(supply, view, number, *node);
        for (int reading = 0; reading < READINGS; reading++)
            apply_batch(supply, view, &view->batches[reading]);
    }
    ARRAY_FOREACH (const int, node, supply->opened) {
        count_census(supply, *node, 1);
        supply->is_open[*node] = false;
    }
    supply->opened->len = 0;
}

struct pool *supply_pool(struct supply *supply, const uint64_t *kinds, const int32_t *withheld,
                         int view)
{
    int kind_count = supply->occupancy.site->kind_count;
    guint kinds_size = (guint)bitset_words(kind_count) * sizeof *kinds;
    guint withheld_size = withheld ? (guint)kind_count * sizeof *withheld : 0;
    g_autoptr(GByteArray) key = g_byte_array_new();
    g_byte_array_append(key, (const guint8 *)&view, sizeof view);
    g_byte_array_append(key, (const guint8 *)kinds, kinds_size);
    if (withheld)
        g_byte_array_append(key, (const guint8 *)withheld, withheld_size);
    bool added = false;
    uint32_t number = keyed_number(&supply->pools, key->data, key->len, &added);
    struct pool **slot = KEYED_VALUE(&supply->pools, struct pool *, number);
    if (added)
        *slot = pool_create(g_memdup(kinds, kinds_size), g_memdup(withheld, withheld_size), view);
    return *slot;
}

/* Fills view.held with just these nodes, whether or not they are booked. */
static void list_holdings(const struct supply *supply, struct supply_view *view, const int *nodes,
                          guint count)
{
    struct holding *holdings = ARRAY_DATA(view->held, struct holding);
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

void supply_recount_lane_held(struct supply *supply, struct lane *lane)
{
    lane_forget_held(lane);
    if (!*lane_cell(lane, COLUMN_RANK) || !(*lane_cell(lane, COLUMN_COUNT + TRUST_SURE) +
                                            *lane_cell(lane, COLUMN_COUNT + TRUST_UNSURE)))
        return;
    struct supply_view *view = view_numbered(supply, lane->pool->view);
    if (view->held_stale)
        list_holdings(supply, view, ARRAY_DATA(supply->plan.booked, int), supply->plan.booked->len);
    view->held_stale = false;
    ARRAY_FOREACH (const struct holding, holding, view->held)
        if (shape_may_suit(lane->shape, holding->room))
            lane_count_held(lane, holding->room,
                            plan_first_holder(&supply->plan, holding->chain, lane->shape->seconds),
                            holding->nodes);
}

void supply_join(struct supply *supply, struct pool *pool, struct lane *lane, int32_t rank)
{
    struct supply_view *view = view_numbered(supply, pool->view);
    if (!pool->count)
        g_ptr_array_add(view->pools, pool);
    pool_join(pool, lane, &view->vacancies, rank);
    supply_recount_lane_held(supply, lane);
}

void supply_join_like(struct supply *supply, struct lane *lane, const struct lane *like,
                      int32_t rank)
{
    pool_join_like(lane, like, rank);
    /* A lane that moves back in the queue has no booking behind it, so its count stands. */
    if (*lane_cell(lane, COLUMN_HELD) && rank < *lane_cell(like, COLUMN_RANK))
        supply_recount_lane_held(supply, lane);
}

void supply_leave(struct supply *supply, struct lane *lane)
{
    struct pool *pool = lane->pool;
    if (!pool)
        return;
    pool_leave(lane);
    if (!pool->count)
        g_ptr_array_remove_fast(view_numbered(supply, pool->view)->pools, pool);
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

void supply_restart_plan(struct supply *supply, int64_t time)
{
    if (supply->plan.bookings->len)
        forget_held(supply);
    plan_restart(&supply->plan, time);
}

void supply_recount_held(struct supply *supply)
{
    supply->plan.solid_for = LAST_RANK;
    forget_held(supply);
    count_holds(supply, ARRAY_DATA(supply->plan.booked, int), supply->plan.booked->len, 1);
}

void supply_book(struct supply *supply, struct booking booking, const int *nodes, int count)
{
    if (*booking.rank >= supply->plan.solid_for) {
        count_last_booking(supply, &booking, nodes, (guint)count);
        plan_book(&supply->plan, booking, nodes, count);
        return;
    }
    count_holds(supply, nodes, (guint)count, -1);
    plan_book(&supply->plan, booking, nodes, count);
    count_holds(supply, nodes, (guint)count, 1);
}

void supply_cancel_bookings(struct supply *supply, const int32_t *rank)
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

void supply_settle(struct supply *supply, int64_t now)
{
    g_ptr_array_set_size(supply->stirred, 0);
    ARRAY_FOREACH (struct supply_view, view, supply->views) {
        for (guint i = 0; i < view->pools->len; i++) {
            struct pool *pool = g_ptr_array_index(view->pools, i);
            if (pool->changed || pool->next_due <= now)
                pool_settle(pool, now, supply->stirred);
        }
    }
}

void supply_list_hopeful(struct supply *supply, GPtrArray *lanes)
{
    g_ptr_array_set_size(lanes, 0);
    ARRAY_FOREACH (struct supply_view, view, supply->views)
        for (guint i = 0; i < view->pools->len; i++)
            pool_list_hopeful(g_ptr_array_index(view->pools, i), lanes);
}

int64_t supply_next_due(const struct supply *supply)
{
    int64_t next = NEVER;
    ARRAY_FOREACH (const struct supply_view, view, supply->views)
        for (guint i = 0; i < view->pools->len; i++)
            next = MIN(next, ((const struct pool *)g_ptr_array_index(view->pools, i))->next_due);
    return next;
}
