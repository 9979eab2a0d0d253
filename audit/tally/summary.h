/* Waiting, summed by any key, with the number of jobs and users behind each sum. */
#ifndef SWHY_SUMMARY_H
#define SWHY_SUMMARY_H

#include "audit/tally/tally.h"

struct summary_key {
    struct ruling ruling;
    uint32_t subject; /* whatever else tells sums apart, such as a partition */
};

struct summary_row {
    struct summary_key key;
    uint64_t seconds, cpu_seconds, gpu_seconds; /* waited, by each task and by what it asked for */
    uint64_t claimed[RESOURCES];
    uint64_t jobs, users;
    uint32_t example; /* the cohort that claimed most, or else waited longest */
};

/* Fills a zeroed key for a share. False leaves the share out. */
typedef bool summary_keying(const struct tally *tally, const struct share_of_wait *share,
                            struct summary_key *key, void *context);

/* The rows (struct summary_row), by subject, cause, detail, fit and blocker. */
GArray *summary_by(const struct tally *tally, summary_keying *keying, void *context);

/* By partition (the subject), cause, detail and fit. */
GArray *summary_by_partition(const struct tally *tally);

#endif
