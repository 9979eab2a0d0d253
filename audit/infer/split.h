/* Slurm stores only a job's totals. The split shares them out over its nodes. */
#ifndef SWHY_SPLIT_H
#define SWHY_SPLIT_H

#include "audit/infer/history.h"

/* Gives every run its pieces, and tells the self-audit of each start that does not fit. */
void split_runs(struct history *history);

#endif
