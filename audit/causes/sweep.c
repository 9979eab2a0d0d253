#include "audit/causes/sweep.h"

#include "audit/causes/squad.h"
#include "audit/infer/pace.h"
#include "audit/infer/passes.h"

#include <string.h>

enum { FETCH_AHEAD = 4, PASSES_BETWEEN_RECRUITING = 4 };

static void mark_components(struct replay *replay, const struct waiter *waiter)
{
    int32_t next = waiter->is_component ? waiter->cohort->next_component : NONE;
    struct waiter *other = NULL;
    for (; next != NONE && (uint32_t)next != waiter->number;
         next = history_cohort(replay->history, (uint32_t)next)->next_component)
        if ((other = replay_waiter(replay, (uint32_t)next)))
            replay_mark(replay, other);
}

static bool is_watched(const struct sweep *sweep, const struct waiter *waiter)
{
    return !sweep->observer.watched || sweep->observer.watched[waiter->number];
}

static inline void pronounce(struct sweep *sweep, struct waiter *waiter, const struct trial *trial,
                             bool first)
{
    struct standing *standing = standing_of(waiter);
    bool same = ruling_equal(&trial->verdict.ruling, &standing->verdict.ruling);
    if (!first && same && trial->entry == standing->entry)
        return;
    struct verdict before = standing->verdict;
    standing->verdict = trial->verdict;
    standing->entry = trial->entry;
    standing->since = sweep->replay->now;
    sweep->changed = true;
    if (sweep->observer.changes)
        sweep->observer.changes(sweep->observer.context, waiter, first ? NULL : &before);
    standing->changes += !same;
}

struct standing *sweep_enrol(const struct sweep *sweep, struct waiter *waiter)
{
    struct standing *standing = waiter->notes = (struct standing *)(void *)waiter - 1;
    standing->could_start_since = NEVER;
    if (sweep->observer.data_size)
        standing->data = (char *)waiter - sweep->replay->margin;
    return standing;
}

static void judge_again(struct sweep *sweep, struct waiter *waiter)
{
    bool first = !waiter->notes;
    struct standing *standing = first ? sweep_enrol(sweep, waiter) : standing_of(waiter);
    int64_t could_start_since = standing->could_start_since;
    struct trial trial = judge_waiter(sweep->replay, waiter, &standing->could_start_since);
    replay_set_alarm(sweep->replay, waiter, trial.until);
    precedents_add(&standing->precedents, &trial, could_start_since);
    pronounce(sweep, waiter, &trial, first);
}

const struct verdict *sweep_verdict(const struct waiter *waiter)
{
    const struct standing *standing = standing_of(waiter);
    return &(standing->squad ? standing_of(standing->squad->stand_in) : standing)->verdict;
}

/* The replay marks a member only when it can no longer go with the others. */
static void leave_squads(struct sweep *sweep)
{
    struct replay *replay = sweep->replay;
    ARRAY_FOREACH (const struct departure, departure, replay->departures) {
        if (!standing_of(departure->waiter)->squad)
            continue;
        squad_leave(sweep, departure->waiter);
        if (departure->waiter->tasks)
            replay_mark(replay, departure->waiter);
    }
    for (guint i = 0; i < replay->marked->len; i++) {
        struct waiter *waiter = g_ptr_array_index(replay->marked, i);
        if (!waiter->notes || !standing_of(waiter)->squad)
            continue;
        /* A squad that this empties takes its stand-in off the list. */
        guint before = replay->marked->len;
        squad_leave(sweep, waiter);
        i -= MIN(i, before - replay->marked->len);
    }
}

/* A long queue does not fit the cache, and judging is otherwise mostly waiting for memory. Most
 * lanes are the first of their waiter. */
static void fetch_waiter(const struct replay *replay, guint index)
{
    if (index >= replay->supply.stirred->len)
        return;
    const char *lane = g_ptr_array_index(replay->supply.stirred, index);
    const char *waiter = lane - offsetof(struct waiter, entries) - offsetof(struct entry, anywhere);
    memory_fetch(waiter - replay->margin, 4 * CACHE_LINE);
    memory_fetch(waiter - sizeof(struct standing), sizeof(struct standing) + CACHE_LINE);
    memory_fetch(lane - CACHE_LINE / 2, 3 * CACHE_LINE);
}

static void follow_stirred(struct sweep *sweep)
{
    struct replay *replay = sweep->replay;
    const GPtrArray *stirred = replay->supply.stirred;
    for (guint i = 0; i < FETCH_AHEAD; i++)
        fetch_waiter(replay, i);
    for (guint i = 0; i < stirred->len; i++) {
        fetch_waiter(replay, i + FETCH_AHEAD);
        struct entry *entry = ((struct lane *)g_ptr_array_index(stirred, i))->entry;
        struct standing *standing = standing_of(entry->waiter);
        struct trial trial;
        if (standing && precedents_follow(&standing->precedents, replay, entry,
                                          &standing->could_start_since, &trial))
            pronounce(sweep, entry->waiter, &trial, false);
        else
            replay_mark(replay, entry->waiter);
    }
}

static void follow_step(struct sweep *sweep)
{
    struct replay *replay = sweep->replay;
    sweep->changed = replay->departures->len > 0;
    if (replay->stand_ins->len)
        leave_squads(sweep);
    ARRAY_FOREACH (const struct departure, departure, replay->departures) {
        if (sweep->observer.departs && is_watched(sweep, departure->waiter))
            sweep->observer.departs(sweep->observer.context, departure);
        if (!departure->waiter->tasks)
            mark_components(replay, departure->waiter);
    }
    for (guint i = 0; i < replay->marked->len; i++) {
        struct standing *standing = standing_of(g_ptr_array_index(replay->marked, i));
        if (standing)
            standing->precedents = (struct precedents){0};
    }
    follow_stirred(sweep);
    for (guint i = 0; i < replay->marked->len; i++)
        mark_components(replay, g_ptr_array_index(replay->marked, i));
    for (guint i = 0; i < replay->marked->len; i++)
        if (is_watched(sweep, g_ptr_array_index(replay->marked, i)))
            judge_again(sweep, g_ptr_array_index(replay->marked, i));
    if (sweep->observer.joins && replay->supply.plan.made_at == replay->now &&
        sweep->passes++ % PASSES_BETWEEN_RECRUITING == 0)
        squads_recruit(sweep);
}

bool sweep_step(struct sweep *sweep, int64_t end)
{
    int64_t next = replay_next_time(sweep->replay);
    if (next >= MIN(end, sweep->end))
        return false;
    replay_step(sweep->replay, next);
    follow_step(sweep);
    return true;
}

void sweep_to(struct sweep *sweep, int64_t time)
{
    while (sweep_step(sweep, time))
        continue;
    if (sweep->replay->now < time) {
        replay_step(sweep->replay, time);
        follow_step(sweep);
    }
}

void sweep_init(struct sweep *sweep, const struct history *history, int64_t time,
                struct replay_settings settings, struct observer observer)
{
    const struct site *site = history_site_at(history, time);
    /* A verdict looks back no further than two cycles' allowance, and the pass before that. */
    int64_t from = MAX(0, time - 2 * pace_longest_allowance(history, site->cluster) - 1);
    from = passes_around(history, from).start;
    from = MAX(from, MAX(history->window.start, site->since));
    size_t margin = (sizeof(struct standing) + observer.data_size + 15) / 16 * 16;
    *sweep = (struct sweep){replay_create(history, MIN(from, time), settings, margin),
                            {.watched = observer.watched, .data_size = observer.data_size},
                            history_site_end(history, site),
                            true,
                            0,
                            {0}};
    keyed_init(&sweep->squads, sizeof(struct squad *));
    follow_step(sweep);
    sweep_to(sweep, time);

    struct replay *replay = sweep->replay;
    sweep->observer = observer;
    for (guint i = 0; i < replay->waiters->len; i++) {
        struct waiter *waiter = g_ptr_array_index(replay->waiters, i);
        struct standing *standing = standing_of(waiter);
        if (!standing)
            continue;
        standing->verdict = judge_waiter(replay, waiter, &standing->could_start_since).verdict;
        standing->since = time;
        if (observer.changes)
            observer.changes(observer.context, waiter, NULL);
    }
}

void sweep_clear(struct sweep *sweep)
{
    squads_disband(sweep);
    keyed_clear(&sweep->squads);
    replay_destroy(sweep->replay);
}
