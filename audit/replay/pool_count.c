#include "audit/replay/pool_count.h"

#include "audit/replay/packing.h"
#include "audit/replay/vector.h"

static void disturb_watchers(struct pool *pool, const struct swap *swap)
{
    for (guint i = 0; i < pool->watchers->len; i++) {
        struct lane *lane = g_ptr_array_index(pool->watchers, i);
        lane->disturbed = lane->disturbed || lane->shape->has_odd_totals ||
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
    room = pool_room(pool, room, &spare);
    int32_t cpus = room->owned ? 0 : room->free[RESOURCE_CPU];
    return (struct probe){cpus, room->free[RESOURCE_MEM],
                          packing_of(cpus, room->free[RESOURCE_GPU], room_whole(site, room)) |
                              PACKED_GUARDS};
}

/* So many nodes if the lane's plain shape suits the probe, else none. */
static inline int32_t suiting(int32_t *const columns[COLUMNS], int i, struct probe probe,
                              int32_t nodes)
{
    uint32_t rest = probe.rest - (uint32_t)columns[COLUMN_LEAST_REST][i];
    uint32_t memory = (uint32_t)(probe.memory - columns[COLUMN_LEAST_MEMORY][i]);
    return ((~rest | (memory & UINT32_C(0x80000000))) & PACKED_GUARDS) ? 0 : nodes;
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

VECTORISED static void forget_first(int32_t *restrict first, int32_t *restrict seen, int lanes)
{
    for (int i = 0; i < lanes; i++) {
        first[i] = LAST_RANK;
        seen[i] = seen[i] == NONE ? NONE : NOT_SEEN;
    }
}

void pool_forget_held(struct pool *pool)
{
    memset(pool->columns[COLUMN_HELD], 0, (size_t)pool->count * sizeof(int32_t));
    memset(pool->columns[COLUMN_FIRST_WEIGHT], 0, (size_t)pool->count * sizeof(int32_t));
    forget_first(pool->columns[COLUMN_FIRST], pool->columns[COLUMN_SEEN_FIRST], pool->count);
    for (guint i = 0; i < pool->watchers->len; i++)
        ((struct lane *)g_ptr_array_index(pool->watchers, i))->disturbed = true;
    pool->changed = true;
}
