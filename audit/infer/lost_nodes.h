/* Nodes on which jobs ran although the description lacks them: they have been removed since. */
#ifndef SWHY_LOST_NODES_H
#define SWHY_LOST_NODES_H

#include "audit/infer/history.h"

/* For each node that has no `hardware` yet ran a job started in `period`: guesses the hardware,
 * sets `guessed`, and adds the node to the `members` of those jobs' partitions. */
void lost_nodes_guess(struct history *history, const struct site *site, struct period period,
                      const struct node **hardware, bool *guessed, uint64_t **members);

#endif
