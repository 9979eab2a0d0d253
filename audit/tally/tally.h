/* The audit of a whole window: every stretch of every wait, and both ledgers.
 * The result is the same for any number of threads. */
#ifndef SWHY_TALLY_H
#define SWHY_TALLY_H

#include "audit/causes/verdict.h"
#include "audit/model/filter.h"
#include "audit/replay/replay.h"

/* Where a resource was. Beside these, idle resources that a fitting job claims have its cause. */
enum capacity_class {
    CLASS_ALLOCATED,
    CLASS_DOWN,
    CLASS_POWERED_DOWN,
    CLASS_RESERVED,
    CLASS_CAUSE, /* plus an enum cause; with CAUSE_RESOURCES, waiting jobs needed more than was free
                  */
    CLASS_STRANDED = CLASS_CAUSE + CAUSES,
    CLASS_NO_ACCESS,
    CLASS_NO_DEMAND,
    CLASSES
};

/* A cohort's time under one ruling. It is each member's, up to when that member left. */
struct stretch {
    uint32_t cohort;
    uint32_t start, end;
    struct verdict verdict; /* with the facts of its start */
};

/* All of a cohort's time with one cause, detail, fit and blocker. Jobs as blockers are left out. */
struct share_of_wait {
    uint32_t cohort;
    uint32_t first; /* the members that left later had some of it; if unexplained, it began then */
    struct ruling ruling;
    uint64_t seconds;            /* summed over its tasks */
    uint64_t claimed[RESOURCES]; /* idle resource-seconds that the capacity ledger gave it */
};

/* Each task's seconds within the window. */
struct member_wait {
    uint32_t by_cause[CAUSES];
    uint32_t fitted; /* while it was eligible */
};

struct waiting_hour {
    uint32_t hour;
    uint16_t partition; /* a cohort's label */
    uint16_t cause;
    uint64_t seconds, cpu_seconds, gpu_seconds;
};

struct capacity_hour {
    uint32_t hour;
    uint16_t group;
    uint8_t resource, class_number; /* enum resource, enum capacity_class */
    int64_t seconds;                /* of a CPU, a MiB or a GPU */
};

/* Task-seconds of eligible waiting. */
struct waiting_totals {
    uint64_t all, inferred, findings;
    uint64_t listed; /* findings in stretches of at least min_interval */
};

struct tally_options {
    struct filter filter;
    int64_t min_interval;
    bool all_intervals;
    int threads;
    struct replay_settings replay;
    void (*advance)(uint64_t seconds); /* told of progress, from any thread; may be NULL */
};

struct tally {
    const struct history *history;
    struct tally_options options;
    bool *shown;                /* for each cohort: the filter lets it through */
    struct member_wait *waits;  /* for each member; zero where it is not shown */
    GArray *stretches;          /* those to list, by cohort and then start */
    GArray *shares;             /* struct share_of_wait, by cohort */
    GArray *waiting, *capacity; /* by hour and then the other keys; capacity ignores the filter */
    GArray *topics;             /* struct topic_hour, by hour */
    struct waiting_totals totals;
};

/* Borrows the history and the filter's lists. */
struct tally *tally_create(const struct history *history, const struct tally_options *options);
/* Accepts NULL. */
void tally_destroy(struct tally *tally);

/* The start of the local hour that holds `time`. The zone's offset at the window's start counts. */
int64_t tally_hour(const struct history *history, int64_t time);

/* How many hours the window touches. */
int tally_hour_count(const struct history *history);
/* As much of the hour that starts at `hour` as lies within the window. */
struct period tally_hour_period(const struct history *history, int64_t hour);

/* The first member that is still waiting at `time`, or the cohort's end of members. */
uint32_t cohort_first_waiting(const struct history *history, const struct cohort *cohort,
                              int64_t time);

/* The tasks of the members from `member` on. */
uint64_t cohort_tasks_from(const struct history *history, const struct cohort *cohort,
                           uint32_t member);

/* A member's seconds of eligible waiting, and the cause with most of them. */
uint32_t member_wait_seconds(const struct member_wait *wait);
enum cause member_wait_main_cause(const struct member_wait *wait);

const char *capacity_class_name(enum capacity_class class_number);
const char *resource_name(enum resource resource);

#endif
