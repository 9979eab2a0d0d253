/* What request_read() knows of one job. */
#ifndef SWHY_REQUEST_READING_READING_H
#define SWHY_REQUEST_READING_READING_H

#include "audit/infer/options.h"
#include "audit/infer/request_reading.h"

/* Above any real request, and far enough below INT32_MAX for sums and products in 64 bits. */
enum { LARGEST_COUNT = 1 << 30 };

struct reading {
    struct history *history;
    const struct job_record *job;
    const struct job_options *options;
    const struct site *site;
    const struct partition *partition; /* the row's first; may be NULL */
    const char *asked, *received;      /* TRES strings */
    int32_t largest_cpus, smallest_memory, largest_memory;
};

static inline int32_t bounded(int64_t count)
{
    return (int32_t)CLAMP(count, 0, LARGEST_COUNT);
}

/* The same for a count of which every job has at least one. */
static inline int32_t bounded_positive(int64_t count)
{
    return (int32_t)CLAMP(count, 1, LARGEST_COUNT);
}

/* Sets the request's GRES from the options and the row. Its layout must be known. */
void reading_take_gres(const struct reading *reading, struct request *request);

#endif
