#include "audit/replay/pool.h"

#include "audit/replay/vector.h"

#include <stdlib.h>

/* In a larger pool, counting afresh is quicker than looking for a twin. */
enum { MOST_TO_SEARCH = 8192 };

enum { FIRST_UNKNOWN = -2, NOT_SEEN = -3, NOT_DUE = -1 };

/* CPUs, GPUs and wholeness share a word, so that one subtraction compares them all: above each
 * field lies a guard bit, which only a borrow clears. */
enum { MOST_CPUS = 0x3fff, GPU_SHIFT = 15, MOST_GPUS = 0xfff, WHOLE_SHIFT = 28 };
#define GUARDS UINT32_C(0xa8004000)
#define SUITS_NOTHING MOST_CPUS

static uint32_t pack(int32_t cpus, int32_t gpus, int whole)
{
    return (uint32_t)MIN(cpus, MOST_CPUS - 1) | (uint32_t)MIN(gpus, MOST_GPUS) << GPU_SHIFT |
           (uint32_t)((whole & WHOLE_CPUS) | (whole & WHOLE_MEMORY) << 1) << WHOLE_SHIFT;
}

static bool is_packable(const struct shape *shape)
{
    return shape->is_plain && shape->least[RESOURCE_CPU] < MOST_CPUS &&
           shape->least[RESOURCE_GPU] <= MOST_GPUS;
}

static int32_t packed_least(const struct shape *shape)
{
    return is_packable(shape)
               ? (int32_t)pack(shape->least[RESOURCE_CPU], shape->least[RESOURCE_GPU], shape->whole)
               : SUITS_NOTHING;
}

/* With copies of what most changes need, so that those touch neither the lane nor its shape. */
struct odd_lane {
    struct lane *lane;
    int index;
    int32_t least_cpus, least_memory;
    int32_t all_cpus; /* for a shape that is only tasks; else 0 */
};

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

static const struct room *less_withheld(const struct pool *pool, const struct room *room,
                                        struct room *spare)
{
    if (!pool->withheld)
        return room;
    *spare = *room;
    spare->free[RESOURCE_CPU] = MAX(0, room->free[RESOURCE_CPU] - pool->withheld[room->kind]);
    return spare;
}

struct offer lane_offer(const struct lane *lane, const struct room *room)
{
    const struct shape *shape = lane->shape;
    struct room spare;
    if (!bitset_has(lane->pool->kinds, room->kind))
        return (struct offer){0, 0};
    room = less_withheld(lane->pool, room, &spare);
    if (!shape->is_plain)
        return shape_offer(shape, room);
    bool suits = shape_may_suit(shape, room) && !room->owned &&
                 !(shape->whole && shape->whole & ~room_whole(shape->site, room));
    return (struct offer){suits ? shape->request.min_cpus : 0, 0};
}

static int32_t lane_weight(const struct lane *lane, const struct room *room)
{
    return shape_may_suit(lane->shape, room) ? shape_weight(lane->shape, lane_offer(lane, room))
                                             : 0;
}

static int32_t clamped(int64_t total)
{
    return (int32_t)MIN(total, INT32_MAX);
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
    if (!is_packable(shape))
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
    if (is_packable(shape)) {
        int index =
            find_plain(pool->columns, pool->count, shape->least[RESOURCE_MEM], packed_least(shape));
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
        [COLUMN_LEAST_REST] = packed_least(shape),
        [COLUMN_TOTAL + RESOURCE_CPU] = clamped(shape->demand.cpus),
        [COLUMN_TOTAL + RESOURCE_MEM] = clamped(shape->demand.memory),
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
    for (guint i =
             is_packable(lane->shape) && is_packable(pool->lanes[last]->shape) ? 0 : pool->odd->len;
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

static void disturb_watchers(struct pool *pool, const struct swap *swap)
{
    for (guint i = 0; i < pool->watchers->len; i++) {
        struct lane *lane = g_ptr_array_index(pool->watchers, i);
        lane->disturbed = lane->disturbed || lane->shape->uses_counters ||
                          lane_weight(lane, swap->from) || lane_weight(lane, swap->to);
    }
}

/* A room, as the vector loops compare it with the columns. */
struct probe {
    int32_t cpus, memory;
    uint32_t rest; /* packed, with its guards set */
};

static struct probe probe_of(const struct pool *pool, const struct site *site,
                             const struct room *room)
{
    struct room spare;
    room = less_withheld(pool, room, &spare);
    int32_t cpus = room->owned ? 0 : room->free[RESOURCE_CPU];
    return (struct probe){cpus, room->free[RESOURCE_MEM],
                          pack(cpus, room->free[RESOURCE_GPU], room_whole(site, room)) | GUARDS};
}

/* So many nodes if the lane's plain shape suits the probe, else none. */
static inline int32_t suiting(int32_t *const columns[COLUMNS], int i, struct probe probe,
                              int32_t nodes)
{
    uint32_t rest = probe.rest - (uint32_t)columns[COLUMN_LEAST_REST][i];
    uint32_t memory = (uint32_t)(probe.memory - columns[COLUMN_LEAST_MEMORY][i]);
    return ((~rest | (memory & UINT32_C(0x80000000))) & GUARDS) ? 0 : nodes;
}

VECTORISED static void count_plain(int32_t *const columns[COLUMNS], int lanes, struct probe from,
                                   struct probe to, int32_t *restrict counts, int32_t nodes)
{
    for (int i = 0; i < vector_padded(lanes); i++)
        counts[i] += suiting(columns, i, to, nodes) - suiting(columns, i, from, nodes);
}

static inline int32_t odd_weight(const struct odd_lane *odd, const struct room *room,
                                 struct probe probe)
{
    if (!odd->all_cpus)
        return lane_weight(odd->lane, room);
    int32_t tasks = odd->least_cpus > 1 ? probe.cpus / odd->least_cpus : probe.cpus;
    if ((int64_t)tasks * odd->least_memory > probe.memory)
        tasks = probe.memory / odd->least_memory;
    return MIN(tasks * odd->least_cpus, odd->all_cpus);
}

static void count_swap(struct pool *pool, const struct site *site, const struct swap *swap,
                       enum trust trust)
{
    int32_t *counts = pool->columns[COLUMN_COUNT + trust];
    if (!swap->from->free[RESOURCE_CPU] && !swap->to->free[RESOURCE_CPU])
        return;
    struct probe from = probe_of(pool, site, swap->from);
    struct probe to = probe_of(pool, site, swap->to);
    count_plain(pool->columns, pool->count, from, to, counts, swap->nodes);
    ARRAY_FOREACH (const struct odd_lane, odd, pool->odd)
        counts[odd->index] +=
            swap->nodes * (odd_weight(odd, swap->to, to) - odd_weight(odd, swap->from, from));
}

void pool_count(struct pool *pool, const struct site *site, const struct vacancy *from,
                const struct vacancy *to, int32_t nodes)
{
    struct swap swap = {&from->room, &to->room, nodes};
    pool->changed = true;
    for (int r = 0; r < RESOURCES; r++) {
        pool->totals[from->trust][r] -= (int64_t)nodes * from->room.free[r];
        pool->totals[to->trust][r] += (int64_t)nodes * to->room.free[r];
    }
    disturb_watchers(pool, &swap);
    if (from->trust == to->trust) {
        count_swap(pool, site, &swap, to->trust);
        return;
    }
    const struct room no_room = {.kind = to->room.kind};
    count_swap(pool, site, &(struct swap){&from->room, &no_room, nodes}, from->trust);
    count_swap(pool, site, &(struct swap){&no_room, &to->room, nodes}, to->trust);
}

static inline void add_held(int32_t *held, int32_t *first, int32_t *first_weight, int32_t rank,
                            int32_t weight)
{
    int32_t earlier = -((weight > 0) & (rank < *first));
    int32_t now_held = *held + weight;
    *first_weight =
        (earlier & weight) | (~earlier & (*first_weight + (weight & -(rank == *first))));
    *first = now_held ? (earlier & rank) | (~earlier & *first) : LAST_RANK;
    *held = now_held;
}

static inline int32_t is_held(int32_t *const columns[COLUMNS], int i, struct hold hold)
{
    return -((columns[COLUMN_SECONDS][i] >= hold.shortest) &
             (columns[COLUMN_SECONDS][i] < hold.beyond) & (columns[COLUMN_RANK][i] > hold.rank));
}

VECTORISED static void count_plain_held(int32_t *const columns[COLUMNS], int lanes,
                                        struct probe from, struct probe to, struct hold hold,
                                        int32_t nodes, int32_t *restrict held,
                                        int32_t *restrict first, int32_t *restrict first_weight)
{
    for (int i = 0; i < vector_padded(lanes); i++)
        add_held(&held[i], &first[i], &first_weight[i], hold.rank,
                 (suiting(columns, i, to, nodes) - suiting(columns, i, from, nodes)) &
                     is_held(columns, i, hold));
}

void lane_count_held(struct lane *lane, const struct room *room, int32_t holder, int32_t nodes)
{
    if (holder < *lane_cell(lane, COLUMN_RANK))
        add_held(lane_cell(lane, COLUMN_HELD), lane_cell(lane, COLUMN_FIRST),
                 lane_cell(lane, COLUMN_FIRST_WEIGHT), holder, nodes * lane_weight(lane, room));
}

void pool_count_held(struct pool *pool, const struct site *site, const struct swap *swap,
                     const struct hold *hold)
{
    pool->changed = true;
    disturb_watchers(pool, swap);
    struct probe from = probe_of(pool, site, swap->from);
    struct probe to = probe_of(pool, site, swap->to);
    count_plain_held(pool->columns, pool->count, from, to, *hold, swap->nodes,
                     pool->columns[COLUMN_HELD], pool->columns[COLUMN_FIRST],
                     pool->columns[COLUMN_FIRST_WEIGHT]);
    ARRAY_FOREACH (const struct odd_lane, odd, pool->odd)
        if (is_held(pool->columns, odd->index, *hold))
            add_held(
                &pool->columns[COLUMN_HELD][odd->index], &pool->columns[COLUMN_FIRST][odd->index],
                &pool->columns[COLUMN_FIRST_WEIGHT][odd->index], hold->rank,
                swap->nodes * (odd_weight(odd, swap->to, to) - odd_weight(odd, swap->from, from)));
}

void lane_forget_held(struct lane *lane)
{
    *lane_cell(lane, COLUMN_HELD) = *lane_cell(lane, COLUMN_FIRST_WEIGHT) = 0;
    *lane_cell(lane, COLUMN_FIRST) = LAST_RANK;
    *lane_cell(lane, COLUMN_SEEN_FIRST) = NOT_SEEN;
}

void pool_forget_held(struct pool *pool)
{
    memset(pool->columns[COLUMN_HELD], 0, (size_t)pool->count * sizeof(int32_t));
    memset(pool->columns[COLUMN_FIRST_WEIGHT], 0, (size_t)pool->count * sizeof(int32_t));
    for (int i = 0; i < pool->count; i++) {
        int32_t *seen = &pool->columns[COLUMN_SEEN_FIRST][i];
        pool->columns[COLUMN_FIRST][i] = LAST_RANK;
        *seen = *seen == NONE ? NONE : NOT_SEEN;
    }
    for (guint i = 0; i < pool->watchers->len; i++)
        ((struct lane *)g_ptr_array_index(pool->watchers, i))->disturbed = true;
    pool->changed = true;
}

/* The bit, if there is less than is needed. Neither is negative. */
static inline int32_t sign(int32_t have, int32_t need, int bit)
{
    return (int32_t)((uint32_t)(have - need) >> (31 - bit)) & 1 << bit;
}

/* Compares every threshold that a verdict can rest on with what it was. Returns whether any lane
 * has news. */
VECTORISED static int32_t find_news(int32_t *const columns[COLUMNS], int lanes,
                                    const int32_t totals[3][RESOURCES], int32_t *restrict seen,
                                    int32_t *restrict seen_first, int32_t *restrict news)
{
    int32_t any = 0;
    for (int i = 0; i < vector_padded(lanes); i++) {
        int32_t quorum = columns[COLUMN_QUORUM][i];
        int32_t sure = columns[COLUMN_COUNT + TRUST_SURE][i];
        int32_t down = columns[COLUMN_COUNT + TRUST_OUT][i];
        int32_t out = down + columns[COLUMN_COUNT + TRUST_DRAINING][i];
        int32_t fit = sure + columns[COLUMN_COUNT + TRUST_UNSURE][i];
        int32_t hoped = sure + columns[COLUMN_COUNT + TRUST_HOPED][i];
        int32_t signs = sign(fit, quorum, 0) | sign(sure, quorum, 1) | sign(hoped, quorum, 2) |
                        sign(fit + out, quorum, 3) | sign(sure + out, quorum, 4) |
                        sign(hoped + down, quorum, 5);
        for (int r = 0; r < RESOURCES; r++)
            for (int reading = 0; reading < 3; reading++)
                signs |=
                    sign(totals[reading][r], columns[COLUMN_TOTAL + r][i], 6 + 3 * r + reading);
        /* What only casts doubt on a shortage is no news while there is none, or it is in doubt. */
        int32_t plain = -(columns[COLUMN_LEAST_REST][i] != SUITS_NOTHING);
        int32_t fits = ~((fit - quorum) >> 31);
        signs &=
            ~(plain & ((fits & SIGNS_OF_SHORTAGE) | (~((hoped - quorum) >> 31) & SIGNS_OF_DOUBT)));
        int32_t blocked = fits & (fit - columns[COLUMN_HELD][i] - quorum) >> 31;
        int32_t known = -(columns[COLUMN_FIRST_WEIGHT][i] != 0);
        int32_t first = (known & columns[COLUMN_FIRST][i]) | (~known & FIRST_UNKNOWN) | ~blocked;
        news[i] = (signs ^ seen[i]) | ((first ^ seen_first[i]) & columns[COLUMN_HEEDS_PLAN][i]);
        seen[i] = signs;
        seen_first[i] = first;
        any |= news[i];
    }
    return any;
}

void pool_forget_holder(struct pool *pool, int32_t rank)
{
    int32_t *seen_first = pool->columns[COLUMN_SEEN_FIRST];
    for (int i = 0; i < pool->count; i++)
        seen_first[i] = seen_first[i] == rank ? NOT_SEEN : seen_first[i];
}

/* Adds the lanes that are due to the news. Returns when the next is. */
VECTORISED static uint32_t find_due(uint32_t *restrict due, int lanes, uint32_t now,
                                    int32_t *restrict news)
{
    uint32_t next = UNLIMITED;
    for (int i = 0; i < vector_padded(lanes); i++) {
        news[i] |= due[i] <= now;
        due[i] |= -(uint32_t)(due[i] <= now);
        next = MIN(next, due[i]);
    }
    return next;
}

static void list_news(const struct pool *pool, GPtrArray *lanes)
{
    int *listed = pool->columns[COLUMN_LISTED];
    int count = vector_select((const uint32_t *)pool->columns[COLUMN_NEWS], pool->count, 1,
                              UINT32_MAX, listed);
    guint first = lanes->len;
    g_ptr_array_set_size(lanes, (gint)first + count);
    for (int i = 0; i < count; i++)
        lanes->pdata[first + (guint)i] = pool->lanes[listed[i]];
}

VECTORISED static void find_hopeful(int32_t *const columns[COLUMNS], int lanes,
                                    int32_t *restrict news)
{
    for (int i = 0; i < vector_padded(lanes); i++)
        news[i] = (columns[COLUMN_RANK][i] != 0) &
                  (columns[COLUMN_COUNT + TRUST_SURE][i] + columns[COLUMN_COUNT + TRUST_UNSURE][i] -
                       columns[COLUMN_HELD][i] >=
                   columns[COLUMN_QUORUM][i]);
}

void pool_list_hopeful(struct pool *pool, GPtrArray *lanes)
{
    find_hopeful(pool->columns, pool->count, pool->columns[COLUMN_NEWS]);
    list_news(pool, lanes);
}

void pool_settle(struct pool *pool, int64_t now, GPtrArray *stirred)
{
    int32_t *news = pool->columns[COLUMN_NEWS];
    int32_t totals[3][RESOURCES];
    for (int r = 0; r < RESOURCES; r++) {
        totals[0][r] = clamped(pool->totals[TRUST_SURE][r] + pool->totals[TRUST_UNSURE][r]);
        totals[1][r] = clamped(pool->totals[TRUST_SURE][r] + pool->totals[TRUST_HOPED][r]);
        totals[2][r] = clamped(pool->totals[TRUST_SURE][r]);
    }
    bool any = find_news(pool->columns, pool->count, (const int32_t(*)[RESOURCES])totals,
                         pool->columns[COLUMN_SEEN], pool->columns[COLUMN_SEEN_FIRST], news);
    if (pool->next_due <= now + 1) {
        uint32_t next =
            find_due((uint32_t *)pool->columns[COLUMN_DUE], pool->count, (uint32_t)now, news);
        pool->next_due = next == UNLIMITED ? NEVER : next;
        any = true;
    }
    for (guint i = 0; i < pool->watchers->len; i++) {
        struct lane *lane = g_ptr_array_index(pool->watchers, i);
        news[lane->index] |= lane->disturbed;
        any |= lane->disturbed;
        lane->disturbed = false;
    }
    if (any)
        list_news(pool, stirred);
    pool->changed = false;
}
