/* Why a job waits at one moment. */
#ifndef SWHY_VERDICT_H
#define SWHY_VERDICT_H

#include "audit/infer/history.h"

#include <string.h>

enum cause {
    CAUSE_NOT_ELIGIBLE,
    CAUSE_IMPOSSIBLE_REQUEST,
    CAUSE_LIMIT,
    CAUSE_LICENSE,
    CAUSE_RESOURCES,
    CAUSE_RESERVATION,
    CAUSE_TOPOLOGY,
    CAUSE_PRIORITY_RESERVATION,
    CAUSE_SCHEDULER,
    CAUSE_UNEXPLAINED,
    CAUSES
};

enum detail {
    DETAIL_NONE,
    DETAIL_CPU, /* this and the next seven are in the order of enum flaw */
    DETAIL_MEM,
    DETAIL_GRES,
    DETAIL_NODES,
    DETAIL_FEATURES,
    DETAIL_TIME_LIMIT,
    DETAIL_LIMIT,
    DETAIL_ACCESS,
    DETAIL_UNKNOWN, /* this and the next three, of enum hold_up */
    DETAIL_HELD,
    DETAIL_DEPENDENCY,
    DETAIL_BEGIN_TIME,
    DETAIL_CONTIGUOUS, /* this and the next three, of enum layout */
    DETAIL_BLOCK,
    DETAIL_TREE,
    DETAIL_SWITCHES,
    DETAIL_NODES_DOWN,
    DETAIL_FRAGMENTATION,
    DETAIL_MAINTENANCE,
    DETAIL_ADVANCE,
    DETAIL_CONTROLLER_DOWN,
    DETAIL_PARTITION_DOWN,
    DETAIL_DEPTH,
    DETAIL_CYCLE,
    DETAIL_POWERING_UP,
    DETAIL_PREEMPTING,
    DETAIL_COMPLETING,
    DETAIL_REASON, /* plus one of Slurm's reasons, for a limit */
};

enum fits { FITS_NO, FITS_YES, FITS_UNKNOWN };

enum blocker_kind {
    BLOCKER_NONE,
    BLOCKER_OWNER,       /* index into policies.owners */
    BLOCKER_LICENSE,     /* a word */
    BLOCKER_RESERVATION, /* its name, in records.texts */
    BLOCKER_JOB,         /* index into records.jobs */
};

/* The part of a verdict by which stretches and totals are told apart. It has no padding. */
struct ruling {
    uint32_t blocker;
    uint32_t detail : 16;      /* enum detail */
    uint32_t cause : 8;        /* enum cause */
    uint32_t blocker_kind : 3; /* enum blocker_kind */
    uint32_t fits : 2;         /* enum fits */
    bool certain : 1;
    bool
        finding : 1; /* it fitted, was impossible, or did not fit beside enough idle CPUs or GPUs */
    bool traced : 1; /* only a stored reason or a silence names the cause */
};

G_STATIC_ASSERT(sizeof(struct ruling) == sizeof(uint64_t));

static inline bool ruling_equal(const struct ruling *a, const struct ruling *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Whether it waits because the free total of one resource is short. */
static inline bool ruling_lacks_one_resource(const struct ruling *ruling)
{
    return ruling->cause == CAUSE_RESOURCES && ruling->detail >= DETAIL_CPU &&
           ruling->detail <= DETAIL_GRES;
}

/* The numbers behind a verdict, as they stood when it was reached. */
struct facts {
    int64_t have, need; /* what was free or allowed, and what the job wanted */
    int64_t in_use;     /* of a limit or licence; the start of a booking or reservation */
    uint32_t request;
    uint32_t tres_id;
    uint16_t partition;
    uint8_t field; /* enum policy_field */
    bool per_node, by_setting;
    bool as_submitted; /* it is about the request before an edit */
    bool of_component; /* it is about another part of a heterogeneous job */
};

struct verdict {
    struct ruling ruling;
    struct facts facts;
};

const char *cause_name(enum cause cause);
const char *detail_name(unsigned detail);
/* "yes", "no" or "". */
const char *fits_name(enum fits fits);

/* Appends the account, user, QOS, licence, reservation or job. */
void blocker_name(const struct history *history, const struct ruling *ruling, GString *out);

#endif
