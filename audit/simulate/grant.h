/* What a job receives on the nodes that were chosen for it. */
#ifndef SWHY_GRANT_H
#define SWHY_GRANT_H

#include "audit/simulate/controller.h"

/* For the ticket's first job, starting now on controller.chosen, with one piece for each node, in
 * their order. Nothing is held yet. The caller frees the pieces. */
struct allocation grant_make(struct controller *controller, const struct ticket *ticket);

#endif
