/* topology.yaml, which replaces topology.conf from Slurm 25.05 on. */
#ifndef SWHY_TOPOLOGY_YAML_H
#define SWHY_TOPOLOGY_YAML_H

#include "audit/input/config_file.h"

/* Visits the file as the lines that builder_add() takes. */
bool topology_yaml_read(const char *path, config_visitor *visit, void *context, GError **error);

#endif
