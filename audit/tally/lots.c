#include "audit/tally/lots.h"

#include "audit/replay/vector.h"

enum { CHUNK = 32 };

void lots_init(struct lots *lots)
{
    *lots = (struct lots){.first_unused = NONE,
                          .first_of_bucket = ARRAY_NEW(int32_t),
                          .fresh = g_array_new(FALSE, FALSE, sizeof(int32_t))};
}

void lots_clear(struct lots *lots)
{
    for (int r = 0; r < RESOURCES; r++)
        g_free(lots->free[r]);
    g_free(lots->kind_bits);
    g_free(lots->nodes);
    g_free(lots->bucket);
    g_free(lots->next);
    g_array_unref(lots->first_of_bucket);
    g_array_unref(lots->fresh);
}

static void grow(struct lots *lots)
{
    int32_t **columns[] = {&lots->free[RESOURCE_CPU],
                           &lots->free[RESOURCE_MEM],
                           &lots->free[RESOURCE_GPU],
                           &lots->kind_bits,
                           &lots->nodes,
                           &lots->bucket,
                           &lots->next};
    int capacity = MAX(CHUNK, 2 * lots->capacity);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        *columns[i] = g_renew(int32_t, *columns[i], capacity);
        memset(*columns[i] + lots->capacity, 0,
               (size_t)(capacity - lots->capacity) * sizeof(int32_t));
    }
    lots->capacity = capacity;
}

static int32_t add(struct lots *lots, int32_t bucket, int32_t kind_bits, int32_t nodes,
                   const int32_t free[RESOURCES])
{
    int32_t *first = &g_array_index(lots->first_of_bucket, int32_t, bucket);
    int32_t lot = lots->first_unused;
    if (lot == NONE && lots->count == lots->capacity)
        grow(lots);
    if (lot == NONE)
        lot = lots->count++;
    else
        lots->first_unused = lots->next[lot];
    for (int r = 0; r < RESOURCES; r++)
        lots->free[r][lot] = free[r];
    lots->kind_bits[lot] = kind_bits;
    lots->nodes[lot] = nodes;
    lots->bucket[lot] = bucket;
    lots->next[lot] = *first - 1;
    *first = lot + 1;
    g_array_append_val(lots->fresh, lot);
    return lot;
}

void lots_renew(struct lots *lots, const struct site *site, int32_t number,
                const struct bucket *bucket, int32_t withheld)
{
    if (lots->first_of_bucket->len <= (guint)number)
        g_array_set_size(lots->first_of_bucket, (guint)number + 1);
    int32_t *first = &g_array_index(lots->first_of_bucket, int32_t, number);
    while (*first) {
        int32_t lot = *first - 1;
        *first = lots->next[lot] + 1;
        lots->free[RESOURCE_CPU][lot] = 0;
        lots->next[lot] = lots->first_unused;
        lots->first_unused = lot;
    }
    if (!bucket->vacancy.idle || bucket->vacancy.room.free[RESOURCE_CPU] <= withheld)
        return;
    int32_t lot = add(lots, number, lot_kind_bits(site, bucket->vacancy.room.kind), bucket->nodes,
                      bucket->vacancy.room.free);
    lots->free[RESOURCE_CPU][lot] -= withheld;
}

void lots_take(struct lots *lots, int32_t lot, int32_t nodes, const int32_t amounts[RESOURCES])
{
    int32_t left[RESOURCES];
    for (int r = 0; r < RESOURCES; r++)
        left[r] = lots->free[r][lot] - amounts[r];
    if (nodes == lots->nodes[lot]) {
        for (int r = 0; r < RESOURCES; r++)
            lots->free[r][lot] = left[r];
        return;
    }
    lots->nodes[lot] -= nodes;
    if (left[RESOURCE_CPU])
        add(lots, lots->bucket[lot], lots->kind_bits[lot], nodes, left);
}

VECTORISED int32_t lots_next_with(const struct lots *lots, int32_t from, struct lot_filter filter)
{
    for (int32_t chunk = from - from % CHUNK; chunk < lots->count; chunk += CHUNK) {
        uint32_t found = 0;
        for (uint32_t i = 0; i < CHUNK; i++)
            found |= (uint32_t)lot_passes(lots, chunk + (int32_t)i, filter) << i;
        found &= UINT32_MAX << MAX(0, from - chunk);
        if (found)
            return chunk + __builtin_ctz(found);
    }
    return lots->count;
}
