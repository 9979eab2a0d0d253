/* A report's results, hour by hour. */
#ifndef SWHY_JOURNAL_HOURS_H
#define SWHY_JOURNAL_HOURS_H

#include "audit/tally/journal.h"
#include "audit/tally/review.h"

/* Sorted. The caller destroys it. */
struct journal *journal_hours(const struct review *review);

#endif
