#include "audit/causes/trial.h"

bool cause_priority_reservation(struct trial *trial)
{
    struct supply *supply = &trial->replay->supply;
    struct lane *lane = entry_open_lane(trial->entry);
    /* Slurm does not store its plan, so from here on nothing is certain. */
    trial_doubt(trial, true);
    *lane_cell(lane, COLUMN_HEEDS_PLAN) = ~0;
    if (fit_test(supply, lane, BASIS_UNHELD, entry_layout(trial->entry, trial->replay->now)))
        return false;
    const struct booking *booking = fit_first_booking(supply, lane);
    if (booking) {
        trial_blame(trial, BLOCKER_JOB, booking->job);
        trial->verdict.facts.in_use = booking->period.start;
    }
    return trial_rule(trial, CAUSE_PRIORITY_RESERVATION, DETAIL_NONE);
}
