/* The answer to "why did this job wait?": facts only, for the writers to word. */
#ifndef SWHY_POST_MORTEM_H
#define SWHY_POST_MORTEM_H

#include "audit/advice/episode.h"
#include "audit/advice/job_id.h"

/* Only so many attempts, the longest, get blockers and advice beside their timeline. */
enum { EXPLAINED_EPISODES = 12 };

/* A whole array. A requeued task counts once for each attempt. */
struct array_summary {
    int64_t tasks, by_ending[ENDING_WAITING + 1];
    int64_t shortest, median, longest; /* eligible waits */
    int64_t seconds[CAUSES];           /* summed over the tasks */
};

struct post_mortem {
    const struct history *history;
    struct job_id id;
    GArray *other_uses; /* struct period: from when other jobs with this id were submitted to their
                           end */
    GArray *rows;       /* uint32_t: its rows in the records */
    bool is_array;
    struct array_summary array;
    /* struct episode, in order. Of a whole array, only those of the task that waited longest. */
    GArray *episodes;
};

/* Finds the rows of one of the id's `uses`. Borrows the history. */
struct post_mortem *post_mortem_create(const struct history *history, const struct job_id *id,
                                       const GArray *uses, guint use);
/* Accepts NULL. */
void post_mortem_destroy(struct post_mortem *post_mortem);

/* Works out several post-mortems of one history, which is replayed once for all of them. */
void post_mortems_explain(GPtrArray *post_mortems, struct history *history,
                          struct replay_settings settings, int threads);

/* The job of one attempt, as it was asked about: a task of a row of unsplit ones is 12_3. The
 * caller frees it. */
char *post_mortem_job_name(const struct post_mortem *post_mortem, const struct episode *episode);

#endif
