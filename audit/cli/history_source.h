/* Where one cluster's jobs come from: the database, a bundle, sacct's output, or sacct itself. */
#ifndef SWHY_HISTORY_SOURCE_H
#define SWHY_HISTORY_SOURCE_H

#include "audit/cli/window.h"
#include "audit/input/slurm_command.h"
#include "audit/model/cluster.h"
#include "audit/model/records.h"

enum history_kind {
    HISTORY_NONE,
    HISTORY_DATABASE,
    HISTORY_BUNDLE,
    HISTORY_SACCT,
    HISTORY_COMMANDS
};

struct history_source {
    enum history_kind kind;
    char *cluster;
    struct extent extent;
    struct cluster *description;    /* what scontrol showed, once read; the caller may take it */
    struct slurm_commands commands; /* private */
    struct database *database;      /* private */
    struct records *records;        /* private: files are read whole when they are opened */
};

/* The kind that the highest layer names, so that --input hides a database in swhy.conf. */
enum history_kind history_source_kind(const struct settings *settings);
/* That layer. */
enum settings_layer history_source_layer(const struct settings *settings);

/* The clusters (char *) to run a command for. One NULL stands for the source's only cluster.
 * If -M all cannot list the source, sets `error` and still returns those known from swhy.conf. */
GPtrArray *history_source_clusters(struct settings *settings, GError **error);

/* For the selected cluster; without one, the source's only cluster, or else `local` (which may be
 * NULL) if the source has it. `history` starts zeroed, and is closed even after a failure. */
bool history_source_open(struct history_source *history, const struct settings *settings,
                         const char *local, GError **error);

/* See source_find_jobs(). */
struct records *history_source_find_jobs(struct history_source *history, const uint32_t *ids,
                                         size_t count, GError **error);

/* Once only. Disconnects from the database. NULL on failure. */
struct records *history_source_read(struct history_source *history, struct period window,
                                    GError **error);

void history_source_close(struct history_source *history);

#endif
