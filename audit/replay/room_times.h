/* When each node will have room for a shape, if every running job takes its whole time limit.
 * The same shapes head the queue pass after pass, so answers are kept and only mended. */
#ifndef SWHY_ROOM_TIMES_H
#define SWHY_ROOM_TIMES_H

#include "audit/replay/shape.h"

struct room_times {
    const struct occupancy *occupancy;
    struct kept_times *kept;
    int *scratch; /* one for each node */
};

void room_times_init(struct room_times *times, const struct occupancy *occupancy);
void room_times_clear(struct room_times *times);

/* For each node from the first of the shape's domain to the last: 0 if it has room now, UNLIMITED
 * if it never will, else when the job that is in the way is due. Valid until the next call.
 * The shape must outlive `times`. */
const uint32_t *room_times_of(struct room_times *times, const struct shape *shape);

#endif
