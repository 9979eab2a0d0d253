#include "audit/causes/sweep.h"

#include "audit/causes/squad.h"
#include "audit/infer/passes.h"

#include <string.h>

enum { STRIDE = 3, PASSES_BETWEEN_RECRUITING = 4 };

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
    if (standing->leads && !same)
        standing->leads->changes++;
}

static void judge_again(struct sweep *sweep, struct waiter *waiter)
{
    bool first = !waiter->notes;
    if (first) {
        waiter->notes = g_new0(struct standing, 1);
        standing_of(waiter)->could_start_since = NEVER;
    }
    struct standing *standing = standing_of(waiter);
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

/* A long queue does not fit the cache, and judging is otherwise mostly waiting for memory. Each
 * step needs what the one before has fetched. */
static inline void fetch_ahead(const GPtrArray *stirred, int index)
{
    struct lane *const *lanes = (struct lane *const *)stirred->pdata;
    int count = (int)stirred->len;
    if (index + 3 * STRIDE < count)
        memory_fetch((const char *)lanes[index + 3 * STRIDE] - offsetof(struct entry, anywhere) -
                         2 * sizeof(void *),
                     3 * CACHE_LINE);
    if (index + 2 * STRIDE >= 0 && index + 2 * STRIDE < count)
        memory_fetch(lanes[index + 2 * STRIDE]->entry->waiter->notes, sizeof(struct standing));
    if (index + STRIDE >= 0 && index + STRIDE < count) {
        const struct standing *standing = standing_of(lanes[index + STRIDE]->entry->waiter);
        if (standing)
            memory_fetch(standing->data, 4 * CACHE_LINE);
    }
}

static void follow_stirred(struct sweep *sweep)
{
    struct replay *replay = sweep->replay;
    const GPtrArray *stirred = replay->supply.stirred;
    for (int i = -3 * STRIDE; i < 0; i++)
        fetch_ahead(stirred, i);
    for (guint i = 0; i < stirred->len; i++) {
        fetch_ahead(stirred, (int)i);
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
        if (!departure->waiter->tasks) {
            mark_components(replay, departure->waiter);
            g_clear_pointer(&departure->waiter->notes, g_free);
        }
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
    int64_t from = MAX(0, time - 2 * (cycle_allowance(site->cluster) + history->longest_pass) - 1);
    from = passes_around(history, from).start;
    from = MAX(from, MAX(history->window.start, site->since));
    *sweep = (struct sweep){replay_create(history, MIN(from, time), settings),
                            {.watched = observer.watched},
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
    for (guint i = 0; i < sweep->replay->waiters->len; i++)
        g_free(((struct waiter *)g_ptr_array_index(sweep->replay->waiters, i))->notes);
    replay_destroy(sweep->replay);
}
