#include "audit/replay/buckets.h"

void buckets_init(struct buckets *buckets, int node_count)
{
    uint32_t size = UINT32_C(2) << g_bit_storage((gulong)node_count);
    *buckets = (struct buckets){ARRAY_NEW(struct bucket), g_new(int32_t, size), size - 1, NONE};
    for (uint32_t i = 0; i < size; i++)
        buckets->heads[i] = NONE;
}

void buckets_clear(struct buckets *buckets)
{
    g_array_unref(buckets->list);
    g_free(buckets->heads);
}

static uint32_t hash_of(const struct vacancy *vacancy)
{
    const struct room *room = &vacancy->room;
    uint64_t sum = (uint64_t)room->kind * TRUSTS + vacancy->trust + ((uint64_t)room->user << 32);
    for (int slot = 0; slot <= RESOURCES; slot++)
        sum = sum * UINT64_C(0x9e3779b97f4a7c15) + (uint32_t)room->free[slot];
    return (uint32_t)(sum * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

int32_t buckets_add(struct buckets *buckets, const struct vacancy *vacancy, int32_t nodes)
{
    if (buckets->first_empty == NONE) {
        struct bucket empty = {.next = NONE};
        buckets->first_empty = (int32_t)buckets->list->len;
        g_array_append_val(buckets->list, empty);
    }
    struct bucket *list = ARRAY_DATA(buckets->list, struct bucket);
    int32_t *link = &buckets->heads[hash_of(vacancy) & buckets->mask];
    while (*link != NONE && !vacancy_equal(&list[*link].vacancy, vacancy))
        link = &list[*link].next;
    if (*link == NONE) {
        *link = buckets->first_empty;
        buckets->first_empty = list[*link].next;
        list[*link] = (struct bucket){*vacancy, 0, NONE};
    }
    int32_t number = *link;
    list[number].nodes += nodes;
    if (!list[number].nodes) {
        *link = list[number].next;
        list[number] = (struct bucket){.next = buckets->first_empty};
        buckets->first_empty = number;
    }
    return number;
}
