#include "audit/model/keyed.h"

void keyed_init(struct keyed *table, size_t value_size)
{
    table->keys = texts_create();
    table->values = g_array_new(FALSE, TRUE, (guint)value_size);
}

void keyed_clear(struct keyed *table)
{
    texts_destroy(table->keys);
    if (table->values)
        g_array_unref(table->values);
    *table = (struct keyed){0};
}

uint32_t keyed_number(struct keyed *table, const void *key, size_t size, bool *added)
{
    uint32_t number = texts_add_bytes(table->keys, key, size) - 1;
    bool is_new = number == table->values->len;
    if (is_new)
        g_array_set_size(table->values, number + 1);
    if (added)
        *added = is_new;
    return number;
}
