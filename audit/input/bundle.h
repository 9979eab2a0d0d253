/* Reads a bundle: one cluster's records and descriptions as CSV files (schemas/bundle.md). */
#ifndef SWHY_BUNDLE_H
#define SWHY_BUNDLE_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* records->window is the part of `window` that the bundle holds, and the jobs are those of that
 * part; NULL is all of it. A window that misses the bundle's is an error. NULL on failure. */
struct records *bundle_read_records(const char *directory, const struct period *window,
                                    GError **error);

/* The descriptions (struct cluster *, freed with the array), oldest first; there may be none.
 * NULL on failure. */
GPtrArray *bundle_read_clusters(const char *directory, GError **error);

#endif
