/* For records that were read whole, the choices that a database makes in its queries. */
#ifndef SWHY_JOB_SELECTION_H
#define SWHY_JOB_SELECTION_H

#include "audit/model/records.h"

/* Sets records.window, and drops the jobs that neither waited nor ran in it. An array is eligible
 * from its earliest task, so that one stays too. */
void job_selection_narrow(struct records *records, struct period window);

/* New records that hold only the rows whose job id, array id or heterogeneous id is in `ids`. */
struct records *job_selection_by_id(const struct records *records, const uint32_t *ids,
                                    size_t count);

#endif
