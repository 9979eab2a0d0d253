/* What the inputs lack, what that costs, and the setting or command that would supply it. */
#ifndef SWHY_SHORTFALLS_H
#define SWHY_SHORTFALLS_H

#include "audit/model/cluster.h"
#include "audit/model/records.h"

/* All but the key are sentences. */
struct shortfall {
    const char *key; /* for programs: "job_scripts" */
    char *what;
    const char *cost, *remedy;
};

/* An array of struct shortfall, the gravest first. `cluster` and `release` may be NULL.
 * Missing tables are left to the readers' notes, which know why they are missing. */
GArray *shortfalls_find(const struct records *records, const struct cluster *cluster,
                        const char *release);

#endif
