/* A history and a description got by running Slurm's own commands, as any user may. */
#ifndef SWHY_LIVE_CLUSTER_H
#define SWHY_LIVE_CLUSTER_H

#include "audit/input/slurm_command.h"
#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* The name of the cluster that the commands reach, for the caller to free, and the period
 * that its accounts cover. NULL on failure. */
char *live_cluster_identify(const struct slurm_commands *commands, struct period *span,
                            GError **error);

/* Records that hold the jobs with these ids, from any time. NULL on failure. */
struct records *live_cluster_find_jobs(const struct slurm_commands *commands, const uint32_t *ids,
                                       size_t count, GError **error);

/* Runs sacct, sacctmgr, scontrol and squeue. Sets `cluster` and returns the records of `window`;
 * the caller frees both. Where PrivateData hides other people's jobs, the records have
 * GAP_OTHER_JOBS and a note. On failure returns NULL and sets `error`. */
struct records *live_cluster_read(const struct slurm_commands *commands, struct period window,
                                  struct cluster **cluster, GError **error);

#endif
