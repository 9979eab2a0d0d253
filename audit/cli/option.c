#include "audit/cli/option.h"

#include "audit/cli/spelling.h"

#include <string.h>

static const struct option_spec history_options[] = {
    {"defaults-file", 0, OPTION_PATH, "FILE", "MariaDB option file with host, user and password"},
    {"slurmdbd-conf", 0, OPTION_PATH, "FILE", "Reach the database as this slurmdbd.conf does"},
    {"database", 0, OPTION_TEXT, "NAME", "The accounting database (default: slurm_acct_db)"},
    {"timeout", 0, OPTION_TEXT, "DURATION", "Give up on a slow database or command (default: 10m)"},
    {"input", 0, OPTION_PATH, "DIR", "A bundle from swhy export"},
    {"sacct", 0, OPTION_PATHS, "FILE", "Saved sacct output, or - for standard input (repeatable)"},
    {"sacct-format", 0, OPTION_TEXT, "LIST", "The columns of sacct output that has no header"},
    {"sacctmgr", 0, OPTION_PATHS, "FILE", "Saved sacctmgr output (repeatable)"},
    {"from-commands", 0, OPTION_FLAG, NULL,
     "Run sacct, sacctmgr, scontrol and squeue; needs no password"},
    {"clusters", 'M', OPTION_LOWER_NAMES, "LIST", "Clusters, or all (default: the only one)"},
    {"anonymize", 0, OPTION_FLAG, NULL, "Replace the names of users, accounts and jobs"},
    {0},
};

static const struct option_spec description_options[] = {
    {"slurm-conf", 0, OPTION_PATH, "FILE",
     "slurm.conf (default: Slurm's own, if for this cluster)"},
    {"scontrol", 0, OPTION_PATHS, "FILE", "Saved scontrol show output (repeatable)"},
    {"sdiag", 0, OPTION_PATHS, "FILE", "Saved sdiag output, one report or a series (repeatable)"},
    {"snapshots", 0, OPTION_PATH, "DIR", "A folder that swhy snapshot fills"},
    {0},
};

static const struct option_spec window_options[] = {
    {"starttime", 'S', OPTION_TEXT, "TIME", "Start, as for sacct: 2027-03-01T08:00, now-3days"},
    {"endtime", 'E', OPTION_TEXT, "TIME", "End, which is not included (default: now)"},
    {"last", 0, OPTION_TEXT, "PERIOD", "The last whole day, week, month or quarter"},
    {0},
};

static const struct option_spec filter_options[] = {
    {"user", 'u', OPTION_NAMES, "LIST", "Show only these users' jobs"},
    {"accounts", 'A', OPTION_LOWER_NAMES, "LIST", "Show only these accounts' jobs"},
    {"partition", 'r', OPTION_NAMES, "LIST", "Show only these partitions' jobs"},
    {"qos", 'q', OPTION_LOWER_NAMES, "LIST", "Show only jobs with these QOS"},
    {0},
};

static const struct option_spec output_options[] = {
    {"out", 0, OPTION_PATH, "DIR", "Folder to write; may hold {cluster} and strftime patterns"},
    {0},
};

static const struct option_spec permission_options[] = {
    {"mode", 0, OPTION_TEXT, "OCTAL", "Mode of the files (default: 600, or 640 with --group)"},
    {"group", 0, OPTION_TEXT, "GROUP", "Group that owns the files, such as the web server's"},
    {0},
};

static const struct option_spec general_options[] = {
    {"config", 0, OPTION_PATH, "FILE", "Read this file in place of swhy.conf"},
    {"threads", 0, OPTION_TEXT, "N", "Threads to use (default: one for each CPU, at most 8)"},
    {"verbose", 'v', OPTION_FLAG, NULL, "Give the time and rows of each phase"},
    {"version", 'V', OPTION_FLAG, NULL, "Show the version"},
    {"help", 'h', OPTION_FLAG, NULL, "Show this help"},
    {0},
};

const struct option_table shared_options[] = {
    {OPTIONS_SOURCES, "History", history_options},
    {OPTIONS_SOURCES, "Cluster description", description_options},
    {OPTIONS_WINDOW, "Window", window_options},
    {OPTIONS_FILTERS, "Filters", filter_options},
    {OPTIONS_OUTPUT, "Output", output_options},
    {OPTIONS_PERMISSIONS, "Permissions", permission_options},
    {OPTIONS_GENERAL, "General", general_options},
    {0},
};

bool option_repeats(const struct option_spec *option)
{
    return option->kind != OPTION_FLAG && option->kind != OPTION_TEXT &&
           option->kind != OPTION_PATH;
}

const struct option_spec *option_find(const GPtrArray *options, const char *name)
{
    for (guint i = 0; i < options->len; i++) {
        const struct option_spec *option = options->pdata[i];
        if (strcmp(option->name, name) == 0)
            return option;
    }
    return NULL;
}

const char *option_suggest(const GPtrArray *options, const char *mistyped)
{
    struct spelling spelling = {.mistyped = mistyped};
    for (guint i = 0; i < options->len; i++)
        spelling_consider(&spelling, ((const struct option_spec *)options->pdata[i])->name);
    return spelling.best;
}
