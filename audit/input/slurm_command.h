/* Runs Slurm's commands from PATH, with no shell. */
#ifndef SWHY_SLURM_COMMAND_H
#define SWHY_SLURM_COMMAND_H

#include "audit/model/base.h"

struct slurm_commands {
    const char *cluster; /* NULL for the local one */
    int64_t timeout;     /* for each command */
};

/* Returns the output of a command whose words end in NULL, or NULL if it fails or is too slow.
 * Times are printed in Unix seconds and read as UTC, and the user's own defaults for these
 * commands do not apply. All but sacctmgr are told the cluster. */
GString *slurm_command_run(const struct slurm_commands *commands, GError **error,
                           const char *program, ...) G_GNUC_NULL_TERMINATED;

/* The release of the commands, as 2205 for 22.05; 0 on failure. */
int slurm_command_release(const struct slurm_commands *commands, GError **error);

/* Whether PrivateData does not apply to this user: root, SlurmUser, an operator or an
 * administrator. */
bool slurm_command_is_privileged(const struct slurm_commands *commands);

/* The value of `Key = value` in the output of scontrol or sacctmgr show config; "" if there is
 * none. The caller frees it. */
char *slurm_command_setting(const char *output, const char *key);

/* A delimiter that no value holds. */
#define SLURM_COMMAND_DELIMITER "\x1f"

#endif
