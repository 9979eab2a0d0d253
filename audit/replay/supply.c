#include "audit/replay/supply.h"

#include "audit/replay/holds.h"
#include "audit/replay/pool_count.h"
#include "audit/replay/pool_news.h"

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
                                   .held = g_array_new(FALSE, FALSE, sizeof(struct holding)),
                                   .held_stale = true};
        vacancies_init(&view.vacancies, &supply->occupancy, (int)supply->views->len);
        g_array_append_val(supply->views, view);
    }
    return &g_array_index(supply->views, struct supply_view, number);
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
    holds_follow(supply, view, batch);
    batch->nodes = 0;
}

static void count_node(struct supply *supply, struct supply_view *view, int number, int node)
{
    struct vacancy found[READINGS];
    vacancies_read(&supply->occupancy, node, number, found);
    view->vacancies.most_cpus[node] = vacancies_most_cpus(found);
    bool in_doubt = vacancy_is_estimate(&found[AS_ESTIMATED]) ||
                    vacancy_is_estimate(&view->vacancies.of_node[AS_ESTIMATED][node]);
    for (int reading = 0; reading < (in_doubt ? READINGS : AT_BEST); reading++) {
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

void supply_join(struct supply *supply, struct pool *pool, struct lane *lane, int32_t rank)
{
    struct supply_view *view = view_numbered(supply, pool->view);
    if (!pool->count)
        g_ptr_array_add(view->pools, pool);
    pool_join(pool, lane, &view->vacancies, rank);
    holds_recount_lane(supply, lane);
}

void supply_join_like(struct supply *supply, struct lane *lane, const struct lane *like,
                      int32_t rank)
{
    pool_join_like(lane, like, rank);
    /* A lane that moves back in the queue has no booking behind it, so its count stands. */
    if (*lane_cell(lane, COLUMN_HELD) && rank < *lane_cell(like, COLUMN_RANK))
        holds_recount_lane(supply, lane);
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
