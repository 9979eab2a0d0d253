#include "audit/cli/command.h"

#include <string.h>

/* In the order of --help. X(name) stands for `name_command`, which name.c defines. */
/* clang-format off */
#define COMMANDS(X) \
    X(report) \
    X(job) \
    X(at) \
    X(check) \
    X(export) \
    X(snapshot) \
    X(trend) \
    X(whatif) \
    /* end */

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,
COMMANDS(DECLARE)
const struct command *const commands[] = {COMMANDS(ADDRESS) NULL};
/* clang-format on */

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

GArray *command_tables(const struct command *command)
{
    GArray *tables = ARRAY_NEW(struct option_table);
    struct option_table own = {.title = "Options", .options = command->options};
    if (own.options)
        g_array_append_val(tables, own);
    for (const struct option_table *table = shared_options; table->options; table++)
        if (table->group & (command->groups | OPTIONS_GENERAL))
            g_array_append_vals(tables, table, 1);
    return tables;
}

static void add_options(GPtrArray *options, const struct command *command)
{
    g_autoptr(GArray) tables = command_tables(command);
    ARRAY_FOREACH (struct option_table, table, tables)
        for (const struct option_spec *option = table->options; option->name; option++)
            g_ptr_array_add(options, (void *)option);
}

GPtrArray *command_options(const struct command *command)
{
    GPtrArray *options = g_ptr_array_new();
    if (command)
        add_options(options, command);
    else
        for (const struct command *const *each = commands; *each; each++)
            add_options(options, *each);
    return options;
}
