/* How many jobs of one user, association or partition a backfill pass will try. */
#ifndef SWHY_QUOTA_H
#define SWHY_QUOTA_H

#include "audit/infer/policies.h"

enum bound { BOUND_PARTITION, BOUND_USER_PARTITION, BOUND_ASSOC, BOUND_USER, BOUNDS };

struct quota {
    int caps[BOUNDS]; /* 0 for none */
    GHashTable *taken[BOUNDS];
};

void quota_init(struct quota *quota, const struct scheduler_settings *settings);
void quota_clear(struct quota *quota);

/* For a new pass. */
void quota_restart(struct quota *quota);

/* Takes as many of `turns` as the bounds leave, and returns how many. */
int64_t quota_take(struct quota *quota, const struct payer *payer, int partition, int64_t turns);

#endif
