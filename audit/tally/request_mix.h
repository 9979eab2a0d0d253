/* How well the requests of the jobs that ran match the nodes, and their run times. */
#ifndef SWHY_REQUEST_MIX_H
#define SWHY_REQUEST_MIX_H

#include "audit/tally/waits.h"

enum mix_measure { MIX_MEMORY_PER_CPU, MIX_LIMIT_USED, MIX_MEASURES };
enum { MIX_BINS = 8 };

struct mix_bin {
    struct headcount who;
    uint64_t cpu_seconds; /* within the window */
    uint64_t above_node;  /* jobs that held more memory per CPU than their first node has */
};

/* Memory is of the jobs that ran in the window; the limit, of those that ended in it. */
struct request_mix {
    struct mix_bin bins[MIX_MEASURES][MIX_BINS];
    uint64_t jobs[MIX_MEASURES];
    uint64_t above_node;
    uint64_t short_of_limit; /* jobs that used at most a quarter of their time limit */
};

void request_mix_init(struct request_mix *mix, const struct tally *tally);

/* "memory_per_cpu" or "limit_used". */
const char *mix_measure_name(enum mix_measure measure);
/* The bin's upper bound, which belongs to it: "4G", "25%". The last has none. */
const char *mix_bin_name(enum mix_measure measure, int bin);

#endif
