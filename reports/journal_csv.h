/* A report folder's journals: trend-totals.csv, trend-days.csv and trend-hours.csv. Their format
 * version is that of report.json. */
#ifndef SWHY_JOURNAL_CSV_H
#define SWHY_JOURNAL_CSV_H

#include "audit/tally/journal.h"

bool journal_csv_write(const struct journal *journal, const char *folder, enum grain grain,
                       GError **error);

/* `posting` is valid during the call only. */
typedef void journal_visitor(const struct posting *posting, void *context);

bool journal_csv_read(const char *folder, enum grain grain, journal_visitor *visit, void *context,
                      GError **error);

#endif
