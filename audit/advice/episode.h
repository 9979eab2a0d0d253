/* One wait of one job, from its submission or requeue to its start, explained. */
#ifndef SWHY_EPISODE_H
#define SWHY_EPISODE_H

#include "audit/advice/release.h"
#include "audit/advice/remedy.h"
#include "audit/advice/scene.h"
#include "audit/advice/timeline.h"

enum ending { ENDING_STARTED, ENDING_CANCELLED, ENDING_WAITING };

enum { ALIKE_NAMED = 5 };

struct episode {
    uint32_t job;
    int cohort;           /* NONE if it did not wait within the window */
    struct period period; /* it ends with the window if the job still waits */
    enum ending ending;
    GArray *spells;
    int64_t seconds[CAUSES];
    int64_t waited; /* while it was eligible */

    /* After episode_sum_up(): */
    GArray *rows;                    /* struct timeline_row */
    GArray *reasons;                 /* struct reason_share, longest first */
    const struct reason_share *main; /* that the verdict names; NULL without spells */
    /* Room that kept coming and going before any pass gave it to the job; NULL if it did not. */
    const struct reason_share *missed;
    struct release release;

    /* After episode_explain(): */
    bool has_scene;
    struct scene scene; /* within the main reason: at its end if it still holds */
    bool has_second;
    struct verdict second; /* what would have stopped the job then anyway */
    GArray *remedies;      /* struct remedy, by time */
    bool advice_sought;
    bool advice_withheld; /* the self-audit of its partition is poor */
    int alike_count;      /* other waiting jobs that are impossible in the same way */
    uint32_t alike[ALIKE_NAMED];
};

/* `all_spells` must hold those of the cohort. */
void episode_init(struct episode *episode, const struct history *history, uint32_t number,
                  int cohort, const GArray *all_spells);
void episode_clear(struct episode *episode);

void episode_sum_up(struct episode *episode, const struct history *history);
/* After that, replays a few moments of the wait, and tests changes against them. */
void episode_explain(struct episode *episode, struct history *history,
                     struct replay_settings settings);

/* Whether the job still waits, and this is the last second on record. */
static inline bool episode_is_last_moment(const struct episode *episode, int64_t time)
{
    return episode->ending == ENDING_WAITING && time == episode->period.end - 1;
}

static inline const struct spell *episode_last_spell(const struct episode *episode)
{
    return &ARRAY_DATA(episode->spells, struct spell)[episode->spells->len - 1];
}

#endif
