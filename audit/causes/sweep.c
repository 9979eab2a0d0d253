#include "audit/causes/sweep.h"

#include "audit/infer/passes.h"

#include <string.h>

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
}

static void follow_step(struct sweep *sweep)
{
    struct replay *replay = sweep->replay;
    sweep->changed = replay->departures->len > 0;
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
    for (guint i = 0; i < replay->marked->len; i++)
        if (is_watched(sweep, g_ptr_array_index(replay->marked, i)))
            judge_again(sweep, g_ptr_array_index(replay->marked, i));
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
                            true};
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
    for (guint i = 0; i < sweep->replay->waiters->len; i++)
        g_free(((struct waiter *)g_ptr_array_index(sweep->replay->waiters, i))->notes);
    replay_destroy(sweep->replay);
}
