/* Reads a folder that `swhy snapshot` has filled. */
#ifndef SWHY_SNAPSHOTS_H
#define SWHY_SNAPSHOTS_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* Adds what the snapshots show of records.window to `records`, whose history must be read already:
 * observed events, partition outages, sightings, scheduler reports, reservations that the history
 * lacks, and coverage. Returns the cluster's descriptions (struct cluster *, owned by the array),
 * oldest first; the first has `since` 0. The array is empty if no snapshot is near the window.
 * On failure returns NULL and sets `error`. */
GPtrArray *snapshots_read(const char *folder, struct records *records, GError **error);

#endif
