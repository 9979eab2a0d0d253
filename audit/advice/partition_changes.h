/* Other partitions in which the job would have started. */
#ifndef SWHY_PARTITION_CHANGES_H
#define SWHY_PARTITION_CHANGES_H

#include "audit/advice/remedy.h"

/* The bids (struct bid, without their request) that the job could make in the partitions of
 * `site`. Call before a replay is made, since this adds payers. */
GArray *partition_changes_prepare(struct history *history, const struct site *site,
                                  const struct job_record *job);

/* Appends the best of them to `remedies`, if any helps. */
void partition_changes_find(const struct subject *subject, const GArray *bids, GArray *remedies);

#endif
