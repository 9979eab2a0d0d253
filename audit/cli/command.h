/* A command is one file that defines a `struct command`, and one line in command.c. */
#ifndef SWHY_COMMAND_H
#define SWHY_COMMAND_H

#include "audit/cli/settings.h"

enum exit_status {
    STATUS_DONE,
    STATUS_FAILED,
    STATUS_USAGE,
    STATUS_ALERT,       /* done, and an --alert threshold was crossed */
    STATUS_PARTLY_DONE, /* one cluster, or the store, failed */
};

/* One run of a command, for one cluster. */
struct invocation {
    struct settings *settings;
    const char *const *arguments; /* what is not an option; ends in NULL */
    enum exit_status status;      /* STATUS_DONE, unless a run that returns true says otherwise */
};

struct command {
    const char *name;
    const char *arguments;             /* for --help: "ID..."; NULL if it takes none */
    const char *summary;               /* one line, with no full stop */
    const char *example;               /* whole command lines */
    const struct option_spec *options; /* its own; may be NULL */
    unsigned groups;                   /* enum option_group */
    /* Writes its results to stdout, which main() flushes and checks. */
    bool (*run)(struct invocation *invocation, GError **error);
};

/* Ends in NULL. */
extern const struct command *const commands[];

/* NULL if there is none. */
const struct command *command_find(const char *name);

/* The command's option tables (struct option_table), its own first. */
GArray *command_tables(const struct command *command);
/* The options (const struct option_spec *) of one command, or for NULL of them all. */
GPtrArray *command_options(const struct command *command);

#endif
