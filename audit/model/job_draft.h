/* Job options while they are being read. A draft allocates nothing: its strings point into the
 * values that it was given, or into the draft itself. */
#ifndef SWHY_JOB_DRAFT_H
#define SWHY_JOB_DRAFT_H

#include "audit/model/job_options.h"
#include "audit/model/submit_syntax.h"

enum { GRES_LIST_SIZE = 512 };

/* Options that take their meaning from others, so that they must wait for the last. */
struct deferred_options {
    const char *gres, *gpus, *gpus_per_node, *gpus_per_socket, *gpus_per_task, *tres_per_task;
    int sockets_per_node, tasks_per_socket;
};

struct job_draft {
    struct job_options options;
    struct deferred_options deferred;
    char per_node[GRES_LIST_SIZE], per_job[GRES_LIST_SIZE], per_task[GRES_LIST_SIZE];
};

/* Borrows the strings of `options`. */
void job_draft_start(struct job_draft *draft, const struct job_options *options);

/* A value that Slurm would refuse, or that could be free text, is skipped. NULL: no value. */
void job_draft_set(struct job_draft *draft, enum submit_option option, const char *value);

/* Keeps only what Slurm hands on from one heterogeneous component to the next. */
void job_draft_next_component(struct job_draft *draft);

/* Completes `draft->options`. */
void job_draft_finish(struct job_draft *draft);

#endif
