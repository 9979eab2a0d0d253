/* What `sacctmgr show transactions` says: ids that other listings lack, and past limits. */
#ifndef SWHY_SACCTMGR_LOG_H
#define SWHY_SACCTMGR_LOG_H

#include "audit/input/sacctmgr.h"
#include "audit/input/txn_log.h"

/* An enum txn_action, or 0 for one that does not concern this cluster's limits. */
unsigned sacctmgr_log_action(const struct sacctmgr *sacctmgr, const struct sacctmgr_row *row);

/* The value of `key='value'` or `key=value` in a transaction's Where or Info; "" if there is none.
 * The caller frees it. */
char *sacctmgr_log_value(const char *text, const char *key);
/* The same as a number, or 0. */
uint32_t sacctmgr_log_number(const char *text, const char *key);

/* Adds the TRES of the listing, and those that the log shows being added. */
void sacctmgr_log_define_tres(const struct sacctmgr *sacctmgr);

/* Fills the records' changes and dates their policies, once associations and QOS are there. */
bool sacctmgr_log_add_changes(struct sacctmgr *sacctmgr, GError **error);

#endif
