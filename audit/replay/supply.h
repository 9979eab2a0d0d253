/* Keeps the vacancies and every pool's counts in step with the nodes and with the plan. */
#ifndef SWHY_SUPPLY_H
#define SWHY_SUPPLY_H

#include "audit/replay/census.h"
#include "audit/replay/pool.h"

/* Equal changes in a row are applied as one. */
struct batch {
    struct vacancy from, to;
    int32_t chain, nodes;
};

/* So many booked nodes with room. */
struct holding {
    const struct room *room;
    int32_t chain, nodes;
};

struct supply_view {
    struct vacancies vacancies;
    struct batch batches[READINGS];
    GPtrArray *pools; /* those with lanes */
    GArray *held;     /* struct holding: all of them, unless `held_stale` */
    bool held_stale;
};

struct supply {
    struct occupancy occupancy;
    struct plan plan;
    GArray *views;      /* struct supply_view, as numbered by occupancy.views */
    struct keyed pools; /* struct pool * */
    int64_t (*census)[CENSUS_CLASSES][RESOURCES]; /* for each kind */
    uint64_t *changed_kinds; /* whose census has changed since someone last cleared this */
    GArray *opened;          /* int: the nodes that are being changed */
    bool *is_open;
    GPtrArray *stirred; /* struct lane *: those whose verdict may have changed in the last step */
    int *scratch;       /* one for each node */
    bool counting;      /* false while the first state is put together */
};

/* Which nodes a question about fit may count. */
enum basis {
    BASIS_FREE,   /* the best estimate */
    BASIS_SURE,   /* only those with no estimate */
    BASIS_HOPED,  /* every estimate in the job's favour */
    BASIS_ALL_UP, /* and those out of service */
    BASIS_SURE_UP,
    BASIS_HOPED_UP,
    BASIS_UNHELD, /* the best estimate, less those that the plan holds for jobs ahead */
};

void supply_init(struct supply *supply, const struct history *history, int64_t time);
void supply_clear(struct supply *supply);

/* To change a node in supply.occupancy, open it first. supply_close() then counts it again. */
void supply_open(struct supply *supply, int node);
void supply_close(struct supply *supply);

/* The pool of these kinds, which is copied like `withheld` (may be NULL) if it is new. */
struct pool *supply_pool(struct supply *supply, const uint64_t *kinds, const int32_t *withheld,
                         int view);
void supply_join(struct supply *supply, struct pool *pool, struct lane *lane, int32_t rank);
void supply_join_like(struct supply *supply, struct lane *lane, const struct lane *like,
                      int32_t rank);
void supply_leave(struct supply *supply, struct lane *lane);

/* Fills supply.stirred. */
void supply_settle(struct supply *supply, int64_t now);
/* Lists the lanes in the queue whose counts say that the plan leaves them room. */
void supply_list_hopeful(struct supply *supply, GPtrArray *lanes);
/* No lane is due before this. */
int64_t supply_next_due(const struct supply *supply);

/* Whether a basis counts nodes of this trust. */
static inline bool basis_counts(enum basis basis, enum trust trust)
{
    static const bool counts[][TRUSTS] = {
        [BASIS_FREE] = {1, 1, 0, 0},       [BASIS_SURE] = {1, 0, 0, 0},
        [BASIS_HOPED] = {1, 0, 1, 0},      [BASIS_ALL_UP] = {1, 1, 0, 1, 1},
        [BASIS_SURE_UP] = {1, 0, 0, 1, 1}, [BASIS_HOPED_UP] = {1, 0, 1, 1},
        [BASIS_UNHELD] = {1, 1, 0, 0},
    };
    return counts[basis][trust];
}

static inline const struct vacancies *supply_vacancies(const struct supply *supply, int view)
{
    return &ARRAY_DATA(supply->views, struct supply_view)[view].vacancies;
}

#endif
