/* Reads a trend from report folders. */
#ifndef SWHY_TREND_FOLDERS_H
#define SWHY_TREND_FOLDERS_H

#include "audit/tally/trend.h"

/* Adds `path` to `folders` (char *) if it is a report folder, or else those under it. Fails if
 * there are none. */
bool trend_folders_find(const char *path, GPtrArray *folders, GError **error);

/* Fills and finishes an empty trend. Where reports overlap, the one written last counts.
 * `left_out` (char *) gets a line for each folder that cannot stand for its cluster. */
bool trend_folders_read(const GPtrArray *folders, int threads, struct trend *trend,
                        GPtrArray *left_out, GError **error);

#endif
