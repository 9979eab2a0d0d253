#include "audit/replay/supply.h"

void supply_init(struct supply *supply, const struct history *history, int64_t time)
{
    *supply = (struct supply){
        .views = ARRAY_NEW(struct supply_view),
        .opened = g_array_sized_new(FALSE, FALSE, sizeof(int), (guint)history_node_count(history)),
        .is_open = g_new0(bool, history_node_count(history))};
    occupancy_init(&supply->occupancy, history, time);
    plan_init(&supply->plan, history_node_count(history));
    keyed_init(&supply->pools, sizeof(struct pool *));
    supply->census = g_malloc0_n((gsize)supply->occupancy.site->kind_count, sizeof *supply->census);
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
    g_free(supply->is_open);
    g_free(supply->census);
}

static struct supply_view *view_numbered(struct supply *supply, int number)
{
    while (supply->views->len <= (guint)number) {
        struct supply_view view = {
            .pools = g_ptr_array_new(), .held = ARRAY_NEW(struct batch), .held_stale = true};
        vacancies_init(&view.vacancies, &supply->occupancy, (int)supply->views->len);
        g_array_append_val(supply->views, view);
    }
    return &g_array_index(supply->views, struct supply_view, number);
}

static void apply_batch(struct supply *supply, struct supply_view *view, struct batch *batch)
{
    const struct site *site = supply->occupancy.site;
    const struct room *room = &batch->vacancy.room;
    if (!batch->nodes)
        return;
    if (!batch->holds_only)
        vacancies_add(&view->vacancies, &batch->vacancy, batch->nodes);
    view->held_stale |= batch->chain != 0;
    for (guint i = 0; i < view->pools->len; i++) {
        struct pool *pool = g_ptr_array_index(view->pools, i);
        if (!bitset_has(pool->kinds, room->kind))
            continue;
        if (!batch->holds_only)
            pool_count(pool, site, &batch->vacancy, batch->nodes);
        for (struct hold hold = HOLD_BEFORE_FIRST;
             batch->chain && plan_next_hold(&supply->plan, batch->chain, &hold);)
            pool_count_held(pool, site, room, &hold, batch->nodes);
    }
    batch->nodes = 0;
}

static void apply_batches(struct supply *supply)
{
    ARRAY_FOREACH (struct supply_view, view, supply->views)
        for (size_t i = 0; i < G_N_ELEMENTS(view->batches); i++)
            apply_batch(supply, view, &view->batches[i]);
}

static int32_t chain_that_matters(const struct supply *supply, int node,
                                  const struct vacancy *vacancy)
{
    return vacancy_counts(vacancy) && vacancy->room.free[RESOURCE_CPU] ? supply->plan.chain_of[node]
                                                                       : 0;
}

static void count_node(struct supply *supply, int node, int sign, bool holds_only)
{
    for (guint number = 0; number < supply->views->len; number++) {
        struct supply_view *view = &g_array_index(supply->views, struct supply_view, number);
        struct vacancy found[2];
        if (holds_only &&
            !(bitset_has(view->vacancies.with_cpus, node) && supply->plan.chain_of[node]))
            continue;
        int count = vacancies_of_node(&supply->occupancy, node, (int)number, found);
        if (sign > 0 && !holds_only)
            bitset_put(view->vacancies.with_cpus, node,
                       count && found[count - 1].room.free[RESOURCE_CPU]);
        for (int i = 0; i < count; i++) {
            struct batch *batch = &view->batches[i];
            int32_t chain = chain_that_matters(supply, node, &found[i]);
            if (holds_only && !chain)
                continue;
            if (!batch->nodes || batch->chain != chain ||
                !vacancy_equal(&batch->vacancy, &found[i])) {
                apply_batch(supply, view, batch);
                *batch = (struct batch){found[i], chain, 0, holds_only};
            }
            batch->nodes += sign;
        }
    }
    if (!holds_only)
        census_count(&supply->occupancy, node, sign,
                     supply->census[supply->occupancy.site->kind_of[node]]);
}

void supply_open(struct supply *supply, int node)
{
    if (supply->is_open[node] || !supply->counting)
        return;
    supply->is_open[node] = true;
    g_array_index(supply->opened, int, supply->opened->len++) = node;
    count_node(supply, node, -1, false);
}

void supply_close(struct supply *supply)
{
    const struct occupancy *occupancy = &supply->occupancy;
    for (int node = 0; !supply->counting && node < occupancy->node_count; node++)
        if (occupancy->site->kind_of[node] != NONE)
            census_count(occupancy, node, 1, supply->census[occupancy->site->kind_of[node]]);
    supply->counting = true;
    view_numbered(supply, PLAIN_VIEW);

    apply_batches(supply);
    ARRAY_FOREACH (const int, node, supply->opened) {
        count_node(supply, *node, 1, false);
        supply->is_open[*node] = false;
    }
    supply->opened->len = 0;
    apply_batches(supply);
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

static void list_held(struct supply *supply, int number)
{
    struct supply_view *view = view_numbered(supply, number);
    struct batch *last = NULL;
    if (!view->held_stale)
        return;
    view->held->len = 0;
    view->held_stale = false;
    ARRAY_FOREACH (const int, node, supply->plan.booked) {
        struct vacancy found[2];
        if (!bitset_has(view->vacancies.with_cpus, *node) ||
            !vacancies_of_node(&supply->occupancy, *node, number, found))
            continue;
        struct batch batch = {found[0], chain_that_matters(supply, *node, found), 1, true};
        if (last && last->chain == batch.chain && vacancy_equal(&last->vacancy, found)) {
            last->nodes++;
        } else if (batch.chain) {
            g_array_append_val(view->held, batch);
            last = &g_array_index(view->held, struct batch, view->held->len - 1);
        }
    }
}

void supply_recount_lane_held(struct supply *supply, struct lane *lane)
{
    lane_forget_held(lane);
    if (!*lane_cell(lane, COLUMN_RANK) || !(*lane_cell(lane, COLUMN_COUNT + TRUST_SURE) +
                                            *lane_cell(lane, COLUMN_COUNT + TRUST_UNSURE)))
        return;
    list_held(supply, lane->pool->view);
    ARRAY_FOREACH (const struct batch, batch, view_numbered(supply, lane->pool->view)->held)
        if (shape_may_suit(lane->shape, &batch->vacancy.room))
            lane_count_held(lane, &batch->vacancy.room,
                            plan_first_holder(&supply->plan, batch->chain, lane->shape->seconds),
                            batch->nodes);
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
    for (guint i = 0; i < count; i++)
        count_node(supply, nodes[i], sign, true);
    apply_batches(supply);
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

void supply_settle(struct supply *supply, void (*notice)(struct lane *lane, void *context),
                   void *context)
{
    ARRAY_FOREACH (struct supply_view, view, supply->views) {
        for (guint i = 0; i < view->pools->len; i++) {
            struct pool *pool = g_ptr_array_index(view->pools, i);
            if (pool->changed)
                pool_settle(pool, notice, context);
        }
    }
}
