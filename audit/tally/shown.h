/* Which jobs a filter lets through. */
#ifndef SWHY_SHOWN_H
#define SWHY_SHOWN_H

#include "audit/infer/history.h"
#include "audit/model/filter.h"

static inline bool filter_is_set(const struct filter *filter)
{
    return filter->users || filter->accounts || filter->partitions || filter->qos;
}

bool filter_shows(const struct filter *filter, const struct history *history,
                  const struct job_record *job);

/* The name of the job's QOS, or "". */
const char *job_qos_name(const struct history *history, const struct job_record *job);

#endif
