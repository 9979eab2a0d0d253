#include "audit/causes/sweep.h"

#include "audit/causes/squad.h"
#include "audit/infer/passes.h"

#include <string.h>

enum { CACHE_LINE = 64 };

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

static void judge_again(struct sweep *sweep, struct waiter *waiter)
{
    struct replay *replay = sweep->replay;
    bool first = !waiter->notes;
    if (first) {
        waiter->notes = g_new0(struct standing, 1);
        standing_of(waiter)->could_start_since = NEVER;
    }
    struct standing *standing = standing_of(waiter);
    waiter->alarm = waiter->rebind_at;
    struct trial trial = judge_waiter(replay, waiter, &standing->could_start_since);
    replay_set_alarm(replay, waiter, trial.until);
    if (!first && trial.entry == standing->entry &&
        memcmp(&trial.verdict.ruling, &standing->verdict.ruling, sizeof(struct ruling)) == 0)
        return;
    struct standing before = *standing;
    standing->verdict = trial.verdict;
    standing->entry = trial.entry;
    standing->since = replay->now;
    sweep->changed = true;
    if (sweep->observer.changes)
        sweep->observer.changes(sweep->observer.context, waiter, first ? NULL : &before);
    if (standing->leads &&
        memcmp(&before.verdict.ruling, &standing->verdict.ruling, sizeof(struct ruling)) != 0)
        standing->leads->changes++;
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

static void fetch(const void *memory, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)memory + offset);
}

/* A long queue does not fit the cache, and judging is otherwise mostly waiting for memory. */
static void fetch_ahead(const GPtrArray *marked, guint index)
{
    struct waiter *const *next = (struct waiter *const *)marked->pdata + index;
    if (index + 6 < marked->len)
        fetch(next[6], sizeof(struct waiter) + sizeof(struct entry));
    if (index + 4 < marked->len && next[4]->notes) {
        fetch(next[4]->notes, sizeof(struct standing));
        fetch(next[4]->entries->shape, 2 * CACHE_LINE);
        fetch(&next[4]->cohort->prelude, 1);
    }
    if (index + 2 < marked->len && next[2]->notes && standing_of(next[2])->data)
        fetch(standing_of(next[2])->data, 4 * CACHE_LINE);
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
    for (guint i = 0; i < replay->marked->len; i++)
        mark_components(replay, g_ptr_array_index(replay->marked, i));
    for (guint i = 0; i < replay->marked->len; i++) {
        fetch_ahead(replay->marked, i);
        if (is_watched(sweep, g_ptr_array_index(replay->marked, i)))
            judge_again(sweep, g_ptr_array_index(replay->marked, i));
    }
    if (sweep->observer.joins && replay->supply.plan.made_at == replay->now)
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
