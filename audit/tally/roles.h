/* How a job stands to the others that can use its nodes, by the rules at the window's end. */
#ifndef SWHY_ROLES_H
#define SWHY_ROLES_H

#include "audit/infer/history.h"

/* In rising precedence. An owner's partition has a higher PriorityTier than one that shares its
 * nodes, or its QOS may preempt. */
enum role { ROLE_ORDINARY, ROLE_OWNER, ROLE_PREEMPTIBLE, ROLES };

struct roles {
    uint8_t *of_partition, *of_payer;
};

void roles_init(struct roles *roles, const struct history *history);
void roles_clear(struct roles *roles);

static inline enum role role_of(const struct roles *roles, int partition, uint32_t payer)
{
    return MAX(roles->of_partition[partition], roles->of_payer[payer]);
}

const char *role_name(enum role role);

#endif
