/* Turns rows of the job table into records, and puts them in the order of their keys. */
#ifndef SWHY_DATABASE_JOB_ROWS_H
#define SWHY_DATABASE_JOB_ROWS_H

#include "audit/input/database.h"
#include "audit/input/database/row.h"

/* Until job_scripts_read(), a job's script_options is its script's key interned in `scripts`. */
struct job_rows {
    struct records *records;
    GArray *keys;          /* uint64_t: job_db_inx of each of records->jobs */
    struct texts *scripts; /* each entry is a uint64_t */
    GArray *strays;        /* private, like the rest */
    GHashTable *users;
    GString *scratch, *last_line;
    text_id last_options;
    int last_component;
    database_progress *progress;
    void *progress_context;
};

/* Borrows `records`, whose associations have been read. */
struct job_rows *job_rows_create(struct records *records, database_progress *progress,
                                 void *progress_context);
void job_rows_destroy(struct job_rows *rows);

/* A row_visitor for job_columns.sql, whose context is the job_rows. Rows may come in any order and
 * more than once, but only those in ascending order of key cost no extra memory. */
void job_rows_add(struct row *row, void *context);
/* Makes records->jobs and `keys` hold every row added so far. */
void job_rows_settle(struct job_rows *rows);
/* The index in records->jobs of the row with this key, or NONE. */
int job_rows_find(const struct job_rows *rows, uint64_t key);

#endif
