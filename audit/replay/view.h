/* What is free on a node depends on who asks: a job may preempt some others, or share their cores.
 */
#ifndef SWHY_VIEW_H
#define SWHY_VIEW_H

#include "audit/infer/history.h"

/* The view of a job that can do neither. */
enum { PLAIN_VIEW = 0 };

struct view {
    int32_t tier; /* preempts partitions below this PriorityTier; 0 for none */
    int32_t qos;  /* the owner whose Preempt list applies, or NONE */
    int32_t jobs_per_core;
};

/* How much of what a running job holds is lost to the one who asks. */
enum grip {
    GRIP_NONE,   /* it would be cancelled or requeued */
    GRIP_MEMORY, /* it is, or would be, suspended: only its CPUs come free */
    GRIP_ALL,
};

struct views {
    const struct history *history;
    const struct site *site;
    int64_t time;
    struct keyed list; /* struct view */
    uint64_t *victims;
    GPtrArray *grips; /* for each view, one byte for each QOS owner or partition */
};

/* Preemption rules are taken as they stood at `time`. */
void views_init(struct views *views, const struct history *history, const struct site *site,
                int64_t time);
void views_clear(struct views *views);

/* The number of the bid's view, which is added if it is new. */
int views_number(struct views *views, const struct bid *bid);

static inline const struct view *views_get(const struct views *views, int view)
{
    return KEYED_VALUE(&views->list, struct view, view);
}

/* Whether some QOS may preempt jobs of this one, which may be NONE. */
static inline bool views_can_preempt(const struct views *views, int qos)
{
    return qos != NONE && bitset_has(views->victims, qos);
}

/* What sorts before priority: the power to preempt, an advance reservation, and PriorityTier. */
uint32_t views_precedence(const struct views *views, const struct bid *bid,
                          const struct job_record *job);

/* False only if every view finds that such a job holds all that it has. */
bool views_may_yield(const struct views *views, int partition, uint32_t payer);

enum grip views_grip(const struct views *views, int view, int partition, uint32_t payer);

#endif
