/* One waiter's seconds under each ruling, within a slice. A change of verdict only moves a clock
 * from one share to another; the sums are worked out when they are collected. */
#ifndef SWHY_ACCOUNT_H
#define SWHY_ACCOUNT_H

#include "audit/tally/tally.h"

struct open_share {
    struct ruling ruling;
    uint32_t uncollected; /* seconds of each task */
    uint32_t first;
    uint32_t topic; /* + 1, once it is known */
    uint64_t seconds;
    uint64_t claimed[RESOURCES];
    uint64_t dated[RESOURCES]; /* what its topic has been told of that */
};

struct account {
    struct open_share *shares, *share;
    int share_count;
    uint32_t counted_until;
    uint32_t tasks;
    uint32_t stretch_start;
    struct member_wait wait; /* of a member that has stayed so far, as collected */
};

/* Task-, CPU- and GPU-seconds of one partition and cause. */
struct cell {
    uint64_t seconds, cpu_seconds, gpu_seconds;
};

/* Counts the time up to `now`, and what was `earned` in it, which is zeroed. */
static inline void account_bring_up(struct account *account, int64_t now,
                                    uint64_t earned[RESOURCES])
{
    account->share->uncollected += (uint32_t)now - account->counted_until;
    account->counted_until = (uint32_t)now;
    for (int r = 0; r < RESOURCES; r++) {
        account->share->claimed[r] += earned[r];
        earned[r] = 0;
    }
}

/* From `now` on, time counts under this ruling. */
void account_switch(struct account *account, struct ruling ruling, int64_t now);

/* Before each account_collect(): adds what has been counted to its topics. */
void account_date(struct account *account, const struct history *history, uint32_t cohort,
                  const struct request *request, struct keyed *topics);

/* Adds what has been counted to account.wait, the totals, and its partition's cells. */
void account_collect(struct account *account, const struct request *request,
                     struct cell cells[CAUSES], struct waiting_totals *totals);

/* Appends its shares (struct share_of_wait), and frees them. */
void account_close(struct account *account, uint32_t cohort, GArray *shares);

/* Adds one share to another of the same cohort and ruling. */
void share_of_wait_add(struct share_of_wait *sum, const struct share_of_wait *share);

#endif
