/* Slurm's main scheduler, which takes jobs in order and never looks ahead. */
#ifndef SWHY_MAIN_PASS_H
#define SWHY_MAIN_PASS_H

#include "audit/simulate/controller.h"

/* Unless the pass is `full`, it ends after default_queue_depth jobs. */
void main_pass_run(struct controller *controller, bool full);

#endif
