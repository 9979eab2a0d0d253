/* A history from saved sacct and sacctmgr output, for people without access to the database. */
#ifndef SWHY_SACCT_H
#define SWHY_SACCT_H

#include "audit/model/records.h"

/* Lists end in NULL and may be NULL. A file may be compressed with gzip; "-" is standard input. */
struct sacct_source {
    const char *const *sacct_files;
    const char *format; /* the columns of files that have no header, as given to sacct -o */
    const char *const *sacctmgr_files;
    const char *cluster;  /* NULL: the files must hold only one */
    struct period window; /* a start or end of 0 is as far as the files go */
    bool utc;             /* times without an offset are UTC, not local */
};

/* Either list may be empty. Every job's association and QOS is among the records. On failure
 * returns NULL and sets `error`. */
struct records *sacct_read(const struct sacct_source *source, GError **error);

#endif
