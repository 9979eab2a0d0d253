/* Results in PostgreSQL, as schemas/store.md describes them. `conninfo` is whatever psql takes as
 * its database; no error repeats a password from it. */
#ifndef SWHY_STORE_H
#define SWHY_STORE_H

#include "audit/tally/trend.h"

/* Brings the schema up to date, and replaces the window's hours in one transaction. Refuses a
 * report that cannot stand for its cluster, one that would replace part of a stored hour, and,
 * without `overwrite`, one that lacks most of a stored hour's work. */
bool store_write(const char *conninfo, const struct recap *recap,
                 struct journal *const journals[GRAINS], bool overwrite, GError **error);

/* Fills and finishes an empty trend, from one snapshot. Needs only SELECT. */
bool store_read(const char *conninfo, struct trend *trend, GError **error);

#endif
