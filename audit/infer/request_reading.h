/* Reads one job's row and options as a request. */
#ifndef SWHY_REQUEST_READING_H
#define SWHY_REQUEST_READING_H

#include "audit/infer/history.h"

/* How far a row shows the layout of a job's tasks over nodes. */
enum tasks_source {
    TASKS_ASSUMED, /* one node, or an even share on each */
    TASKS_GIVEN,   /* by options, or by an allocation that could not be had otherwise */
};

/* The request as the row has it now. `whole_nodes`: it received every CPU of its nodes. */
enum tasks_source request_read(struct history *history, const struct job_record *job,
                               bool whole_nodes, struct request *request);

/* Changes `request`, from request_read(), into what the options asked for. False if they agree. */
bool request_read_as_submitted(struct history *history, const struct job_record *job,
                               struct request *request);

#endif
