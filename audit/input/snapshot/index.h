/* The layout of a folder of snapshots. Each UTC day has a folder, such as 2024-01-31, that stands
 * alone: it holds each distinct part once, named by its checksum, and an index of the snapshots. */
#ifndef SWHY_SNAPSHOT_INDEX_H
#define SWHY_SNAPSHOT_INDEX_H

#include "audit/input/snapshot.h"

#define SNAPSHOT_INDEX_NAME "index"

enum { SNAPSHOT_FORMAT = 1, SNAPSHOT_CHECKSUM_DIGITS = 32 };

struct snapshot_entry {
    int64_t time;
    char checksums[SNAPSHOT_PARTS][SNAPSHOT_CHECKSUM_DIGITS + 1]; /* "" for a missing part */
};

/* The beginnings (int64_t) of the days that have an index, in order. NULL on failure. */
GArray *snapshot_index_days(const char *folder, GError **error);

/* The caller frees these. `time` is any time of the day, and `name` may be NULL. */
char *snapshot_index_path(const char *folder, int64_t time, const char *name);
char *snapshot_index_part_path(const char *folder, const struct snapshot_entry *entry,
                               enum snapshot_part part);

/* Whether a file of this name in a day's folder is a part. */
bool snapshot_index_names_part(const char *name);

/* Appends the day's entries (struct snapshot_entry). Fails unless they are of `*cluster`, which is
 * set, for the caller to free, if it is NULL. */
bool snapshot_index_read(const char *folder, int64_t day, char **cluster, GArray *entries,
                         GError **error);

/* An index of `entries`. */
GString *snapshot_index_format(const char *cluster, const GArray *entries);

#endif
