/* When and where an entry could start, if every running job takes its whole time limit. */
#ifndef SWHY_TESTS_PLAIN_FORECAST_H
#define SWHY_TESTS_PLAIN_FORECAST_H

#include "tests/support/plain_plan.h"

/* The start, with its nodes (int) added to `nodes`; NEVER if there is none within the horizon. */
int64_t plain_forecast(const struct plain_plan *plan, const struct plain_moment *moment,
                       const struct plain_entry *entry, struct period horizon, GArray *nodes);

#endif
