#include "audit/causes/trial.h"

void trial_blame_booking(struct trial *trial, struct lane *lane)
{
    const struct booking *booking = fit_first_booking(&trial->replay->supply, lane);
    trial_blame(trial, booking ? BLOCKER_JOB : BLOCKER_NONE, booking ? booking->job : 0);
    trial->verdict.facts.in_use = booking ? booking->period.start : 0;
}

bool cause_priority_reservation(struct trial *trial)
{
    struct supply *supply = &trial->replay->supply;
    struct lane *lane = entry_open_lane(trial->entry);
    /* Slurm does not store its plan, so from here on nothing is certain. */
    trial_doubt(trial, true);
    *lane_cell(lane, COLUMN_HEEDS_PLAN) = ~0;
    if (fit_test(supply, lane, BASIS_UNHELD, entry_layout(trial->entry, trial->replay->now)))
        return false;
    trial_blame_booking(trial, lane);
    return trial_rule(trial, CAUSE_PRIORITY_RESERVATION, DETAIL_NONE);
}
