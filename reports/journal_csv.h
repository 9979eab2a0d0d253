/* A report folder's journal: trend-hours.csv and trend-totals.csv. report.json has their version.
 */
#ifndef SWHY_JOURNAL_CSV_H
#define SWHY_JOURNAL_CSV_H

#include "audit/tally/journal.h"

#define JOURNAL_HOURS_FILE "trend-hours.csv"
#define JOURNAL_TOTALS_FILE "trend-totals.csv"

bool journal_csv_write(const struct journal *journal, const char *folder, const char *name,
                       GError **error);

/* `posting` is valid during the call only. */
typedef void journal_visitor(const struct posting *posting, void *context);

bool journal_csv_read(const char *folder, const char *name, journal_visitor *visit, void *context,
                      GError **error);

#endif
