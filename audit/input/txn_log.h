/* Past limits, from the rows of txn_table or of `sacctmgr show transactions`. */
#ifndef SWHY_TXN_LOG_H
#define SWHY_TXN_LOG_H

#include "audit/model/records.h"

/* txn_table.action, with Slurm's numbers. */
enum txn_action {
    TXN_ADD_ASSOC = 1404,
    TXN_ADD_CLUSTER = 1405,
    TXN_MODIFY_ASSOC = 1429,
    TXN_MODIFY_CLUSTER = 1430,
    TXN_REMOVE_ACCOUNT = 1435,
    TXN_REMOVE_ASSOC = 1437,
    TXN_REMOVE_USER = 1439,
    TXN_ADD_QOS = 1447,
    TXN_REMOVE_QOS = 1450,
    TXN_MODIFY_QOS = 1451,
};

/* Appends to records->changes what one transaction did to associations and QOS. Call it oldest
 * first, for this cluster's rows and those of no cluster, once records->assocs, records->qos and
 * records->cluster_name are filled. `name` (sacctmgr's Where) and `info` may be NULL.
 * Other actions, and whatever is not understood, are skipped. True if a change was added. */
bool txn_log_add(struct records *records, int64_t time, unsigned action, const char *name,
                 const char *info);

#endif
