/* The listed stretches as rows: one for each job, or for tasks of an array that waited alike. */
#ifndef SWHY_INTERVALS_H
#define SWHY_INTERVALS_H

#include "audit/tally/tally.h"

struct interval {
    const struct stretch *stretch;
    const char *job_name; /* 12, 12_3 or 12_[3-5,9]; valid during the visit */
    uint32_t end;         /* the stretch's, or earlier where these jobs left */
};

/* Visits the rows of tally.stretches from index `first` up to `end`. */
void intervals_visit(const struct tally *tally, guint first, guint end,
                     void (*visit)(const struct interval *interval, void *context), void *context);

#endif
