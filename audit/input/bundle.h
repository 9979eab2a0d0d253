/* Reads a bundle: one cluster's records and descriptions as CSV files (schemas/bundle.md). */
#ifndef SWHY_BUNDLE_H
#define SWHY_BUNDLE_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* All that it holds; job_selection_narrow() takes a part. NULL on failure. */
struct records *bundle_read_records(const char *directory, GError **error);

/* The descriptions (struct cluster *, freed with the array), oldest first; there may be none.
 * NULL on failure. */
GPtrArray *bundle_read_clusters(const char *directory, GError **error);

#endif
