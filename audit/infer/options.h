/* Each job's scheduling options: those of its script, overridden by its submit line. */
#ifndef SWHY_INFER_OPTIONS_H
#define SWHY_INFER_OPTIONS_H

#include "audit/infer/history.h"

/* Reads every job's options, and numbers every partition that a row or an option names. */
void options_build(struct history *history);

/* Never NULL. */
const struct job_options *options_of(const struct history *history, const struct job_record *job);

#endif
