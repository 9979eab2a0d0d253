/* Whether a job may start, nodes aside: partition, reservations, throttle, limits and licences. */
#ifndef SWHY_TICKET_H
#define SWHY_TICKET_H

#include "audit/simulate/controller.h"

enum permit {
    PERMIT_GRANTED,
    PERMIT_ON_HELD_NODES, /* a limit on nodes is reached, but those that it has cost nothing */
    PERMIT_OVER_TRES,
    PERMIT_OVER_JOBS,
    PERMIT_NO_LICENSE,
    PERMIT_NOT_QUEUED, /* the schedulers do not even look at it */
};

enum permit ticket_permit(struct controller *controller, struct ticket *ticket);

/* The limits again, for what it would really be given. Follows ticket_permit(). */
bool ticket_may_take(struct controller *controller, const struct ticket *ticket,
                     const struct allocation *allocation);

/* Whether it is old and high enough for the schedulers to keep nodes for it. */
bool ticket_may_reserve(const struct controller *controller, const struct ticket *ticket);

struct guest ticket_guest(const struct controller *controller, const struct ticket *ticket);

/* The layout that it holds out for now. */
enum layout ticket_layout(const struct controller *controller, const struct ticket *ticket);

void ticket_clear(struct ticket *ticket);

#endif
