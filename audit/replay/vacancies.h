/* What is free across the cluster in one view, with equal nodes counted together. */
#ifndef SWHY_VACANCIES_H
#define SWHY_VACANCIES_H

#include "audit/replay/occupancy.h"

#include <string.h>

/* How far a node's room can be relied on. A node with an estimate counts twice: as estimated
 * (UNSURE, or OUT if it is taken to be draining), and at best (HOPED). */
enum trust { TRUST_SURE, TRUST_UNSURE, TRUST_HOPED, TRUST_OUT, TRUSTS };

struct vacancy {
    struct room room;
    uint16_t trust;
    uint16_t idle; /* switched on and in service, so the capacity ledger calls it idle */
};

struct bucket {
    struct vacancy vacancy;
    int32_t nodes;
};

struct vacancies {
    GArray *buckets;                /* those with a free CPU, fewest first */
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

static inline bool vacancy_equal(const struct vacancy *a, const struct vacancy *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Whether it is part of the replay's best estimate of what is in service. */
static inline bool vacancy_counts(const struct vacancy *vacancy)
{
    return vacancy->trust <= TRUST_UNSURE;
}

#endif
