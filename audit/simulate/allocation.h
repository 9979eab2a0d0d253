/* Jobs taking nodes and giving them back: starts, ends and preemption. */
#ifndef SWHY_ALLOCATION_H
#define SWHY_ALLOCATION_H

#include "audit/simulate/selection.h"

/* Slurm makes a requeued job wait until its old credentials have expired. */
enum { REQUEUE_DELAY = 121 };

enum attempt { ATTEMPT_STARTED, ATTEMPT_NO_NODES, ATTEMPT_OVER_LIMIT };

/* Starts the ticket's first job, if it can. `scheduler` is an enum job_flag. */
enum attempt allocation_try(struct controller *controller, const struct ticket *ticket,
                            struct off_limits off_limits, uint16_t scheduler);

/* Starts every component of a heterogeneous job, or none. */
bool allocation_try_together(struct controller *controller, struct pending *pending,
                             struct off_limits off_limits);

/* Takes over the runs that began before the window. */
void allocation_adopt_runs(struct controller *controller);

/* Ends the jobs that are over by `time`, and resumes those that then have their CPUs back. */
void allocation_end_until(struct controller *controller, int64_t time);

/* Call when a node's jobs or status have changed. */
void allocation_note_node(struct controller *controller, int node);

#endif
