/* Everything that swhy check says about one cluster's inputs. */
#ifndef SWHY_CHECKUP_H
#define SWHY_CHECKUP_H

#include "audit/advice/shortfalls.h"
#include "audit/infer/self_audit.h"
#include "audit/model/attempt.h"
#include "audit/tally/inventory.h"
#include "audit/tally/scheduler_health.h"

struct partition_score {
    const char *name;
    struct audit_score score;
};

struct failed_start {
    enum audit_fault fault;
    int64_t time;
    const char *job, *partition;
    const char *node;          /* "" for a limit */
    const char *limit, *owner; /* Slurm's reason, and whose limit it is; otherwise "" */
};

struct checkup {
    const GArray *attempts; /* struct attempt */
    const struct records *records;
    const struct cluster *cluster; /* the newest description, or NULL */
    const char *release;           /* Slurm's; NULL if no source shows it */
    int descriptions;
    struct job_inventory jobs;
    struct policy_inventory policies;
    GArray *shortfalls; /* struct shortfall */
    GPtrArray *notes;   /* const char * */

    const struct self_audit *audit; /* NULL if there is nothing to test, or to test against */
    bool fit_tested;                /* otherwise only limits were */
    GArray *partition_scores;       /* struct partition_score: those with starts */
    GArray *failed_starts;          /* struct failed_start, as far as the audit kept them */

    struct scheduler_health health;
    const struct scheduler_report *last_report; /* NULL if there is none */

    struct history *history; /* private */
    GStringChunk *names;     /* private */
};

/* Borrows all three. `clusters` (struct cluster *) are oldest first; there may be none. */
struct checkup *checkup_create(const GArray *attempts, const struct records *records,
                               const GPtrArray *clusters);
void checkup_destroy(struct checkup *checkup);

#endif
