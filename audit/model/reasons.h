/* Slurm's pending reasons, by the numbers that it stores (the same from 20.02 on). */
#ifndef SWHY_REASONS_H
#define SWHY_REASONS_H

#include "audit/model/records.h"

/* Those that swhy treats specially. */
enum reason {
    REASON_NONE = 0,
    REASON_PRIORITY = 1,
    REASON_DEPENDENCY = 2,
    REASON_RESOURCES = 3,
    REASON_PARTITION_DOWN = 6,
    REASON_PARTITION_INACTIVE = 7,
    REASON_HELD_BY_ADMIN = 8,
    REASON_BEGIN_TIME = 9,
    REASON_LICENSES = 10,
    REASON_RESERVATION = 14,
    REASON_NODE_NOT_AVAILABLE = 15,
    REASON_HELD_BY_USER = 16,
    REASON_BAD_CONSTRAINTS = 21,
    REASON_CLEANING = 35,
    REASON_DEPENDENCY_NEVER_SATISFIED = 39,
    REASON_HELD_AFTER_REQUEUES = 71,
    REASON_ARRAY_THROTTLE = 72,
    REASONS = 221
};

/* As squeue prints it; "" for a number that Slurm does not use. */
const char *reason_name(unsigned reason);

/* The number for a name in any letter case, or REASON_NONE. */
unsigned reason_from_name(const char *name);

/* The reason that Slurm gives when this limit stops a job. `tres_type` is "cpu", "mem", "gres" and
 * so on, and is ignored for limits on jobs and wall time. */
unsigned reason_for_limit(enum owner_kind owner, enum policy_field limit, const char *tres_type);

/* The reverse: false unless an association or QOS limit gives this reason. */
bool reason_is_limit(unsigned reason, enum owner_kind *owner, enum policy_field *limit);

/* sacctmgr's name for the field: "GrpTRES", "MaxJobsPerUser". */
const char *policy_field_name(enum policy_field field);

#endif
