/* The hardware and limits that stood at the window's end, and how they changed within it. */
#ifndef SWHY_PROVISION_H
#define SWHY_PROVISION_H

#include "audit/tally/recap.h"

/* Fills recap.limits and changes and, if it knows_idle, groups: one for each of history.groups,
 * with its ledger. Limits on single users are left out. With a filter, so are those that apply to
 * no shown job. */
void provision_record(const struct tally *tally, struct recap *recap);

/* "account", "user" or "qos". */
const char *owner_kind_name(const struct history *history, int owner);

#endif
