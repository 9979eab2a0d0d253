/* One connection to PostgreSQL. Closing it undoes whatever was not committed. */
#ifndef SWHY_STORE_LINK_H
#define SWHY_STORE_LINK_H

#include "audit/model/figure.h"

#include <libpq-fe.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* The parameters of a statement, as text. */
#define LINK_VALUES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* NULL on failure. */
PGconn *link_open(const char *conninfo, GError **error);

/* Runs queries/store/NAME.sql. `values` is from LINK_VALUES(), or NULL. NULL on failure. */
PGresult *link_query(PGconn *link, const char *name, const char *const *values, GError **error);
/* The same, for its effect. */
bool link_run(PGconn *link, const char *name, const char *const *values, GError **error);
/* Any number of our own statements. */
bool link_script(PGconn *link, const char *sql, GError **error);

/* COPY into `target`, a table with its columns. `fill` appends some rows in COPY's text format,
 * and none once it has given all. */
bool link_copy(PGconn *link, const char *target, void (*fill)(GString *rows, void *context),
               void *context, GError **error);

struct figure link_value(int64_t number);
int64_t link_integer(const PGresult *result, int row, int column);

#endif
