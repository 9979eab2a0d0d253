/* What scontrol shows that belongs to the history rather than to the cluster's description. */
#ifndef SWHY_SCONTROL_RECORDS_H
#define SWHY_SCONTROL_RECORDS_H

#include "audit/input/cluster/stanza.h"
#include "audit/model/records.h"

struct shown_reservation {
    const struct stanza *stanza;
    struct period period;
};

/* A record with that name and an overlapping period is the same reservation, and only gains the
 * nodes and flags that a default sacctmgr listing lacks. */
void scontrol_records_add_reservation(struct records *records,
                                      const struct shown_reservation *shown);

/* Unless `records` has one of that name. */
void scontrol_records_add_license(struct records *records, const struct stanza *stanza);

#endif
