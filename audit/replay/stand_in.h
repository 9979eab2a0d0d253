/* Most waiting jobs are far from the head of the queue and stopped by no limit. Those of one shape
 * see the same nodes and the same plan, so one stand-in can keep count for them all. */
#ifndef SWHY_STAND_IN_H
#define SWHY_STAND_IN_H

#include "audit/replay/replay.h"

/* Whether the waiter could do without lanes of its own, as far as the replay can tell. */
bool stand_in_suits(const struct replay *replay, const struct waiter *waiter);

/* A waiter like `model`, behind everyone in the queue and with no tasks. `number` must be above the
 * cohorts', and no other stand-in's. */
struct waiter *stand_in_create(struct replay *replay, const struct waiter *model, uint32_t number);
void stand_in_destroy(struct replay *replay, struct waiter *stand_in);

/* Takes away the waiter's lanes. The replay then marks it only when they would no longer agree. */
void stand_in_take_over(struct replay *replay, struct waiter *stand_in, struct waiter *waiter);

/* Gives the waiter lanes again, unless it has been bound anew or has left, and keeps it apart for
 * a while. */
void stand_in_hand_back(struct replay *replay, struct waiter *waiter);

/* The waiter must have lanes of its own for some passes to come. */
void stand_in_keep_apart(struct replay *replay, struct waiter *waiter);

#endif
