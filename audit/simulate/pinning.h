/* The audit completes a request from the nodes that the job received. A simulated job receives
 * others, so its row and options are rewritten to give the same request all by themselves. */
#ifndef SWHY_PINNING_H
#define SWHY_PINNING_H

#include "audit/simulate/workload.h"

/* The workload's rows must still be those of `recorded`. Also notes which took a default. */
void pinning_apply(struct workload *workload, const struct history *recorded);

#endif
