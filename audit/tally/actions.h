/* What to fix first: findings by cause and blocker, ranked by the capacity that they left idle. */
#ifndef SWHY_ACTIONS_H
#define SWHY_ACTIONS_H

#include "audit/tally/review.h"

/* Fills review.findings. */
void actions_gather(struct review *review);

/* From the rest of the review, fills recap.actions and chooses review.limit_uses. */
void actions_list(struct review *review);

#endif
