#include "audit/replay/pool.h"

#include "audit/replay/packing.h"
#include "audit/replay/vector.h"

#include <stdlib.h>

/* In a larger pool, counting afresh is quicker than looking for a twin. */
enum { MOST_TO_SEARCH = 8192 };

struct pool *pool_create(uint64_t *kinds, int32_t *withheld, int view)
{
    struct pool *pool = g_new0(struct pool, 1);
    pool->kinds = kinds;
    pool->withheld = withheld;
    pool->view = view;
    pool->next_due = NEVER;
    pool->odd = ARRAY_NEW(struct odd_lane);
    pool->watchers = g_ptr_array_new();
    return pool;
}

void pool_destroy(struct pool *pool)
{
    free(pool->columns[0]);
    g_array_unref(pool->odd);
    g_ptr_array_unref(pool->watchers);
    g_free(pool->lanes);
    g_free(pool->kinds);
    g_free(pool->withheld);
    g_free(pool);
}

struct offer lane_offer(const struct lane *lane, const struct room *room)
{
    const struct shape *shape = lane->shape;
    struct room spare;
    if (!bitset_has(lane->pool->kinds, room->kind))
        return (struct offer){0, 0};
    room = pool_room(lane->pool, room, &spare);
    if (!shape->is_plain)
        return shape_offer(shape, room);
    bool suits = shape_may_suit(shape, room) && !room->owned &&
                 !(shape->whole && shape->whole & ~room_whole(shape->site, room));
    return (struct offer){suits ? shape->request.min_cpus : 0, 0};
}

static void take_totals(struct pool *pool, const struct site *site,
                        const struct vacancies *vacancies)
{
    memset(pool->totals, 0, sizeof pool->totals);
    BITSET_FOREACH (k, pool->kinds, site->kind_count)
        for (int trust = 0; trust < TRUSTS; trust++)
            for (int r = 0; r < RESOURCES; r++)
                pool->totals[trust][r] += vacancies->sums[k][trust][r];
}

/* Columns are filled up to whole vectors with lanes that nothing suits. */
static void blank_lane(struct pool *pool, int index)
{
    for (int column = 0; column < COLUMNS; column++)
        pool->columns[column][index] = 0;
    pool->columns[COLUMN_LEAST_REST][index] = SUITS_NOTHING;
    pool->columns[COLUMN_DUE][index] = NOT_DUE;
}

static void make_room_for_lane(struct pool *pool)
{
    if (pool->count < pool->capacity)
        return;
    pool->capacity = MAX(VECTOR, 2 * pool->capacity);
    pool->lanes = g_renew(struct lane *, pool->lanes, pool->capacity);
    /* Columns a power of two apart would compete for the same places in the cache. */
    int stride = pool->capacity + VECTOR;
    int32_t *cells = vector_new(COLUMNS * stride);
    int32_t *old = pool->columns[0];
    for (int column = 0; column < COLUMNS; column++, cells += stride) {
        if (old)
            memcpy(cells, pool->columns[column], (size_t)pool->count * sizeof *cells);
        pool->columns[column] = cells;
    }
    free(old);
    for (int index = pool->count; index < pool->capacity; index++)
        blank_lane(pool, index);
}

static void add_lane(struct pool *pool, struct lane *lane)
{
    make_room_for_lane(pool);
    lane->pool = pool;
    lane->index = pool->count++;
    pool->lanes[lane->index] = lane;
    const struct shape *shape = lane->shape;
    struct odd_lane odd = {lane, lane->index, shape->least[RESOURCE_CPU],
                           shape->least[RESOURCE_MEM], shape->is_tasks ? shape->request.cpus : 0};
    if (!packing_holds(shape))
        g_array_append_val(pool->odd, odd);
}

void pool_join_like(struct lane *lane, const struct lane *like, int32_t rank)
{
    add_lane(like->pool, lane);
    for (int column = 0; column < COLUMNS; column++)
        *lane_cell(lane, column) = *lane_cell(like, column);
    *lane_cell(lane, COLUMN_RANK) = rank;
}

VECTORISED static int find_plain(int32_t *const columns[COLUMNS], int lanes, int32_t memory,
                                 int32_t rest)
{
    int found = NONE;
    for (int i = 0; i < vector_padded(lanes); i++) {
        int32_t differs =
            (columns[COLUMN_LEAST_MEMORY][i] ^ memory) | (columns[COLUMN_LEAST_REST][i] ^ rest);
        found = MAX(found, i | -(differs != 0));
    }
    return found;
}

/* A lane that the same nodes suit, and whose counts can therefore be copied. */
static const struct lane *find_twin(const struct pool *pool, const struct shape *shape)
{
    if (pool->count >= MOST_TO_SEARCH)
        return NULL;
    if (packing_holds(shape)) {
        int index = find_plain(pool->columns, pool->count, shape->least[RESOURCE_MEM],
                               packing_of_shape(shape));
        return index == NONE ? NULL : pool->lanes[index];
    }
    ARRAY_FOREACH (const struct odd_lane, odd, pool->odd)
        if (odd->lane->shape == shape)
            return odd->lane;
    return NULL;
}

static void count_buckets(const struct lane *lane, const GArray *buckets, int32_t counts[TRUSTS])
{
    /* Few buckets have room, and which is hard to foresee. */
    enum { AT_A_TIME = 128 };
    const struct bucket *list = ARRAY_DATA(buckets, struct bucket);
    for (guint first = 0; first < buckets->len; first += AT_A_TIME) {
        const struct bucket *roomy[AT_A_TIME];
        int count = 0;
        for (guint i = first; i < MIN(buckets->len, first + AT_A_TIME); i++) {
            roomy[count] = &list[i];
            count += shape_may_suit(lane->shape, &list[i].vacancy.room);
        }
        for (int i = 0; i < count; i++)
            counts[roomy[i]->vacancy.trust] +=
                roomy[i]->nodes * lane_weight(lane, &roomy[i]->vacancy.room);
    }
}

void pool_join(struct pool *pool, struct lane *lane, const struct vacancies *vacancies,
               int32_t rank)
{
    const struct shape *shape = lane->shape;
    int32_t cells[COLUMNS] = {
        [COLUMN_LEAST_MEMORY] = shape->least[RESOURCE_MEM],
        [COLUMN_LEAST_REST] = packing_of_shape(shape),
        [COLUMN_TOTAL + RESOURCE_CPU] = pool_clamp(shape->demand.cpus),
        [COLUMN_TOTAL + RESOURCE_MEM] = pool_clamp(shape->demand.memory),
        [COLUMN_TOTAL + RESOURCE_GPU] = shape->request.gpus,
        [COLUMN_QUORUM] = shape_quorum(shape),
        [COLUMN_SECONDS] = (int32_t)shape->seconds,
        [COLUMN_RANK] = rank,
        [COLUMN_FIRST] = LAST_RANK,
        [COLUMN_SEEN] = NOT_SEEN,
        [COLUMN_DUE] = NOT_DUE,
    };
    if (!pool->count)
        take_totals(pool, shape->site, vacancies);
    const struct lane *twin = find_twin(pool, shape);
    add_lane(pool, lane);
    pool->changed = true;
    for (int trust = 0; trust < TRUSTS && twin; trust++)
        cells[COLUMN_COUNT + trust] = *lane_cell(twin, COLUMN_COUNT + trust);

    if (!twin)
        count_buckets(lane, vacancies->buckets.list, cells + COLUMN_COUNT);
    for (int column = 0; column < COLUMNS; column++)
        *lane_cell(lane, column) = cells[column];
}

void pool_leave(struct lane *lane)
{
    struct pool *pool = lane->pool;
    int last = --pool->count;
    pool_watch(lane, false);
    for (guint i = packing_holds(lane->shape) && packing_holds(pool->lanes[last]->shape)
                       ? 0
                       : pool->odd->len;
         i-- > 0;) {
        struct odd_lane *odd = &g_array_index(pool->odd, struct odd_lane, i);
        if (odd->lane == lane)
            g_array_remove_index_fast(pool->odd, i);
        else if (odd->index == last)
            odd->index = lane->index;
    }
    for (int column = 0; column < COLUMNS; column++)
        *lane_cell(lane, column) = pool->columns[column][last];
    blank_lane(pool, last);
    pool->lanes[lane->index] = pool->lanes[last];
    pool->lanes[last]->index = lane->index;
    lane->pool = NULL;
    if (!pool->count)
        pool->next_due = NEVER;
}

void pool_watch(struct lane *lane, bool watching)
{
    if (watching && !lane->watching)
        g_ptr_array_add(lane->pool->watchers, lane);
    else if (!watching && lane->watching)
        g_ptr_array_remove_fast(lane->pool->watchers, lane);
    lane->watching = watching;
}
