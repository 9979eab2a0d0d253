/* The history's numbering of nodes, and its hostlists as ranges of those numbers. */
#ifndef SWHY_NODE_LISTS_H
#define SWHY_NODE_LISTS_H

#include "audit/infer/history.h"

/* Numbers the described nodes, then any others on which jobs ran, and reads every hostlist that
 * the records and options hold. */
void node_lists_build(struct history *history, const GPtrArray *clusters);

/* A node's number, or NONE. */
int node_number(const struct history *history, const char *name);

/* The known nodes of a hostlist of the records, or of one that a job's options name.
 * NULL if it is empty. */
const struct node_list *node_list_of_text(const struct history *history, text_id hostlist);
const struct node_list *node_list_named(const struct history *history, const char *hostlist);

static inline const struct node_range *node_list_ranges(const struct history *history,
                                                        const struct node_list *list)
{
    return &ARRAY_DATA(history->ranges, struct node_range)[list->first_range];
}

/* Writes the list's node_count numbers, in the list's order. */
void node_list_expand(const struct history *history, const struct node_list *list, int *nodes);

/* Adds the kinds of the list's nodes to `kinds`. */
void node_list_mark_kinds(const struct history *history, const struct site *site,
                          const struct node_list *list, uint64_t *kinds);

/* Appends the nodes as a hostlist. */
void node_list_format(const struct history *history, const int *nodes, int count, GString *out);

#endif
