/* Brings a cohort into the replay, binds it to the rules of the moment, and takes it out again. */
#ifndef SWHY_WAITER_H
#define SWHY_WAITER_H

#include "audit/replay/replay.h"

/* `bids` are those of cohort `number`, or for a probe any others. Members that have left are
 * skipped. */
struct waiter *waiter_arrive(struct replay *replay, uint32_t number, const struct bid *bids,
                             int bid_count, bool is_probe);

/* Works out again all that holds only until waiter.rebind_at. */
void waiter_bind(struct replay *replay, struct waiter *waiter);

/* Takes it out of the queue, the pools and the plan. It stays readable until waiter_free(). */
void waiter_withdraw(struct replay *replay, struct waiter *waiter);

/* Only the memory, zeroed. */
struct waiter *waiter_new(const struct replay *replay, int entry_count);
void waiter_free(const struct replay *replay, struct waiter *waiter);

void waiter_free_shapes(struct replay *replay);

#endif
