/* The order in which select/cons_tres takes nodes. */
#ifndef SWHY_PREFERENCE_H
#define SWHY_PREFERENCE_H

#include "audit/simulate/controller.h"

/* Sorts `candidates` (struct candidate, in the order of the nodes) so that those come first which
 * Slurm would pick: of the lowest Weight, and from the best-fitting run of consecutive nodes, or
 * under a tree the best-fitting leaf switch. With LLN, the least loaded come first. */
void preference_sort(const struct controller *controller, const struct shape *shape,
                     GArray *candidates);

#endif
