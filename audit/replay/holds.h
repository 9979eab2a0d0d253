/* Keeps each lane's count of held nodes in step with the plan. Every change to supply.plan goes
 * through here. */
#ifndef SWHY_HOLDS_H
#define SWHY_HOLDS_H

#include "audit/replay/supply.h"

void holds_restart_plan(struct supply *supply, int64_t time);
void holds_book(struct supply *supply, struct booking booking, const int *nodes, int count);
/* Takes out the bookings of a job that has left. */
void holds_cancel(struct supply *supply, const int32_t *rank);

/* Must follow any change of ranks. */
void holds_recount(struct supply *supply);
void holds_recount_lane(struct supply *supply, struct lane *lane);

/* For a change in what is free. */
void holds_follow(struct supply *supply, struct supply_view *view, const struct batch *batch);

#endif
