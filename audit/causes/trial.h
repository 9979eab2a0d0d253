/* The causes. Each is a function of the replay's state and one entry. It returns false if it does
 * not apply, and otherwise fills in the verdict. judge.c tries them in order. */
#ifndef SWHY_TRIAL_H
#define SWHY_TRIAL_H

#include "audit/causes/verdict.h"
#include "audit/replay/replay.h"

struct trial {
    struct replay *replay;
    struct entry *entry;
    struct verdict verdict; /* `fits` is set, and `certain` as far as the earlier causes go */
    int64_t until;          /* lowered to when the verdict may change with no event */
};

bool cause_not_eligible(struct trial *trial);
bool cause_impossible_request(struct trial *trial);
bool cause_limit(struct trial *trial);
bool cause_license(struct trial *trial);
bool cause_scheduler_down(struct trial *trial);
bool cause_resources(struct trial *trial);
bool cause_reservation(struct trial *trial);
bool cause_topology(struct trial *trial);
bool cause_priority_reservation(struct trial *trial);

/* These explain a job that could have started, and has been able to since `since`. */
bool cause_scheduler_busy(struct trial *trial);
bool cause_traced(struct trial *trial, int64_t since);
bool cause_scheduler_cycle(struct trial *trial, int64_t since);

/* How long a job that could start may wait for a pass, at the scheduler's present pace. */
int64_t trial_allowance(struct trial *trial);

/* Whether the records of this job, beyond its request, could bear on why it does not start. */
bool traces_may_apply(struct replay *replay, struct entry *entry);

/* Whether its stored reason shows that some reservation stood in its way. */
bool cohort_saw_reservation(const struct cohort *cohort);

/* Whether as many CPUs as it wants, or for a GPU job as many GPUs, are free on its nodes. */
bool trial_enough_idle(const struct trial *trial);

/* Notes the numbers of the resource that the ruling finds short, or of what is idle if none is. */
void trial_note_shortage(struct trial *trial);

/* Names the first job for which the plan holds a node of the lane's. */
void trial_blame_booking(struct trial *trial, struct lane *lane);

/* Names the limit as blocker, and notes its numbers. */
void trial_blame_check(struct trial *trial, const struct check *check, int64_t in_use);

static inline void trial_open(struct trial *trial, struct replay *replay, struct entry *entry,
                              struct ruling ruling)
{
    const struct lane *lane = &entry->anywhere;
    struct facts facts = {.have = lane->pool ? fit_weight(lane, BASIS_FREE) : 0,
                          .need = lane->pool ? *lane_cell(lane, COLUMN_QUORUM) : 0,
                          .request = entry->bid.request,
                          .partition = entry->bid.partition,
                          .as_submitted = entry->bid.as_submitted};
    *trial = (struct trial){replay, entry, {ruling, facts}, NEVER};
}

static inline bool trial_rule(struct trial *trial, enum cause cause, unsigned detail)
{
    trial->verdict.ruling.cause = (uint8_t)cause;
    trial->verdict.ruling.detail = (uint16_t)detail;
    return true;
}

static inline void trial_blame(struct trial *trial, enum blocker_kind kind, uint32_t blocker)
{
    trial->verdict.ruling.blocker_kind = (uint8_t)kind;
    trial->verdict.ruling.blocker = blocker;
}

static inline void trial_doubt(struct trial *trial, bool doubtful)
{
    trial->verdict.ruling.certain &= !doubtful;
}

/* Whether the present lies in the period. Either way, the verdict holds only until that changes. */
static inline bool trial_within(struct trial *trial, struct period period)
{
    int64_t now = trial->replay->now;
    if (now < period.end)
        trial->until = MIN(trial->until, now < period.start ? period.start : period.end);
    return now >= period.start && now < period.end;
}

#endif
