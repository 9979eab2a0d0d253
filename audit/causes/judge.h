/* Reaches the verdict on a waiter: the first cause that applies, in the partition that gets
 * furthest. */
#ifndef SWHY_JUDGE_H
#define SWHY_JUDGE_H

#include "audit/causes/trial.h"

/* `could_start_since` is the caller's to keep between calls: when the present stretch began in
 * which the job could have started, or NEVER. The trial tells which entry the verdict is about, and
 * for how long it holds unless the replay marks the waiter. */
struct trial judge_waiter(struct replay *replay, struct waiter *waiter, int64_t *could_start_since);

#endif
