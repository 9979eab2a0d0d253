/* Everything that a command reads about one cluster, from the options of OPTIONS_SOURCES.
 *
 *     source = source_create(settings);
 *     source_open() && source_choose_window() && (cheap checks) && source_load()
 *
 * A command with a window of its own calls source_set_window() instead. One that goes on after a
 * failure sets `attempts` first; source_load() then uses whatever could be opened. */
#ifndef SWHY_SOURCE_H
#define SWHY_SOURCE_H

#include "audit/cli/history_source.h"
#include "audit/model/attempt.h"
#include "audit/model/cluster.h"

struct source {
    struct settings *settings;
    int64_t now;
    struct history_source history; /* its cluster and extent, once open */
    struct period window;          /* once chosen */
    bool stops_early;              /* the records stop well before the end that was asked for */
    /* If the caller sets this, from attempts_create(), each input that is tried is listed there,
     * none is required, and only wrong usage is an error. */
    GArray *attempts;

    /* After source_load(): */
    struct records *records; /* empty if no history was opened; its notes include the source's */
    GPtrArray *clusters;     /* struct cluster *, oldest first; there may be none */
    struct filter filter;    /* -u, -A, -r and -q, in the names that --anonymize left */

    GPtrArray *notes, *allocations; /* private */
    struct scontrol *scontrol;      /* private */
    GArray *real_assocs;            /* private: as they were before --anonymize */
    GHashTable *owners;             /* private: from records_anonymize() */
    const char *slurm_conf;         /* private */
};

struct source *source_create(struct settings *settings);
/* Accepts NULL. */
void source_destroy(struct source *source);

/* Connects or reads the history's files, and reads the cluster's description if there is one.
 * Without -M, only this tells which section of swhy.conf applies, so read a command's own options
 * afterwards. */
bool source_open(struct source *source, GError **error);
/* Reads the cluster's description, if there is one. */
bool source_open_description(struct source *source, GError **error);

/* From -S, -E and --last, or by default. */
bool source_choose_window(struct source *source, GError **error);
/* Cut off at the present, and to what a bundle holds. `window.end` may be NEVER: as far as the
 * records go. Fails, saying what the source covers, if nothing is left. */
bool source_set_window(struct source *source, struct period window, GError **error);

/* Before source_load(): records that hold nothing but the rows, from any time, whose job id, array
 * id or heterogeneous id is one of `ids`. The caller frees them. NULL on failure. */
struct records *source_find_jobs(struct source *source, const uint32_t *ids, size_t count,
                                 GError **error);

/* The long read, once. Adds sdiag reports and snapshots, disconnects, and applies --anonymize. */
bool source_load(struct source *source, GError **error);

#endif
