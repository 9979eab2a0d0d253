/* Moves a replay through time and keeps every waiter's verdict up to date. */
#ifndef SWHY_SWEEP_H
#define SWHY_SWEEP_H

#include "audit/causes/judge.h"
#include "audit/causes/precedents.h"

/* A waiter's verdict, in waiter.notes. */
struct standing {
    struct verdict verdict;
    struct entry *entry; /* that it is about */
    int64_t since;       /* or the sweep's start */
    int64_t could_start_since;
    void *data;       /* the observer's: observer.data_size zeroed bytes, or else anything */
    uint32_t changes; /* of its ruling, so far */

    uint32_t changes_at_joining; /* the stand-in's */
    uint32_t position, tasks_in_squad;
    struct squad *leads; /* for a stand-in */
    /* For a member, whose verdict is then the stand-in's: see sweep_verdict(). */
    struct squad *squad;

    struct precedents precedents;
};

/* Each may be NULL. They are called in this order within a second, at replay.now. */
struct observer {
    void *context;
    /* Members have left. If no tasks remain, this is the last call for the waiter. */
    void (*departs)(void *context, const struct departure *departure);
    /* The verdict has become another. For a waiter's first, `before` is NULL. */
    void (*changes)(void *context, struct waiter *waiter, const struct verdict *before);
    /* For each cohort, whether it is judged; NULL for all. The others have no standing. */
    const bool *watched;
    /* With both of these, and without `watched`, waiters are gathered into squads (squad.h).
     * `changes` is then called for a squad's stand-in, and never for a first verdict of one. */
    void (*joins)(void *context, struct waiter *member);
    void (*leaves)(void *context, struct waiter *member);
    size_t data_size;
};

struct sweep {
    struct replay *replay;
    struct observer observer;
    int64_t end;  /* where the description of the cluster ends: a new sweep must take over */
    bool changed; /* in the last step, a verdict changed or members left */
    unsigned passes;
    struct keyed squads; /* struct squad * */
};

/* Starts at `time`, which lies in the history's window, and reports every waiter's first verdict.
 * The verdicts are the same wherever a sweep starts. */
void sweep_init(struct sweep *sweep, const struct history *history, int64_t time,
                struct replay_settings settings, struct observer observer);
void sweep_clear(struct sweep *sweep);

/* Moves to the next second in which anything happens, if that is before `end` and sweep.end. */
bool sweep_step(struct sweep *sweep, int64_t end);
/* Moves to exactly `time`, which must be before sweep.end. */
void sweep_to(struct sweep *sweep, int64_t time);

/* Gives the waiter its standing, with no verdict yet. */
struct standing *sweep_enrol(const struct sweep *sweep, struct waiter *waiter);

/* The waiter's verdict, whether or not it is in a squad. */
const struct verdict *sweep_verdict(const struct waiter *waiter);

static inline struct standing *standing_of(const struct waiter *waiter)
{
    return waiter->notes;
}

#endif
