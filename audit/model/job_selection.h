/* Which job rows a window needs. For records that were read whole, also the choices that a database
 * makes in its queries. */
#ifndef SWHY_JOB_SELECTION_H
#define SWHY_JOB_SELECTION_H

#include "audit/model/records.h"

/* How a job was split over its nodes is estimated from the jobs that came before and after it
 * there. So that a verdict does not depend on where a window is cut, those are read too. */
enum { MARGIN_BEFORE = 2 * HOUR, MARGIN_AFTER = 6 * HOUR };

/* The window with its margins: the period whose jobs are read. */
struct period job_selection_reach(struct period window);

/* Whether the row is there only for the estimates, so that nothing shows or counts it. */
bool job_selection_in_margin(const struct records *records, const struct job_record *job);
/* The rows that are not. */
uint32_t job_selection_count(const struct records *records);

/* Sets records.window, and drops the jobs that neither waited nor ran within its reach. An array is
 * eligible from its earliest task, so that one stays too. */
void job_selection_narrow(struct records *records, struct period window);

/* New records that hold only the rows whose job id, array id or heterogeneous id is in `ids`. */
struct records *job_selection_by_id(const struct records *records, const uint32_t *ids,
                                    size_t count);

#endif
