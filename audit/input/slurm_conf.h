/* slurm.conf, with the gres.conf and the topology.conf or topology.yaml that stand beside it. */
#ifndef SWHY_SLURM_CONF_H
#define SWHY_SLURM_CONF_H

#include "audit/model/cluster.h"

/* `release`, such as "22.05", chooses the defaults that changed between releases; NULL or "" is
 * the newest. Returns NULL on failure. */
struct cluster *slurm_conf_read(const char *path, const char *release, GError **error);

/* The first half of slurm_conf_read(), for a caller that has more to add. */
struct builder;
bool slurm_conf_load(const char *path, struct builder *builder, GError **error);

/* Where Slurm's own commands would find slurm.conf, or NULL. The string is not the caller's. */
const char *slurm_conf_default_path(void);

#endif
