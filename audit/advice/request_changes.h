/* The smallest change to each part of a request with which the job would have started. */
#ifndef SWHY_REQUEST_CHANGES_H
#define SWHY_REQUEST_CHANGES_H

#include "audit/advice/remedy.h"

/* Appends to `remedies`. No time limit below `needed_seconds` is proposed. */
void request_changes_find(const struct subject *subject, int64_t needed_seconds, GArray *remedies);

#endif
