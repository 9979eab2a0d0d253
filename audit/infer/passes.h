/* When backfill made its plans. A job that backfill started dates a pass; between such passes there
 * is one in each bf_interval. The plan is best rebuilt just then: whatever still fits was held. */
#ifndef SWHY_PASSES_H
#define SWHY_PASSES_H

#include "audit/infer/history.h"

/* Fills history.passes. Needs the runs. */
void passes_build(struct history *history);

/* From the last pass at or before `time` to the next. */
struct period passes_around(const struct history *history, int64_t time);

#endif
