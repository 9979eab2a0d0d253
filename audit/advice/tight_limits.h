/* The limits and licences that were at or near their cap at one moment, or stopped a job. */
#ifndef SWHY_TIGHT_LIMITS_H
#define SWHY_TIGHT_LIMITS_H

#include "audit/causes/sweep.h"
#include "audit/model/filter.h"

enum { NEAR_CAP_PERCENT = 90 };

struct tight_limit {
    struct rule rule; /* a licence has no owner */
    int64_t in_use;
    int64_t stopped; /* waiting jobs, of those that the filter shows */
};

/* struct tight_limit, those that stopped most jobs first. Only limits that bind someone whom the
 * filter shows are listed. Every waiter must have a standing. */
GArray *tight_limits_find(struct replay *replay, const struct filter *filter);

#endif
