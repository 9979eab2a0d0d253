/* What must hold of any tally, whatever the records. */
#ifndef SWHY_TESTS_LEDGERS_H
#define SWHY_TESTS_LEDGERS_H

#include "audit/tally/tally.h"

/* Every interval, on one thread, with no filter. */
#define TALLY_EVERYTHING                                                                           \
    ((struct tally_options){.all_intervals = true, .threads = 1, .replay = {DEFAULT_PLAN_DEPTH}})

/* Each second of each wait is counted once, and alike in hours, sums, jobs and intervals; no class
 * of capacity is negative. The tally must have every interval. */
void assert_ledgers_add_up(const struct tally *tally);

/* Over all hours and node groups. `class_number` is CLASSES for all of them. */
int64_t capacity_total(const struct tally *tally, enum resource resource, int class_number);

/* The text of all its CSV files, for g_free(). */
char *tally_csv_text(const struct tally *tally);

#endif
