/* Finds a window's jobs in a table that holds years, and has no index for "waited or ran then". */
#ifndef SWHY_DATABASE_JOB_WINDOW_H
#define SWHY_DATABASE_JOB_WINDOW_H

#include "audit/input/database/job_rows.h"
#include "audit/input/database/session.h"

/* Adds and settles the jobs of records->window and its margins. For each array that began earlier
 * it also adds the task that was eligible first, even if that ended before them. */
bool job_window_read(struct session *session, struct job_rows *rows, GError **error);

#endif
