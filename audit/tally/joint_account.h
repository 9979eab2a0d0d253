/* A squad's running totals for each ruling. What a member has waited and claimed is the difference
 * between two readings of them. */
#ifndef SWHY_JOINT_ACCOUNT_H
#define SWHY_JOINT_ACCOUNT_H

#include "audit/tally/account.h"

/* For one task that had been in the squad all along. */
struct joint_reading {
    uint32_t seconds;
    uint64_t claimed[RESOURCES];
};

/* Its account's clocks are never collected. Their claims are those not yet shared out. */
struct joint_account {
    struct account *account;
    struct joint_reading *totals; /* one for each of the account's clocks */
    int count;
};

/* What a member last read. */
struct joint_stake {
    struct joint_reading *readings;
    int count;
};

/* Shares out the claims so far among so many tasks. Call before their number changes. What does
 * not divide evenly goes to `member`, one that has been in the squad since the last call. */
void joint_account_settle(struct joint_account *joint, uint32_t tasks, struct account *member);

/* Brings the stake up to date, and unless `member` is NULL credits that with the difference. */
void joint_account_read(const struct joint_account *joint, struct joint_stake *stake,
                        struct account *member);

#endif
