/* Writes a bundle: one cluster's records and descriptions as CSV files (schemas/bundle.md). */
#ifndef SWHY_BUNDLE_WRITER_H
#define SWHY_BUNDLE_WRITER_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* Into `directory`, which exists and is empty. `clusters` (struct cluster *, oldest first) may be
 * NULL. The manifest is written last, so a folder that a failure leaves is not read as a bundle. */
bool bundle_write(const char *directory, const struct records *records, const GPtrArray *clusters,
                  GError **error);

#endif
