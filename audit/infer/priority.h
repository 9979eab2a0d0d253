/* A job's priority at any time. Slurm stores it once, as the row is first written. Less the parts
 * that follow from the request, that is a sample of its association's fair share. */
#ifndef SWHY_PRIORITY_H
#define SWHY_PRIORITY_H

#include "audit/infer/history.h"

/* Makes history.fair_share, and sets each cohort's base_priority. */
void priority_build(struct history *history);
/* Accepts NULL. */
void fair_share_destroy(struct fair_share *fair_share);

/* The weighted factors for job size, QOS, association and TRES. */
double priority_of_request(const struct history *history, const struct site *site,
                           const struct bid *bid, int64_t time);
double priority_of_partition(const struct site *site, int partition);
double priority_of_age(const struct site *site, const struct cohort *cohort, int64_t time);

/* When the priorities that a pass goes by date from: Slurm works them out once in each
 * PriorityCalcPeriod, and a snapshot may have shown them since. */
int64_t priority_moment(const struct history *history, const struct site *site, int64_t pass);

/* An association's fair share, and for how long the same sample stays the nearest. */
struct share_memo {
    struct period valid;
    uint32_t share;
    uint32_t after; /* the first sample later than valid.start */
};

/* What a priority is worked out from, unless a snapshot showed it. */
struct priority_terms {
    double fixed;
    uint32_t ages_from;
    int32_t assoc;
};

struct priority_terms priority_terms(const struct history *history, const struct site *site,
                                     const struct cohort *cohort, const struct bid *bid);
/* priority_at() for a cohort that is not sighted. */
uint32_t priority_estimate(const struct history *history, const struct site *site,
                           const struct priority_terms *terms, int64_t time,
                           struct share_memo *memos);

/* All of it, as of that moment. One that a snapshot showed takes the place of the estimate.
 * `memos` is NULL, or has one for each owner, zeroed at first. */
uint32_t priority_at(const struct history *history, const struct site *site,
                     const struct cohort *cohort, const struct bid *bid, int64_t time,
                     struct share_memo *memos);

struct queue_place {
    uint32_t precedence; /* preemption, a reservation, PriorityTier */
    uint32_t priority;
    const struct cohort *cohort;
};

/* Slurm's order of the queue: negative if `a` goes first, and 0 for parts of one job. */
static inline int queue_place_compare(struct queue_place a, struct queue_place b)
{
    if (a.precedence != b.precedence)
        return COMPARE(b.precedence, a.precedence);
    if (a.priority != b.priority)
        return COMPARE(b.priority, a.priority);
    if (a.cohort->submit != b.cohort->submit)
        return COMPARE(a.cohort->submit, b.cohort->submit);
    return COMPARE(a.cohort->job_id, b.cohort->job_id);
}

#endif
