/* Each real start is a test of the replay: the job must fit, and must break no limit. */
#ifndef SWHY_SELF_AUDIT_H
#define SWHY_SELF_AUDIT_H

#include "audit/infer/history.h"

enum audit_fault {
    FAULT_NONE,
    FAULT_UNKNOWN_PARTITION,
    FAULT_UNKNOWN_NODE,
    FAULT_OUTSIDE_PARTITION,
    FAULT_NODE_TOO_SMALL,
    FAULT_NODE_OVERFILLED,
    FAULT_BESIDE_OPEN_JOB, /* overfilled, and a job that never ended is on the node */
    FAULT_NODE_DOWN,
    FAULT_LIMIT,
    FAULTS
};

struct audit_failure {
    uint32_t run;
    enum audit_fault fault;
    int node;        /* or NONE */
    int owner;       /* of the limit, or NONE */
    unsigned reason; /* Slurm's, for that limit */
};

struct audit_score {
    int64_t starts, failures;
    bool poor; /* its verdicts are inferred, and advice is withheld */
};

enum { AUDIT_FAILURES_KEPT = 1000 };

struct self_audit {
    struct audit_score total;
    struct audit_score *of_partition;
    int64_t by_fault[FAULTS];
    int64_t runaways;
    GArray *failures; /* struct audit_failure: the first AUDIT_FAILURES_KEPT, by time */
    uint64_t *failed; /* the runs */
};

struct self_audit *self_audit_create(const struct history *history);
/* Accepts NULL. */
void self_audit_destroy(struct self_audit *audit);

/* Counts a start within the window as failed, once. */
void self_audit_fail(const struct history *history, struct audit_failure failure);

/* Tests every start against the limits, follows usage on the way, and totals the scores. */
void self_audit_finish(struct history *history);

/* One word for files, and the likely reason for people. */
const char *audit_fault_name(enum audit_fault fault);
const char *audit_fault_reason(enum audit_fault fault);

#endif
