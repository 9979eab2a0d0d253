/* Audits one slice of the window. Slices are independent, so they can run on separate threads. */
#ifndef SWHY_SLICE_H
#define SWHY_SLICE_H

#include "audit/tally/tally.h"

/* The arrays are as in struct tally, but in no order. Stretches that touch either end of the slice
 * are kept whatever their length, since they may go on in the next. */
struct slice {
    struct period period;
    GArray *stretches, *shares, *waiting, *capacity, *topics;
    struct waiting_totals totals; /* but for `listed` */
};

/* The period must lie within one description of the cluster. Adds to tally.waits. */
void slice_run(struct slice *slice, const struct tally *tally);

/* Whether a stretch of this length and ruling is one to list. */
static inline bool stretch_is_listed(const struct tally_options *options,
                                     const struct ruling *ruling, int64_t seconds)
{
    return ruling->finding && seconds >= options->min_interval;
}

#endif
