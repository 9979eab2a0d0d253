/* For each waiting shape, running counts of the nodes that suit it. Shapes that may use the same
 * nodes form a pool, whose lanes lie in flat columns so that one node's change is a vector loop. */
#ifndef SWHY_POOL_H
#define SWHY_POOL_H

#include "audit/replay/plan.h"
#include "audit/replay/shape.h"
#include "audit/replay/vacancies.h"

enum column {
    COLUMN_LEAST_MEMORY,
    COLUMN_LEAST_REST, /* see packing.h */
    COLUMN_TOTAL,      /* one for each resource */
    COLUMN_QUORUM = COLUMN_TOTAL + RESOURCES,
    COLUMN_SECONDS,
    COLUMN_RANK,
    COLUMN_COUNT, /* one for each trust: the weight of the nodes that suit it */
    COLUMN_HELD = COLUMN_COUNT + TRUSTS, /* of those in service, the weight held for jobs ahead */
    COLUMN_FIRST,                        /* the rank of the first of those jobs */
    COLUMN_FIRST_WEIGHT,                 /* of its nodes; at 0, COLUMN_FIRST is only a floor */
    COLUMN_HEEDS_PLAN,                   /* all ones while the plan bears on the verdict */
    COLUMN_SEEN,
    COLUMN_SEEN_FIRST,
    COLUMN_DUE,  /* a time, unsigned, at which it has news whatever its counts */
    COLUMN_NEWS, /* this and the next are for a moment only */
    COLUMN_LISTED,
    COLUMNS
};

/* In COLUMN_SEEN_FIRST, beside ranks and NONE; in either column of what was seen; in COLUMN_DUE. */
enum { FIRST_UNKNOWN = -2, NOT_SEEN = -3, NOT_DUE = -1 };

struct lane {
    struct pool *pool; /* NULL while it is in none */
    const struct shape *shape;
    struct entry *entry;
    int index;
    bool watching; /* its verdict rests on more than the counts */
    bool disturbed;
};

/* A lane whose shape is not plain, with copies of what most changes need of it. */
struct odd_lane {
    struct lane *lane;
    int index;
    int32_t least_cpus, least_memory;
    int32_t all_cpus; /* for a shape that is only tasks; else 0 */
};

struct pool {
    uint64_t *kinds;
    int32_t *withheld; /* for each kind, CPUs of each node that are reserved; may be NULL */
    int view;
    int32_t *columns[COLUMNS];
    struct lane **lanes;
    int count, capacity;
    GArray *odd; /* struct odd_lane */
    GPtrArray *watchers;
    int64_t totals[TRUSTS][RESOURCES];
    int64_t next_due; /* no lane is due before this */
    int wanting;      /* how many of its jobs wait for resources */
    bool changed;
};

/* Takes over `kinds` and `withheld`. */
struct pool *pool_create(uint64_t *kinds, int32_t *withheld, int view);
void pool_destroy(struct pool *pool);

/* Counts the lane's nodes, but not yet those that are held. */
void pool_join(struct pool *pool, struct lane *lane, const struct vacancies *vacancies,
               int32_t rank);
/* The same, with the counts of another lane of that shape. */
void pool_join_like(struct lane *lane, const struct lane *like, int32_t rank);
void pool_leave(struct lane *lane);
void pool_watch(struct lane *lane, bool watching);

/* What the lane's shape could have of a room, which need not be of the pool's kinds. */
struct offer lane_offer(const struct lane *lane, const struct room *room);

static inline int32_t *lane_cell(const struct lane *lane, int column)
{
    return &lane->pool->columns[column][lane->index];
}

static inline int32_t lane_weight(const struct lane *lane, const struct room *room)
{
    return shape_may_suit(lane->shape, room) ? shape_weight(lane->shape, lane_offer(lane, room))
                                             : 0;
}

/* The room as the pool has it, in `spare` if that is less. */
static inline const struct room *pool_room(const struct pool *pool, const struct room *room,
                                           struct room *spare)
{
    if (!pool->withheld)
        return room;
    *spare = *room;
    spare->free[RESOURCE_CPU] = MAX(0, room->free[RESOURCE_CPU] - pool->withheld[room->kind]);
    return spare;
}

/* A total, as a column can hold it. */
static inline int32_t pool_clamp(int64_t total)
{
    return (int32_t)MIN(total, INT32_MAX);
}

#endif
