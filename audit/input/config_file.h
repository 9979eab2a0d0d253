/* Files in Slurm's Key=Value syntax: slurm.conf, gres.conf, topology.conf, slurmdbd.conf. */
#ifndef SWHY_CONFIG_FILE_H
#define SWHY_CONFIG_FILE_H

#include "audit/model/base.h"

enum {
    CONFIG_MAX_LINE = 1 << 20,   /* bytes, with continuation lines joined */
    CONFIG_MAX_BYTES = 64 << 20, /* a file together with all that it includes */
    CONFIG_MAX_DEPTH = 16,       /* of Include */
    CONFIG_MAX_INCLUDES = 10000,
};

struct config_pair {
    const char *key, *value;
};

/* One or more pairs, without comments, quotes and escapes. */
struct config_line {
    const char *file;
    int number;
    const struct config_pair *pairs;
    size_t count;
};

/* `line` is valid during the call only. Returns false, with `error` set, to stop. */
typedef bool config_visitor(const struct config_line *line, void *context, GError **error);

/* Visits each line in order, following Include. An error starts with the file and line, the
 * visitor's too. The reader's own errors quote no value, since one may be a password. */
bool config_file_read(const char *path, config_visitor *visit, void *context, GError **error);

/* The last value of `key`, in any letter case, or NULL. */
const char *config_line_get(const struct config_line *line, const char *key);

#endif
