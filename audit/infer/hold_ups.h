/* Why a job was not eligible at first. Slurm stores only when that ended. */
#ifndef SWHY_HOLD_UPS_H
#define SWHY_HOLD_UPS_H

#include "audit/infer/history.h"

struct hold_ups {
    const struct history *history;
    struct keyed requeues; /* by job id and time */
};

void hold_ups_init(struct hold_ups *hold_ups, const struct history *history);
void hold_ups_clear(struct hold_ups *hold_ups);

/* HOLD_UP_UNKNOWN for any other of Slurm's reasons. */
enum hold_up hold_up_of_reason(unsigned reason);

/* Sets the cohort's hold_up from one of its jobs. */
void hold_ups_explain(const struct hold_ups *hold_ups, const struct job_record *job,
                      struct cohort *cohort);

#endif
