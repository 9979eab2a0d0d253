/* Changes of hardware and limits: those that reports saw, and those between two reports. */
#ifndef SWHY_TREND_CHANGES_H
#define SWHY_TREND_CHANGES_H

#include "audit/tally/trend.h"

/* Fills the changes of the cluster and of its periods. */
void trend_changes_find(struct trend_cluster *cluster);

#endif
