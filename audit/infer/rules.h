/* The limits that apply to one payer at one time, in the order in which Slurm tests them. */
#ifndef SWHY_RULES_H
#define SWHY_RULES_H

#include "audit/infer/policies.h"

struct rule {
    enum policy_field field;
    int owner; /* on which it is set */
    uint32_t tres_id;
    int gauge; /* NONE for a limit on each job */
    int64_t cap;
    unsigned reason;
    bool estimated; /* the log does not show that it stood so then */
};

struct rules {
    GArray *list; /* struct rule */
    struct period valid;
    bool incomplete;    /* a limit may be missing, because its value then is unknown */
    unsigned qos_flags; /* enum qos_flag, of the job's own QOS */
    double usage_factor;
    uint32_t reserve_threshold; /* MinPrioThreshold, or 0 */
};

/* Rules for each payer, worked out again when they lapse. Not for sharing between threads. */
struct rulebook;

struct rulebook *rulebook_create(const struct history *history);
/* Accepts NULL. */
void rulebook_destroy(struct rulebook *rulebook);

/* Valid until the next call for the same payer. The list is empty where limits are not enforced. */
const struct rules *rulebook_rules(struct rulebook *rulebook, uint32_t payer, int64_t time);

#endif
