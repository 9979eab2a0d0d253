/* One read-only snapshot of the database, in which the statements of queries/ are run.
 *
 * In those files `CLUSTER_job_table` is the chosen cluster's, any other name in backticks is a
 * column that reads as NULL where the first table lacks it, job.* is job_columns.sql, and @name is
 * a field of struct query or @cluster. */
#ifndef SWHY_DATABASE_SESSION_H
#define SWHY_DATABASE_SESSION_H

#include "audit/input/database/row.h"

struct session {
    MYSQL *mysql;
    char *database;
    unsigned timeout;
    GHashTable *tables;  /* each granted table's name, to the set of its granted columns */
    const char *cluster; /* the caller's to set */
};

struct query {
    const char *name;     /* "events" for queries/events.sql */
    struct period window; /* @start and @end */
    uint64_t low, high, limit;
    const GArray *ids; /* uint64_t. The statement is run for a batch at a time, and not for none */
};

/* NULL on failure. */
struct session *session_open(GHashTable *login, const char *database, unsigned timeout,
                             GError **error);
/* Accepts NULL. */
void session_close(struct session *session);

/* Whether the table exists and is granted, and likewise its `column` unless that is NULL. */
bool session_has(const struct session *session, const char *table, const char *column);
/* The first table of the query that cannot be read, or NULL. The caller frees it. */
char *session_missing_table(const struct session *session, const char *query_name);

bool session_select(struct session *session, struct query query, row_visitor *visit, void *context,
                    GError **error);
/* The first two numbers of the query's one row; they are 0 if there is none. */
bool session_select_pair(struct session *session, struct query query, uint64_t pair[2],
                         GError **error);

#endif
