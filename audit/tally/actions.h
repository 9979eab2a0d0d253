/* What to fix first: findings by cause and blocker, ranked by the capacity that they left idle. */
#ifndef SWHY_ACTIONS_H
#define SWHY_ACTIONS_H

#include "audit/tally/action_kinds.h"
#include "audit/tally/review.h"

/* Fills review.findings. */
void actions_gather(struct review *review);

/* From the rest of the review, fills recap.actions and chooses review.limit_uses. */
void actions_list(struct review *review);

/* ACTION_KINDS for waiting that calls for none. */
enum action_kind action_kind_of(const struct history *history, const struct share_of_wait *share);

/* After actions_list(): the key of the action under which such waiting counts, or NULL. */
const char *actions_key_for(const struct review *review, const struct share_of_wait *share);

#endif
