/* Saved sdiag output: text or JSON, one report or a series. */
#ifndef SWHY_SDIAG_H
#define SWHY_SDIAG_H

#include "audit/model/records.h"

/* Adds the file's reports to records.scheduler_reports, which stay in order and free of repeats.
 * The file may be compressed with gzip; "-" is standard input. */
bool sdiag_read(const char *path, struct records *records, GError **error);

/* The same for output held in memory. `name` is for errors. */
bool sdiag_parse(const char *name, const char *text, struct records *records, GError **error);

#endif
