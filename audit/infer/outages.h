/* When nodes were out of service or not yet there, and when the controller was gone. */
#ifndef SWHY_OUTAGES_H
#define SWHY_OUTAGES_H

#include "audit/infer/history.h"

/* Fills history.outages, outage_edges, resizes, blackouts, silence and preludes. Needs the split.
 */
void outages_build(struct history *history);

#endif
