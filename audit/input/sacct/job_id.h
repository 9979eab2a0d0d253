/* A job's ids from a row of sacct: "12", "12_3", "12_[4-99:2%5]" or "12+1", and the raw id. */
#ifndef SWHY_SACCT_JOB_ID_H
#define SWHY_SACCT_JOB_ID_H

#include "audit/input/sacct/columns.h"

/* "12.batch" and "12.0" are steps. */
bool sacct_job_id_is_step(const struct listing_row *row);

/* Sets the job, array and heterogeneous ids. job_id stays 0 for an array's task if the row lacks
 * JobIDRaw. Sets `cut_off` if sacct shortened the list of tasks. */
bool sacct_job_id_read(const struct listing_row *row, struct texts *texts, struct job_record *job,
                       bool *cut_off, GError **error);

#endif
