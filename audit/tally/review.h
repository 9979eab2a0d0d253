/* Every figure of a report. The CSV files, report.json, the page and the digest only write it out.
 */
#ifndef SWHY_REVIEW_H
#define SWHY_REVIEW_H

#include "audit/tally/course.h"
#include "audit/tally/request_mix.h"
#include "audit/tally/scheduler_health.h"
#include "audit/tally/service.h"
#include "audit/tally/summary.h"

struct review_options {
    const GArray *intentions;     /* struct intention; may be NULL */
    const struct recap *previous; /* NULL if there is nothing to compare with */
    bool for_managers;            /* phrases name no user */
    bool anonymized, stale;
};

/* A job's waiting that nothing accounts for. */
struct mystery {
    const struct share_of_wait *share;
    const char *job;
};

enum { MOST_MYSTERIES = 10, MOST_LIMIT_USES = 5 };

struct review {
    const struct tally *tally;
    const struct history *history;
    struct review_options options;
    struct recap *recap; /* it owns the texts below too */

    GArray *summary; /* struct summary_row, by partition, cause, detail and fit */
    struct summary_row by_cause[CAUSES], by_remedy[REMEDIES];
    struct service service;
    GPtrArray *accounts;    /* struct account_row * */
    GArray *shortages;      /* struct shortage */
    GArray *shortage_hours; /* see shortages_of() */
    GArray *never_starts;   /* struct never_start */
    GArray *limit_uses;     /* struct limit_use, for the limits that rank highest */
    GArray *mysteries;      /* struct mystery: the largest, by idle CPUs and then by waiting */
    struct request_mix requests;
    struct scheduler_health scheduler;
    struct course *course;
    uint64_t intended_cpu_seconds; /* idle, and left out of the actions */
    GPtrArray *notes;              /* const char *: what is missing or odd in the sources */

    /* What the actions are made from. */
    bool *spared;             /* for each partition: it is intended */
    GArray *findings;         /* struct summary_row */
    GArray *strandings;       /* struct stranding */
    struct keyed action_keys; /* const char *, by the key of a finding */
};

/* Borrows the tally and what the options point to. */
struct review *review_create(const struct tally *tally, const struct review_options *options);
/* Accepts NULL. */
void review_destroy(struct review *review);

/* "user=ann account=bio", or "" for no filter. The caller frees it. */
char *review_scope(const struct filter *filter);

#endif
