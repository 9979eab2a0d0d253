/* sacct does not print what it was asked for, so the period that its output covers, and whether it
 * holds everybody's jobs, are judged from the job ids that it lacks. */
#ifndef SWHY_SACCT_SPAN_H
#define SWHY_SACCT_SPAN_H

#include "audit/model/records.h"

/* Sets the coverage of TABLE_JOBS, and GAP_OTHER_JOBS with a note if jobs must be missing from all
 * of it. An array's task may have a job_id of 0. */
void sacct_span_assess(struct records *records, bool known_complete);

/* Sets GAP_OTHER_JOBS, with a note, if records.window begins well before the export did. */
void sacct_span_check_window(struct records *records);

#endif
