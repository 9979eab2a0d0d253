/* The store's version is the number of the last file of schemas/migrations that was applied. */
#ifndef SWHY_STORE_SCHEMA_H
#define SWHY_STORE_SCHEMA_H

#include "reports/store/link.h"

/* Creates the store or applies what it lacks, all or nothing, in a transaction of its own. */
bool schema_migrate(PGconn *link, GError **error);

/* Within a transaction: fails unless the store has this swhy's version. */
bool schema_check(PGconn *link, GError **error);

#endif
