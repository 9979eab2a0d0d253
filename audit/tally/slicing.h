/* Cuts a period into slices, each of which one sweep can follow on a thread of its own. */
#ifndef SWHY_SLICING_H
#define SWHY_SLICING_H

#include "audit/infer/history.h"

/* The slices (struct period), in order. The cuts depend on the history alone, so that the number
 * of threads changes nothing. */
GArray *slicing_cut(const struct history *history, struct period period);

/* Calls `work` with a pointer to each element of `slices`, and returns when all are done. */
void slicing_run(GArray *slices, GFunc work, void *context, int threads);

#endif
