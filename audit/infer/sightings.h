/* What snapshots showed of each waiting job, and when they were taken. Whatever two snapshots in a
 * row agree on is taken to have held between them; a change is dated only to between the two. */
#ifndef SWHY_SIGHTINGS_H
#define SWHY_SIGHTINGS_H

#include "audit/infer/history.h"

/* Those of one wait, oldest first. */
struct sightings {
    const struct job_sighting *const *items;
    uint32_t count;
};

/* Fills history.snapshots and history.sightings. */
void sightings_build(struct history *history);

/* The last snapshot before `time`, or `time` if there is none. */
int64_t sightings_look_before(const struct history *history, int64_t time);
/* The last snapshot that showed it. */
int64_t sighting_last_seen(const struct history *history, const struct job_sighting *sighting);

struct sightings sightings_search(const struct history *history, const struct job_record *job);

/* A task that was never seen under its own id has those of its array. */
static inline struct sightings sightings_of(const struct history *history,
                                            const struct job_record *job)
{
    return history->sightings->len ? sightings_search(history, job) : (struct sightings){0};
}

/* The options that were first seen, or 0. */
static inline text_id sightings_options(const struct history *history, const struct job_record *job)
{
    struct sightings seen = sightings_of(history, job);
    return seen.count ? seen.items[0]->options : 0;
}

static inline struct sightings sightings_of_cohort(const struct history *history,
                                                   const struct cohort *cohort)
{
    uint32_t last = cohort->first_member + cohort->member_count - 1;
    return cohort->sighted
               ? sightings_search(history,
                                  records_job(history->records, history_member(history, last)->job))
               : (struct sightings){0};
}

/* The latest with a priority by `time`, else the first with one, else NULL. */
const struct job_sighting *sightings_priority(struct sightings seen, int64_t time);

/* When backfill planned to start the cohort, with the nodes (int) in `nodes`, which may be NULL.
 * NEVER unless snapshots show that such a plan stood at `time`, in that partition. */
int64_t sightings_plan(const struct history *history, const struct cohort *cohort, int partition,
                       int64_t time, GArray *nodes);

#endif
