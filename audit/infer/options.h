/* Each job's scheduling options: those first seen in a snapshot, overridden by those of its script,
 * overridden by its submit line. */
#ifndef SWHY_INFER_OPTIONS_H
#define SWHY_INFER_OPTIONS_H

#include "audit/infer/history.h"

/* Reads every job's options, and numbers every partition that a row or an option names. */
void options_build(struct history *history);

/* Never NULL. */
const struct job_options *options_of(const struct history *history, const struct job_record *job);

/* Those of one sighting alone. Equal options give the same pointer. */
const struct job_options *options_seen(const struct history *history,
                                       const struct job_sighting *sighting);

#endif
