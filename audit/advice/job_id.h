/* A job as people name it, and the rows that they mean. */
#ifndef SWHY_JOB_ID_H
#define SWHY_JOB_ID_H

#include "audit/model/records.h"

/* 12, 12_3 or 12+1. */
struct job_id {
    uint32_t number;
    char separator; /* '_' before a task, '+' before a component, or 0 */
    uint32_t index;
};

/* Also takes what squeue and sacct print for an array, 12_[3-9%2], and for a step, 12.batch. */
bool job_id_parse(const char *text, struct job_id *id);
/* The caller frees it. */
char *job_id_text(const struct job_id *id);

/* Slurm hands out an id again once it wraps around or loses its state. This is one use of it. */
struct job_use {
    struct period submitted; /* of its rows: a requeued job has one for each attempt */
    struct period waited;    /* from its first eligible second; it ends NEVER while one waits */
    int64_t ended;           /* the last time on any of its rows */
    bool open;               /* a row has not ended */
    text_id user;
};

/* The uses (struct job_use) of the id in `records`, oldest first. */
GArray *job_id_uses(const struct job_id *id, const struct records *records);

/* The indexes (uint32_t) of the rows of one use, by submit time. The use may have been found in
 * other records. */
GArray *job_id_rows(const struct job_id *id, const struct job_use *use,
                    const struct records *records);

#endif
