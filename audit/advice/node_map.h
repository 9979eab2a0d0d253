/* A partition's nodes over the time of one wait, for a chart. */
#ifndef SWHY_NODE_MAP_H
#define SWHY_NODE_MAP_H

#include "audit/advice/episode.h"

enum { MAP_COLUMNS = 160, MAP_ROWS = 64 };

/* One node, or in a large partition several in a row. */
struct map_row {
    int first_node, last_node;
    double used[MAP_COLUMNS]; /* the share of its CPUs or of its memory, whichever is more */
    double down[MAP_COLUMNS];
};

enum mark_kind { MARK_BLOCKER, MARK_KEPT, MARK_RESERVED, MARK_SELF };

struct map_mark {
    enum mark_kind kind;
    uint32_t job; /* but for MARK_RESERVED */
    struct period period;
    uint64_t rows; /* a bit for each */
};

struct node_map {
    struct period period; /* the wait, and a little of what followed */
    int partition, node_count, row_count;
    struct map_row rows[MAP_ROWS]; /* none where the partition's nodes are unknown */
    GArray *marks;
};

/* NULL if the job did not wait. */
struct node_map *node_map_create(const struct history *history, const struct episode *episode);
/* Accepts NULL. */
void node_map_destroy(struct node_map *map);

#endif
