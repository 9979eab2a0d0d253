/* A wait's causes as a strip, above a lane for each node, with the blockers marked. */
#ifndef SWHY_NODE_CHART_H
#define SWHY_NODE_CHART_H

#include "audit/advice/node_map.h"
#include "reports/answer/job_story.h"

void node_chart_add(GString *page, const struct telling *telling, const struct node_map *map);

#endif
