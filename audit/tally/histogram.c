#include "audit/tally/histogram.h"

int64_t histogram_bin_start(int bin)
{
    int shift = MAX(bin / 8 - 1, 0);
    return (int64_t)(bin - 8 * shift) << shift;
}

void histogram_add(struct histogram *sum, const struct histogram *other)
{
    for (int outcome = 0; outcome < OUTCOMES; outcome++)
        for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
            sum->jobs[outcome][bin] += other->jobs[outcome][bin];
}

static uint64_t jobs_in_bin(const struct histogram *histogram, int bin)
{
    return histogram->jobs[OUTCOME_STARTED][bin] + histogram->jobs[OUTCOME_CANCELLED][bin] +
           histogram->jobs[OUTCOME_WAITING][bin];
}

uint64_t histogram_jobs(const struct histogram *histogram, enum outcome outcome)
{
    uint64_t jobs = 0;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        jobs += outcome == OUTCOMES ? jobs_in_bin(histogram, bin) : histogram->jobs[outcome][bin];
    return jobs;
}

int64_t histogram_percentile(const struct histogram *histogram, int percent)
{
    uint64_t rank = (histogram_jobs(histogram, OUTCOMES) * (uint64_t)percent + 99) / 100;
    int bin = 0;
    for (uint64_t seen = jobs_in_bin(histogram, 0); seen < rank && bin + 1 < HISTOGRAM_BINS;)
        seen += jobs_in_bin(histogram, ++bin);
    return (histogram_bin_start(bin) + histogram_bin_start(bin + 1)) / 2;
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[OUTCOMES] = {"started", "cancelled", "waiting"};
    return names[outcome];
}
