#include "audit/model/timed.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void sort_by_digit(const struct timed *from, struct timed *to, uint32_t count, int shift)
{
    uint32_t next[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; i++)
        next[(from[i].time >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (uint32_t i = 0; i < count; i++)
        to[next[(from[i].time >> shift) % DIGITS]++] = from[i];
}

void timed_sort(GArray *array)
{
    struct timed *from = ARRAY_DATA(array, struct timed);
    g_autofree struct timed *spare = g_new(struct timed, array->len);
    struct timed *to = spare;
    uint32_t varying = 0;
    for (guint i = 0; i < array->len; i++)
        varying |= from[i].time ^ from->time;
    for (int shift = 0; shift < 32; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        struct timed *sorted = to;
        sort_by_digit(from, to, array->len, shift);
        to = from;
        from = sorted;
    }
    if (array->len && from == spare)
        memcpy(array->data, spare, array->len * sizeof *spare);
}

uint32_t timed_after(const GArray *array, int64_t time)
{
    uint32_t low = 0;
    BISECT(low, array->len, timed_at(array, at) <= time);
    return low;
}

void timed_push(GArray *heap, int64_t time, uint32_t item)
{
    timed_add(heap, time, item);
    struct timed *items = ARRAY_DATA(heap, struct timed);
    for (guint at = heap->len - 1; at && items[(at - 1) / 2].time > items[at].time;
         at = (at - 1) / 2) {
        struct timed parent = items[(at - 1) / 2];
        items[(at - 1) / 2] = items[at];
        items[at] = parent;
    }
}

void timed_pop(GArray *heap)
{
    struct timed *items = ARRAY_DATA(heap, struct timed);
    struct timed last = items[--heap->len];
    guint at = 0;
    for (guint child = 1; child < heap->len; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->len && items[child + 1].time < items[child].time;
        if (items[child].time >= last.time)
            break;
        items[at] = items[child];
    }
    items[at] = last;
}
