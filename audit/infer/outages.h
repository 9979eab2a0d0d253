/* When nodes were out of service or not yet there, and when the controller was gone. */
#ifndef SWHY_OUTAGES_H
#define SWHY_OUTAGES_H

#include "audit/infer/history.h"

/* Fills history.outages, outage_edges, resizes, blackouts, silence and preludes. Needs the split.
 */
void outages_build(struct history *history);

/* What a node's event row makes of it. */
enum node_status outage_status(const struct event_record *event);

/* Before outages_build() ends. An empty period is ignored. */
void outage_add(struct history *history, int node, int64_t start, int64_t end,
                enum node_status status);

#endif
