/* swhy.conf: long options as "key = value" lines, for all clusters or under "[cluster]". */
#ifndef SWHY_CONF_FILE_H
#define SWHY_CONF_FILE_H

#include "audit/cli/command.h"

/* Reads the first of --config, $SWHY_CONF, the user's swhy.conf and /etc/swhy.conf into `settings`.
 * Only the last two may be missing. Keys of other commands are skipped. */
bool conf_file_load(const struct command *command, struct settings *settings, GError **error);

#endif
