/* What a job asked for and got, from whichever of sacct's columns a row has. */
#ifndef SWHY_SACCT_AMOUNTS_H
#define SWHY_SACCT_AMOUNTS_H

#include "audit/input/sacct/columns.h"
#include "audit/model/keyed.h"

/* Few jobs differ in these columns, so each set of values is worked out once. */
struct sacct_amounts {
    struct keyed known;
    GString *key;
};

void sacct_amounts_init(struct sacct_amounts *amounts);
void sacct_amounts_clear(struct sacct_amounts *amounts);

/* Sets tres_req, tres_alloc, cpus_req, mem_req and JOB_MEM_FORM_UNKNOWN. `job` must have its
 * nodelist. */
bool sacct_amounts_read(struct sacct_amounts *amounts, const struct listing_row *row,
                        struct records *records, struct job_record *job, GError **error);

#endif
