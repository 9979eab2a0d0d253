/* What is free across the cluster in one view: node by node, and with equal nodes counted together.
 */
#ifndef SWHY_VACANCIES_H
#define SWHY_VACANCIES_H

#include "audit/replay/buckets.h"

/* A node has one vacancy as estimated, and one at best, which is empty unless it is in doubt. */
enum { AS_ESTIMATED, AT_BEST, READINGS };

struct vacancies {
    struct vacancy *of_node[READINGS];
    uint32_t *most_cpus;    /* for each node, what is free in either */
    struct buckets buckets; /* of the vacancies with a free CPU */
    /* int32_t: where someone has set one up, it is told of idle buckets that change. */
    GArray *changed;
    int64_t (*sums)[TRUSTS][SLOTS]; /* for each kind, over all its nodes */
};

/* Works out the node's vacancies from its state. */
void vacancies_read(const struct occupancy *occupancy, int node, int view,
                    struct vacancy out[READINGS]);

/* Counts every node. */
void vacancies_init(struct vacancies *vacancies, const struct occupancy *occupancy, int view);
void vacancies_clear(struct vacancies *vacancies);

/* Changes the buckets and sums. `nodes` is negative to take them out. */
void vacancies_add(struct vacancies *vacancies, const struct vacancy *vacancy, int32_t nodes);

static inline uint32_t vacancies_most_cpus(const struct vacancy readings[READINGS])
{
    return (uint32_t)MAX(readings[AS_ESTIMATED].room.free[RESOURCE_CPU],
                         readings[AT_BEST].room.free[RESOURCE_CPU]);
}

static inline const struct bucket *vacancies_bucket(const struct vacancies *vacancies,
                                                    int32_t number)
{
    return &ARRAY_DATA(vacancies->buckets.list, struct bucket)[number];
}

#endif
