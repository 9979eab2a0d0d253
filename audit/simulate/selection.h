/* The nodes that a job could have now, and those of them that select/cons_tres would give it. */
#ifndef SWHY_SELECTION_H
#define SWHY_SELECTION_H

#include "audit/simulate/controller.h"

/* What the scheduler that asks keeps from the job. Either may be NULL. */
struct off_limits {
    const uint64_t *kinds;
    const struct plan *plan;
};

/* Whether it can be placed, if need be by preempting. The ticket must have a permit. */
bool selection_exists(struct controller *controller, const struct ticket *ticket,
                      struct off_limits off_limits);

/* The same, and leaves the nodes in controller.chosen. */
bool selection_make(struct controller *controller, const struct ticket *ticket,
                    struct off_limits off_limits);

/* Whether the shape may take what other jobs hold. */
bool selection_preempts(const struct controller *controller, const struct shape *shape);

#endif
