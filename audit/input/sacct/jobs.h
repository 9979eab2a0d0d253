/* Turns sacct's rows into job records. */
#ifndef SWHY_SACCT_JOBS_H
#define SWHY_SACCT_JOBS_H

#include "audit/input/line_reader.h"
#include "audit/model/records.h"

/* Whom a job belongs to, as far as its row says. Ids are 0 where the column is missing. */
struct job_owner {
    uint32_t assoc_id, qos_id, reservation_id;
    text_id account, user, partition, qos, reservation;
};

struct sacct_jobs;

/* Jobs go to `records`, whose TRES should be defined by now. If its cluster_name is set, other
 * clusters' jobs are skipped; if not, the first job sets it. `format` names the
 * columns of files with no header, or is NULL. Both are borrowed. */
struct sacct_jobs *sacct_jobs_create(struct records *records, const char *format, bool utc);
/* Accepts NULL. */
void sacct_jobs_destroy(struct sacct_jobs *jobs);

/* A listing or JSON. Of a run that several files hold, the most advanced row is kept. */
bool sacct_jobs_read(struct sacct_jobs *jobs, struct line_reader *reader, GError **error);

/* Call after the last file. Returns the owners (struct job_owner, borrowed), into which each job's
 * assoc_id is an index for now; or NULL if the files hold only other clusters' jobs. */
GArray *sacct_jobs_finish(struct sacct_jobs *jobs, GError **error);

/* Makes up ids for array tasks, whose job_id is 0 if the files lack JobIDRaw. */
void sacct_jobs_number_tasks(struct records *records);

#endif
