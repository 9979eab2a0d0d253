/* A history and a description got by running Slurm's own commands, as any user may. */
#ifndef SWHY_LIVE_CLUSTER_H
#define SWHY_LIVE_CLUSTER_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* Runs sacct, sacctmgr, scontrol and squeue from PATH, for cluster `name` or (NULL) the local one.
 * Sets `cluster` and returns the records of `window`; the caller frees both. Where PrivateData
 * hides other people's jobs, the records have GAP_OTHER_JOBS and a note. On failure returns NULL
 * and sets `error`. */
struct records *live_cluster_read(const char *name, struct period window, struct cluster **cluster,
                                  GError **error);

#endif
