/* The order of actions, which of them matter, and how long each has been listed. */
#ifndef SWHY_RANKING_H
#define SWHY_RANKING_H

#include "audit/tally/recap.h"

/* Sorts recap.actions, and fills their weight, minor, since and periods. `previous` may be NULL. */
void ranking_apply(struct recap *recap, const struct recap *previous);

/* The weight of so much idle capacity, on the recap's hardware. */
uint64_t ranking_weight(const struct recap *recap, const uint64_t idle[RESOURCES]);

#endif
