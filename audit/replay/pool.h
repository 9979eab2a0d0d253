/* For each waiting shape, running counts of the nodes that suit it. Shapes that may use the same
 * nodes form a pool, whose lanes lie in flat columns so that one node's change is a vector loop. */
#ifndef SWHY_POOL_H
#define SWHY_POOL_H

#include "audit/replay/plan.h"
#include "audit/replay/shape.h"
#include "audit/replay/vacancies.h"

enum column {
    COLUMN_LEAST_MEMORY,
    COLUMN_LEAST_REST, /* packed; a shape that is not plain has an impossible value */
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

/* COLUMN_SEEN has a bit for each threshold that a verdict can rest on. */
enum { SIGN_BITS = 15, SIGNS_OF_FIT = 07, SIGNS_OF_SHORTAGE = 077770, SIGNS_OF_DOUBT = 066660 };

struct lane {
    struct pool *pool; /* NULL while it is in none */
    const struct shape *shape;
    struct entry *entry;
    int index;
    bool watching; /* its verdict rests on more than the counts */
    bool disturbed;
};

struct pool {
    uint64_t *kinds;
    int32_t *withheld; /* for each kind, CPUs of each node that are reserved; may be NULL */
    int view;
    int32_t *columns[COLUMNS];
    struct lane **lanes;
    int count, capacity;
    GArray *odd; /* the lanes whose shape is not plain */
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

/* So many nodes that had one room have another, which may be empty. */
struct swap {
    const struct room *from, *to;
    int32_t nodes;
};

/* So many nodes that had one vacancy have another. */
void pool_count(struct pool *pool, const struct site *site, const struct vacancy *from,
                const struct vacancy *to, int32_t nodes);
/* The same for their being held. */
void pool_count_held(struct pool *pool, const struct site *site, const struct swap *swap,
                     const struct hold *hold);
/* The same for one lane, given the first job for which they are closed to it. */
void lane_count_held(struct lane *lane, const struct room *room, int32_t holder, int32_t nodes);
void pool_forget_held(struct pool *pool);
void lane_forget_held(struct lane *lane);

/* Appends each lane whose verdict may have changed since the last call. */
void pool_settle(struct pool *pool, int64_t now, GPtrArray *stirred);

/* Appends each lane in the queue whose counts say that the plan leaves it room. */
void pool_list_hopeful(struct pool *pool, GPtrArray *lanes);

/* The rank is free, and another job may have it by the next pool_settle(). */
void pool_forget_holder(struct pool *pool, int32_t rank);

/* What the lane's shape could have of a room, which need not be of the pool's kinds. */
struct offer lane_offer(const struct lane *lane, const struct room *room);

static inline int32_t *lane_cell(const struct lane *lane, int column)
{
    return &lane->pool->columns[column][lane->index];
}

/* The lane has news at that time, unless it is set anew. It may be NEVER. */
static inline void lane_set_due(const struct lane *lane, int64_t time)
{
    *lane_cell(lane, COLUMN_DUE) = (int32_t)(uint32_t)MIN(time, UNLIMITED);
    lane->pool->next_due = MIN(lane->pool->next_due, time);
}

#endif
