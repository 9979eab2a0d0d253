#include "audit/causes/squad.h"

#include "audit/replay/stand_in.h"

/* The key is all that a verdict can rest on, where a stand-in suits and nothing is traced. */
static struct squad *squad_for(struct sweep *sweep, const struct waiter *waiter, uint32_t *number)
{
    const struct entry *entry = waiter->entries;
    bool doubted = entry->estimated || waiter->phase.estimated;
    uintptr_t key[] = {(uintptr_t)entry->shape, (uintptr_t)entry->unreserved.pool,
                       doubted | entry->unreached << 1 |
                           (entry->unreserved.pool && cohort_saw_reservation(waiter->cohort)) << 2};
    *number = keyed_number(&sweep->squads, key, sizeof key, NULL);
    struct squad **slot = KEYED_VALUE(&sweep->squads, struct squad *, *number);
    if (!*slot) {
        *slot = g_new0(struct squad, 1);
        (*slot)->members = g_ptr_array_new();
    }
    return *slot;
}

static void raise_stand_in(struct sweep *sweep, struct squad *squad, const struct waiter *model,
                           uint32_t number)
{
    struct replay *replay = sweep->replay;
    struct waiter *stand_in = squad->stand_in =
        stand_in_create(replay, model, replay->history->cohorts->len + number);
    stand_in->members = squad->members;
    struct standing *standing = sweep_enrol(sweep, stand_in);
    standing->could_start_since = standing_of(model)->could_start_since;
    struct trial trial = judge_waiter(replay, stand_in, &standing->could_start_since);
    replay_set_alarm(replay, stand_in, trial.until);
    standing->verdict = trial.verdict;
    standing->entry = trial.entry;
    standing->since = replay->now;
    standing->leads = squad;
}

static void join(struct sweep *sweep, struct waiter *waiter)
{
    struct standing *standing = standing_of(waiter);
    uint32_t number = 0;
    struct squad *squad = squad_for(sweep, waiter, &number);
    if (!squad->stand_in)
        raise_stand_in(sweep, squad, waiter, number);
    else if (standing_of(squad->stand_in)->could_start_since != standing->could_start_since)
        return;
    standing->squad = squad;
    standing->position = squad->members->len;
    standing->changes_at_joining = standing_of(squad->stand_in)->changes;
    standing->tasks_in_squad = waiter->tasks;
    g_ptr_array_add(squad->members, waiter);
    squad->stand_in->tasks += waiter->tasks;
    stand_in_take_over(sweep->replay, squad->stand_in, waiter);
    sweep->observer.joins(sweep->observer.context, waiter);
    sweep->changed = true;
}

void squads_recruit(struct sweep *sweep)
{
    struct replay *replay = sweep->replay;
    for (guint i = 0; i < replay->waiters->len; i++) {
        struct waiter *waiter = g_ptr_array_index(replay->waiters, i);
        if (waiter->apart_until > replay->now)
            continue;
        if (stand_in_suits(replay, waiter) && !traces_may_apply(replay, waiter->entries))
            join(sweep, waiter);
        if (standing_of(waiter)->squad)
            waiter->apart_until = NEVER;
        else
            stand_in_keep_apart(replay, waiter);
    }
}

void squad_leave(struct sweep *sweep, struct waiter *waiter)
{
    struct standing *standing = standing_of(waiter);
    struct squad *squad = standing->squad;
    const struct standing *shared = standing_of(squad->stand_in);
    standing->could_start_since = shared->could_start_since;
    if (!squad_unchanged_for(standing)) {
        standing->verdict = shared->verdict;
        standing->since = shared->since;
    }
    standing_of(g_ptr_array_index(squad->members, squad->members->len - 1))->position =
        standing->position;
    g_ptr_array_remove_index_fast(squad->members, standing->position);
    squad->stand_in->tasks -= standing->tasks_in_squad;
    stand_in_hand_back(sweep->replay, waiter);
    sweep->observer.leaves(sweep->observer.context, waiter);
    standing->squad = NULL;
    sweep->changed = true;
    if (squad->members->len)
        return;
    stand_in_destroy(sweep->replay, g_steal_pointer(&squad->stand_in));
}

void squads_disband(struct sweep *sweep)
{
    for (uint32_t i = 0; i < keyed_count(&sweep->squads); i++) {
        struct squad *squad = *KEYED_VALUE(&sweep->squads, struct squad *, i);
        while (squad->members->len)
            squad_leave(sweep, g_ptr_array_index(squad->members, squad->members->len - 1));
        g_ptr_array_unref(squad->members);
        g_free(squad);
    }
    keyed_clear(&sweep->squads);
    keyed_init(&sweep->squads, sizeof(struct squad *));
}
