/* The pending jobs, from squeue. No name, command or other free text is asked for. */
#ifndef SWHY_SQUEUE_H
#define SWHY_SQUEUE_H

#include "audit/input/slurm_command.h"
#include "audit/model/records.h"

/* Runs squeue, of that `release`, and appends a sighting with no period for each pending job. */
bool squeue_sight(const struct slurm_commands *commands, int release, struct records *records,
                  GError **error);

#endif
