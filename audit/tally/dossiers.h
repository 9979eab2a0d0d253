/* Follows each waiter and squad through a slice: its account, its stretches and its claims. */
#ifndef SWHY_DOSSIERS_H
#define SWHY_DOSSIERS_H

#include "audit/tally/account.h"
#include "audit/tally/capacity.h"
#include "audit/tally/slice.h"

/* The state of one slice_run(). */
struct auditor {
    struct slice *slice;
    const struct tally *tally;
    const struct history *history;
    struct sweep sweep;
    struct capacity capacity;
    int64_t hour;
    bool finished;
    struct waiting_cell (*cells)[CAUSES];       /* of this hour, for each partition */
    int64_t (*hour_so_far)[RESOURCES][CLASSES]; /* for each node group */
    struct keyed topics;
};

/* For the auditor's sweep. Sets up auditor.capacity when the first waiter comes. */
struct observer dossiers_observer(struct auditor *auditor);

/* Adds the waiting up to `end` to the hour's cells and topics, and to the slice's totals. */
void dossiers_collect(struct auditor *auditor, int64_t end);

/* Ends every wait at the end of the slice, and frees the dossiers. */
void dossiers_close(struct auditor *auditor);

#endif
