#include "audit/advice/node_set.h"

#include "audit/infer/node_lists.h"

struct node_set node_set_of(const struct history *history, GArray *nodes)
{
    if (!nodes->len)
        return (struct node_set){0};
    g_autoptr(GString) names = g_string_new(NULL);
    g_array_sort(nodes, compare_ints);
    node_list_format(history, ARRAY_DATA(nodes, int), (int)nodes->len, names);
    return (struct node_set){(int)nodes->len,
                             history_word(history, texts_add(history->words, names->str))};
}
