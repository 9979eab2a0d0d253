/* The tasks for which an array's row of unsplit tasks stands. */
#ifndef SWHY_TASK_LISTS_H
#define SWHY_TASK_LISTS_H

#include "audit/infer/history.h"

/* The row's list can be stale. Tasks with a row of their own (`own_rows`, ascending) leave it. */
void task_lists_add(struct history *history, uint32_t job, const uint32_t *own_rows, size_t count);

/* "3-5,9", or NULL for a row that is one job. */
const char *task_lists_text(const struct history *history, uint32_t job);

/* How many jobs the row stands for. */
uint32_t task_lists_count(const struct history *history, uint32_t job);

/* Appends "first" or "first-last" to a list, after a comma unless the list begins here. */
void task_lists_append_range(GString *out, gsize list_start, uint32_t first, uint32_t last);

#endif
