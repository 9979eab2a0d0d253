/* A history from saved sacct and sacctmgr output, for people without access to the database. */
#ifndef SWHY_SACCT_H
#define SWHY_SACCT_H

#include "audit/model/records.h"

/* Lists end in NULL and may be NULL. A file may be compressed with gzip; "-" is standard input. */
struct sacct_source {
    const char *const *sacct_files;
    const char *format; /* the columns of files that have no header, as given to sacct -o */
    const char *const *sacctmgr_files;
    const char *cluster; /* NULL: the first job's */
    bool utc;            /* times without an offset are UTC, not local */
    bool all_jobs;       /* nothing was left out, so gaps in the ids mean nothing */
};

/* Either list may be empty. Every job's association and QOS is among the records, whose
 * window is the period that the files cover. On failure returns NULL and sets `error`. */
struct records *sacct_read(const struct sacct_source *source, GError **error);

/* The same from lists of struct line_reader, in place of the source's files. */
struct records *sacct_read_outputs(const struct sacct_source *source,
                                   const GPtrArray *sacct_outputs,
                                   const GPtrArray *sacctmgr_outputs, GError **error);

#endif
