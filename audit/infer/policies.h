/* Associations and QOS as they stood at each time, and who is charged for each job. */
#ifndef SWHY_POLICIES_H
#define SWHY_POLICIES_H

#include "audit/infer/history.h"

/* An association or a QOS. */
struct owner {
    enum owner_kind kind;
    uint32_t id;
    text_id name; /* the user's for a user's association, else the account's or the QOS's */
    bool is_user;
    int parent; /* NONE at the top, and for a QOS */
    const struct policy *today;
    GArray *changes; /* const struct policy_change *, oldest first; NULL if there are none */
};

enum measure {
    MEASURE_JOBS,
    MEASURE_TRES,
    MEASURE_NODES,       /* distinct ones */
    MEASURE_RUN_MINUTES, /* TRES times the time that running jobs have left */
    MEASURE_USAGE,       /* TRES-minutes used so far, decayed; without a TRES, job-minutes */
    MEASURE_LICENSE,
    MEASURE_ARRAY_TASKS,
};

/* A quantity that some limit watches. */
struct gauge {
    int32_t measure;  /* enum measure */
    int32_t owner;    /* or NONE */
    uint32_t subject; /* a user's or an account's text; a licence's word; an array's id; or 0 */
    uint32_t tres_id;
};

/* Everyone who is charged for a job. The owners are indexes, or NONE. */
struct payer {
    int32_t assoc, qos, partition_qos;
    text_id user, account;
    uint32_t first_gauge, gauge_count; /* in policies.payer_gauges */
};

enum { MAX_LICENSES = 8 };

struct license_asks {
    int count;
    bool any_one; /* they were joined by "|" */
    int gauges[MAX_LICENSES];
    int64_t amounts[MAX_LICENSES];
};

struct policies {
    GArray *owners;          /* struct owner */
    GHashTable *owner_by_id; /* 2 x id + kind, to index + 1 */
    struct keyed gauges;     /* struct gauge */
    struct keyed payers;     /* struct payer */
    GArray *payer_gauges;    /* int32_t */
    struct keyed licenses;   /* struct license_asks, by a request's word */
    struct keyed throttles;  /* int32_t: the throttle, by array id */
    bool *contradicted;      /* for each gauge: a job started although its limit forbade it */
    struct usage *usage;
};

/* Makes history.policies. Needs the requests. */
void policies_build(struct history *history);
/* Accepts NULL. */
void policies_destroy(struct policies *policies);

/* The index of an owner, or NONE. */
int policies_find_owner(const struct policies *policies, enum owner_kind kind, uint32_t id);
int policies_find_qos(const struct history *history, const char *name);

/* The number of the job's payer in `partition`, under its own QOS or, unless NONE, under `qos`.
 * Adds it if it is new, so only while the history is built. */
uint32_t policies_add_payer(struct history *history, const struct job_record *job,
                            const struct partition *partition, int qos);

/* The same under its own QOS for a finished history, before any replay of it is made. False if the
 * payer cannot be used, because it has a budget whose use was never followed. */
bool policies_add_late_payer(struct history *history, const struct job_record *job,
                             const struct partition *partition, uint32_t *number);

/* What a field held at `time`; "" if it was not set. `estimated`, unless NULL, is set where the
 * log does not reach back so far. */
const char *policy_value(const struct history *history, int owner, enum policy_field field,
                         int64_t time, bool *estimated);
/* The same as a number, or `otherwise`. */
double policy_number(const struct history *history, int owner, enum policy_field field,
                     int64_t time, double otherwise);
/* The first change to this owner after `time`, or when its settings become known; else NEVER. */
int64_t policy_next_change(const struct history *history, int owner, int64_t time);

/* The gauge that a limit of `owner` watches for this payer. False for a limit on each job. */
bool policy_gauge(const struct payer *payer, int owner, enum policy_field field, uint32_t tres_id,
                  struct gauge *gauge);

/* NULL for a request without licences. */
const struct license_asks *policies_licenses(const struct history *history,
                                             const struct request *request);
/* The array's throttle and its gauge; 0 and NONE without one. */
int32_t policies_throttle(const struct policies *policies, uint32_t array_job_id, int32_t *gauge);

static inline const struct owner *history_owner(const struct history *history, int owner)
{
    return &ARRAY_DATA(history->policies->owners, struct owner)[owner];
}

static inline const struct payer *history_payer(const struct history *history, uint32_t payer)
{
    return KEYED_VALUE(&history->policies->payers, struct payer, payer);
}

static inline const struct gauge *history_gauge(const struct history *history, int gauge)
{
    return KEYED_VALUE(&history->policies->gauges, struct gauge, gauge);
}

#endif
