/* The controller's queue: who is in it, and in what order. */
#ifndef SWHY_PENDING_H
#define SWHY_PENDING_H

#include "audit/simulate/controller.h"

/* Queues those of the cohort's jobs that have not been cancelled. */
void pending_arrive(struct controller *controller, const struct cohort *cohort);
/* Queues the job of an allocation that was preempted. */
void pending_return(struct controller *controller, const struct allocation *allocation);

/* The row that is next to start. Some must be left. */
uint32_t pending_first_row(const struct controller *controller, struct pending *pending);

/* The row, which may be in the queue or not, starts or is cancelled. */
void pending_leave(struct controller *controller, uint32_t row);
/* Takes out the tickets that no job is left for. Not during a pass. */
void pending_sweep(struct controller *controller);

/* Works out every priority again, and sorts. */
void pending_reorder(struct controller *controller);

#endif
