/* Values found by a key of plain bytes, and numbered from 0 in order of first use.
 * A key that is a struct must have no padding. */
#ifndef SWHY_KEYED_H
#define SWHY_KEYED_H

#include "audit/model/texts.h"

struct keyed {
    struct texts *keys;
    GArray *values;
};

void keyed_init(struct keyed *table, size_t value_size);
void keyed_clear(struct keyed *table);

/* The number of the value for `key`. A new key gets a zeroed value, and sets `added` (which may be
 * NULL). Values move when the table grows. */
uint32_t keyed_number(struct keyed *table, const void *key, size_t size, bool *added);

/* The number for `key`, or NONE. */
static inline int keyed_find(const struct keyed *table, const void *key, size_t size)
{
    return (int)texts_find_bytes(table->keys, key, size) - 1;
}

static inline uint32_t keyed_count(const struct keyed *table)
{
    return table->values->len;
}

#define KEYED_VALUE(table, type, number) (&ARRAY_DATA((table)->values, type)[number])

#endif
