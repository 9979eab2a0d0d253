/* Waiting, summed by any key, with the number of jobs and users behind each sum. */
#ifndef SWHY_SUMMARY_H
#define SWHY_SUMMARY_H

#include "audit/tally/recap.h"

struct summary_key {
    struct ruling ruling;
    uint32_t subject; /* whatever else tells sums apart, such as a partition */
};

struct summary_row {
    struct summary_key key;
    uint64_t seconds, cpu_seconds, gpu_seconds; /* waited, by each task and by what it asked for */
    uint64_t claimed[RESOURCES];
    uint64_t jobs, users;
    uint32_t example;       /* the cohort that claimed most, or else waited longest */
    uint32_t example_first; /* when its share began */
};

/* Fills a zeroed key for a share. False leaves the share out. */
typedef bool summary_keying(const struct tally *tally, const struct share_of_wait *share,
                            struct summary_key *key, void *context);

/* The rows (struct summary_row), by subject, cause, detail, fit and blocker. */
GArray *summary_by(const struct tally *tally, summary_keying *keying, void *context);

/* By partition (the subject), cause, detail and fit. */
GArray *summary_by_partition(const struct tally *tally);

static inline struct waited summary_waited(const struct summary_row *row)
{
    return (struct waited){row->seconds, row->cpu_seconds, row->gpu_seconds};
}

static inline const struct request *share_request(const struct history *history,
                                                  const struct share_of_wait *share)
{
    return history_request(history,
                           cohort_bids(history, history_cohort(history, share->cohort))->request);
}

void share_add_to(const struct history *history, const struct share_of_wait *share,
                  struct waited *sum);
/* How many jobs had some of it. */
uint64_t share_jobs(const struct history *history, const struct share_of_wait *share);

/* The member that waited longest, and so had part of every share. */
static inline uint32_t cohort_last_job(const struct history *history, const struct cohort *cohort)
{
    return history_member(history, cohort->first_member + cohort->member_count - 1)->job;
}

/* Whether the self-audit is poor for the cluster or, unless NONE, for the partition. */
bool advice_is_withheld(const struct history *history, int partition);

#endif
