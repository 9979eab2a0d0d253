/* slurmdbd's accounting database in MariaDB or MySQL, as Slurm 20.11 and later write it.
 * One connection and one read-only snapshot serve every call, so close it as soon as the rows are
 * read. Failures set `error` to one line that never holds a password. */
#ifndef SWHY_DATABASE_H
#define SWHY_DATABASE_H

#include "audit/model/records.h"

/* Called now and then while jobs are read, with their number so far. */
typedef void database_progress(size_t jobs, void *context);

struct database_options {
    const char *defaults_file; /* a client option file; NULL for the client's usual ones */
    const char *slurmdbd_conf; /* if set, its Storage* settings are used instead */
    const char *name;          /* NULL for StorageLoc, the option file's, or slurm_acct_db */
    unsigned timeout;          /* for each statement and each silence; 0 for ten minutes */
    database_progress *progress;
    void *progress_context;
};

struct database;

/* NULL on failure. */
struct database *database_open(const struct database_options *options, GError **error);
/* Accepts NULL. */
void database_close(struct database *database);

/* The clusters whose job tables can be read, sorted; never empty. The list ends in NULL and belongs
 * to the database. The calls below take these in any letter case, and list them for any other. */
const char *const *database_clusters(const struct database *database);

/* From the cluster's oldest job to a second past the last time that a job was submitted, started
 * or ended, or to slurmdbd's last rollup if that is later. {0, 0} if it has no jobs. Cheap. */
bool database_span(struct database *database, const char *cluster, struct period *span,
                   GError **error);

/* Everything about the jobs that waited or ran in `window` or its margins, in the order in which
 * their rows were made. NULL on failure. */
struct records *database_read(struct database *database, const char *cluster, struct period window,
                              GError **error);

/* Records that hold nothing but every row, from any time, whose job id, array id or heterogeneous
 * id is one of `ids`: for 12, 12_3 and 12+1 pass 12, and choose among the rows. NULL on failure. */
struct records *database_find_jobs(struct database *database, const char *cluster,
                                   const uint32_t *ids, size_t count, GError **error);

#endif
