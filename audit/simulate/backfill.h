/* Slurm's backfill scheduler: it books nodes for the jobs that must wait, and starts any job that
 * delays none of those. */
#ifndef SWHY_BACKFILL_H
#define SWHY_BACKFILL_H

#include "audit/simulate/controller.h"

struct backfill;

struct backfill *backfill_create(struct controller *controller);
void backfill_destroy(struct backfill *backfill);

void backfill_run(struct backfill *backfill);

#endif
