/* A command's arguments, and its --help. */
#ifndef SWHY_COMMAND_LINE_H
#define SWHY_COMMAND_LINE_H

#include "audit/cli/command.h"

/* Puts the options among `words`, which follow the command's name, into `settings`. Returns the
 * other words, for g_strfreev(), or NULL with a usage error. */
char **command_line_parse(const struct command *command, char *const *words,
                          struct settings *settings, GError **error);

/* For one command, or for NULL the list of commands. */
void command_line_print_help(const struct command *command);

#endif
