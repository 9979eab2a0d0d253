/* One waiter's seconds under each ruling, within a slice. A change of verdict only moves a clock
 * from one share to another; the sums are worked out when they are collected. */
#ifndef SWHY_ACCOUNT_H
#define SWHY_ACCOUNT_H

#include "audit/tally/tally.h"

#include <string.h>

/* These two are apart because a change of verdict touches only the first. */
struct clock {
    struct ruling ruling;
    uint32_t uncollected; /* seconds of each task */
};

struct clock_sums {
    uint32_t first;
    uint32_t topic; /* + 1, once it is known */
    uint64_t seconds;
    uint64_t claimed[RESOURCES];
    uint64_t dated[RESOURCES]; /* what its topic has been told of that */
};

enum { CLOCKS_WITHIN = 8, CLOCK_HINTS = 32 };

struct account {
    struct clock *clocks; /* `within`, until there are more */
    int count, running;
    uint32_t counted_until;
    uint32_t stretch_start;
    uint8_t hints[CLOCK_HINTS]; /* by a ruling's hash, the clock that was last looked for */
    struct clock within[CLOCKS_WITHIN];
    struct clock_sums *sums;
    uint32_t tasks;
    struct member_wait wait; /* of a member that has stayed so far, as collected */
};

/* Task-, CPU- and GPU-seconds of one partition and cause. */
struct waiting_cell {
    uint64_t seconds, cpu_seconds, gpu_seconds;
};

/* Counts the time up to `now`. */
static inline void account_bring_up(struct account *account, int64_t now)
{
    account->clocks[account->running].uncollected += (uint32_t)now - account->counted_until;
    account->counted_until = (uint32_t)now;
}

/* Adds what was `earned` under the present ruling, and zeroes that. */
void account_earn(struct account *account, uint64_t earned[RESOURCES]);

/* The number of the clock for this ruling, which is added, as from `since`, if it is new. */
int account_clock(struct account *account, struct ruling ruling, int64_t since);
void account_clear(struct account *account);

/* Jobs as blockers share a clock. */
static inline struct ruling ruling_of_clock(struct ruling ruling)
{
    if (ruling.blocker_kind == BLOCKER_JOB)
        ruling.blocker = ruling.blocker_kind = 0;
    return ruling;
}

/* From `now` on, time counts under this ruling. */
static inline void account_switch(struct account *account, struct ruling ruling, int64_t now)
{
    uint64_t bits = 0;
    ruling = ruling_of_clock(ruling);
    memcpy(&bits, &ruling, sizeof bits);
    uint8_t *hint = &account->hints[bits * UINT64_C(0x9e3779b97f4a7c15) >> 59];
    account->running = *hint;
    if (!account->count || !ruling_equal(&account->clocks[*hint].ruling, &ruling)) {
        account->running = account_clock(account, ruling, now);
        *hint = (uint8_t)account->running;
    }
    account->stretch_start = account->counted_until = (uint32_t)now;
}

/* Before each account_collect(): adds what has been counted to its topics. */
void account_date(struct account *account, const struct history *history, uint32_t cohort,
                  const struct request *request, struct keyed *topics);

/* Adds what has been counted to account.wait, the totals, and its partition's cells. */
void account_collect(struct account *account, const struct request *request,
                     struct waiting_cell cells[CAUSES], struct waiting_totals *totals);

/* Appends its shares (struct share_of_wait). */
void account_close(struct account *account, uint32_t cohort, GArray *shares);

/* Adds one share to another of the same cohort and ruling. */
void share_of_wait_add(struct share_of_wait *sum, const struct share_of_wait *share);

#endif
