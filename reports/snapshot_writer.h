/* Adds snapshots to a folder laid out as audit/input/snapshot/index.h says, and prunes it. */
#ifndef SWHY_SNAPSHOT_WRITER_H
#define SWHY_SNAPSHOT_WRITER_H

#include "audit/input/snapshot.h"
#include "reports/output_file.h"

/* Creates `folder` if need be. The snapshot appears whole or not at all. Then removes the days that
 * ended over `keep` seconds before it, but no file that swhy did not write. */
bool snapshot_write(const char *folder, const struct snapshot *snapshot, int64_t keep,
                    struct output_access access, GError **error);

#endif
