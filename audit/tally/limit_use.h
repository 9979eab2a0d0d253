/* One limit's use against its cap, sampled at even steps. */
#ifndef SWHY_LIMIT_USE_H
#define SWHY_LIMIT_USE_H

#include "audit/infer/rules.h"

struct limit_use {
    const char *key, *title; /* the action's key, and "GrpTRES mem=3360G on account genomics" */
    struct rule rule;        /* it has a gauge */
    uint32_t payer;          /* for a limit on each user or account: the one that is followed */
    uint64_t idle_cpu_seconds, users;

    /* Sample i is taken at the window's start plus i steps. A cap of 0 may be no limit. */
    int64_t step;
    int count;
    double *in_use, *cap;
};

/* Fills the samples of each struct limit_use. */
void limit_uses_sample(const struct history *history, GArray *uses);
void limit_use_clear(void *use);

#endif
