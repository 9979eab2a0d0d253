/* The audit's CSV files, as schemas/report.md describes them. */
#ifndef SWHY_AUDIT_CSV_H
#define SWHY_AUDIT_CSV_H

#include "audit/tally/tally.h"

/* Writes intervals.csv, jobs.csv, waiting.csv and capacity.csv into `folder`. */
bool audit_csv_write(const struct tally *tally, const char *folder, GError **error);

/* Writes nodes.csv. */
bool audit_csv_write_nodes(const struct tally *tally, const char *folder, GError **error);

#endif
