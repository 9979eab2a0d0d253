/* Slurm's --json output, one item at a time, so that a year of jobs need not fit in memory. */
#ifndef SWHY_JSON_ITEMS_H
#define SWHY_JSON_ITEMS_H

#include <jansson.h>

#include "audit/input/line_reader.h"

/* `key` is a member of the document, such as "jobs" or "meta". `item` is its object, or one object
 * of its array, and begins on `line`. An array is announced first, with a NULL `item`. */
typedef bool json_item_visitor(const char *key, const json_t *item, long line, void *context,
                               GError **error);

/* Reads one document or several in a row. Stops when `visit` fails. */
bool json_items_read(struct line_reader *reader, json_item_visitor *visit, void *context,
                     GError **error);

/* The value at a path such as "time/start", or NULL. */
const json_t *json_item_find(const json_t *item, const char *path);

/* Appends a value as the commands print it in their listings: lists joined by commas, TRES as
 * "gres/gpu=2", an infinite number as UNLIMITED and an unset one as nothing. */
void json_item_format(const json_t *value, GString *out);

#endif
