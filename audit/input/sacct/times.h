/* A job's four times from a row of sacct. */
#ifndef SWHY_SACCT_TIMES_H
#define SWHY_SACCT_TIMES_H

#include "audit/input/printed_time.h"
#include "audit/input/sacct/columns.h"

/* Carried from row to row. Zeroed, it reads local times. */
struct sacct_times {
    struct printed_zone zone;
    uint32_t newest_id, newest_submit;
    long unsure; /* jobs whose times could not be placed in the hour that came twice */
};

/* `job` must have its ids. Where clocks went back, takes the reading that keeps the times in
 * order, agrees with Elapsed and Planned, and follows the jobs before it; else the earliest. */
bool sacct_times_read(struct sacct_times *times, const struct listing_row *row,
                      struct job_record *job, GError **error);

void sacct_times_note(const struct sacct_times *times, struct records *records);

#endif
