/* What is free across the cluster in one view, with equal nodes counted together. */
#ifndef SWHY_VACANCIES_H
#define SWHY_VACANCIES_H

#include "audit/replay/buckets.h"

struct vacancies {
    struct buckets buckets; /* of the nodes with a free CPU */
    GArray *
        changed; /* int32_t: where someone has set one up, it is told of idle buckets that change */
    int64_t (*sums)[TRUSTS][SLOTS]; /* for each kind, over all its nodes */
    uint64_t *with_cpus;            /* the nodes that are in a bucket */
};

/* Writes the node's vacancies, and returns how many it has. */
int vacancies_of_node(const struct occupancy *occupancy, int node, int view, struct vacancy out[2]);

/* Counts every node. */
void vacancies_init(struct vacancies *vacancies, const struct occupancy *occupancy, int view);
void vacancies_clear(struct vacancies *vacancies);

/* `nodes` is negative to take them out. */
void vacancies_add(struct vacancies *vacancies, const struct vacancy *vacancy, int32_t nodes);

static inline const struct bucket *vacancies_bucket(const struct vacancies *vacancies,
                                                    int32_t number)
{
    return &ARRAY_DATA(vacancies->buckets.list, struct bucket)[number];
}

#endif
