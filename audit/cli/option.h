/* What a command accepts, on its command line and in swhy.conf alike. */
#ifndef SWHY_OPTION_H
#define SWHY_OPTION_H

#include "audit/model/base.h"

enum option_kind {
    OPTION_FLAG,        /* --NAME, and --no-NAME to undo swhy.conf */
    OPTION_TEXT,        /* one value */
    OPTION_PATH,        /* one value; in swhy.conf, relative to that file */
    OPTION_TEXTS,       /* may be repeated, even with the same value */
    OPTION_PATHS,       /* may be repeated */
    OPTION_NAMES,       /* a comma list; may be repeated */
    OPTION_LOWER_NAMES, /* the same, put in lower case */
};

/* Tables of options end in {0}. */
struct option_spec {
    const char *name; /* "starttime" */
    char letter;      /* or 0 */
    enum option_kind kind;
    const char *placeholder; /* "TIME"; NULL for a flag */
    const char *help;        /* at most 68 characters, so that --help fits 100 columns */
};

/* Options that several commands share. Every command takes OPTIONS_GENERAL. */
enum option_group {
    OPTIONS_SOURCES = 1 << 0, /* see source.h; the command then runs once for each cluster of -M */
    OPTIONS_WINDOW = 1 << 1,
    OPTIONS_FILTERS = 1 << 2,
    OPTIONS_OUTPUT = 1 << 3,      /* --out; see destination.h */
    OPTIONS_PERMISSIONS = 1 << 4, /* --mode and --group */
    OPTIONS_GENERAL = 1 << 5,
};

struct option_table {
    unsigned group; /* enum option_group; 0 for a command's own */
    const char *title;
    const struct option_spec *options;
};

/* Ends in {0}. */
extern const struct option_table shared_options[];

bool option_repeats(const struct option_spec *option);

/* Among `options` (const struct option_spec *); NULL if there is none. */
const struct option_spec *option_find(const GPtrArray *options, const char *name);
/* The name that `mistyped` most likely stands for, or NULL. */
const char *option_suggest(const GPtrArray *options, const char *mistyped);

#endif
