/* Things put in order of time. */
#ifndef SWHY_TIMED_H
#define SWHY_TIMED_H

#include "audit/model/base.h"

struct timed {
    uint32_t time;
    uint32_t item;
};

/* Sorts an array of struct timed in linear time. Items of one second keep their order. */
void timed_sort(GArray *array);

/* The index of the first element later than `time`, or the array's length. */
uint32_t timed_after(const GArray *array, int64_t time);

/* An array that only these two change is a heap, with its earliest element at index 0. */
void timed_push(GArray *heap, int64_t time, uint32_t item);
void timed_pop(GArray *heap);

static inline void timed_add(GArray *array, int64_t time, uint32_t item)
{
    struct timed timed = {(uint32_t)CLAMP(time, 0, UINT32_MAX), item};
    g_array_append_val(array, timed);
}

/* The time at `index`, or NEVER past the end. */
static inline int64_t timed_at(const GArray *array, uint32_t index)
{
    return index < array->len ? ARRAY_DATA(array, struct timed)[index].time : NEVER;
}

static inline uint32_t timed_item(const GArray *array, uint32_t index)
{
    return ARRAY_DATA(array, struct timed)[index].item;
}

#endif
