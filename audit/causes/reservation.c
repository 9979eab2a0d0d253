#include "audit/causes/trial.h"
#include "audit/infer/sightings.h"
#include "audit/model/reasons.h"
#include "audit/replay/reserved.h"

static bool holds_a_suitable_node(struct trial *trial, int reservation)
{
    const struct replay *replay = trial->replay;
    struct lane *lane = &trial->entry->anywhere;
    pool_watch(lane, true);
    ARRAY_FOREACH (const struct bucket, bucket,
                   supply_vacancies(&replay->supply, lane->pool->view)->buckets.list)
        if (bucket->nodes && vacancy_counts(&bucket->vacancy) &&
            bitset_has(replay->reservation_kinds[reservation], bucket->vacancy.room.kind) &&
            lane_offer(lane, &bucket->vacancy.room).cpus)
            return true;
    return false;
}

static bool is_in_the_way(const struct trial *trial, int reservation)
{
    const struct replay *replay = trial->replay;
    return replay->reservation_kinds[reservation] &&
           reserved_against(replay, trial->entry, reservation) &&
           bitset_meet(replay->reservation_kinds[reservation], trial->entry->shape->domain->kinds,
                       replay->site->kind_count);
}

/* The earliest that takes a node on which it fits; else its own, outside which those nodes lie. */
static int find_blocker(struct trial *trial)
{
    int count = (int)trial->replay->history->reservations->len;
    int own = reserved_for(trial->replay, trial->entry);
    int last = count - 1;
    while (last >= 0 && !is_in_the_way(trial, last))
        last--;
    for (int r = 0; r <= last; r++)
        if (is_in_the_way(trial, r) &&
            ((r == last && own == NONE) || holds_a_suitable_node(trial, r)))
            return r;
    return own;
}

bool cohort_saw_reservation(const struct cohort *cohort)
{
    return cohort->reason == REASON_NODE_NOT_AVAILABLE || cohort->reason == REASON_RESERVATION;
}

bool cause_reservation(struct trial *trial)
{
    const struct replay *replay = trial->replay;
    struct lane *lane = &trial->entry->unreserved;
    trial_doubt(trial, !replay->history->records->coverage[TABLE_RESERVATIONS].available);
    if (!lane->pool || fit_test(&replay->supply, lane, BASIS_FREE, LAYOUT_ANY))
        return false;
    int number = find_blocker(trial);
    if (number == NONE)
        return false;
    const struct reservation *reservation = history_reservation(replay->history, number);
    /* When a reservation was made is not stored. Before it begins, only the job's own stored reason
     * shows that it was there. */

    bool witnessed = reservation->record->created || replay->now >= reservation->period.start ||
                     cohort_saw_reservation(trial->entry->waiter->cohort);
    trial_doubt(trial, !witnessed || reservation->cpus_per_node ||
                           fit_test(&replay->supply, lane, BASIS_HOPED, LAYOUT_ANY));
    int64_t removed = reservation->record->removed;
    if (removed)
        trial_doubt(
            trial,
            trial_within(trial, (struct period){sightings_look_before(replay->history, removed) + 1,
                                                removed}));
    trial_blame(trial, BLOCKER_RESERVATION, reservation->record->name);
    trial->verdict.facts.in_use = reservation->period.start;
    trial->verdict.facts.by_setting = number == reserved_for(replay, trial->entry);
    return trial_rule(trial, CAUSE_RESERVATION,
                      reservation->record->flags & RESERVATION_MAINT ? DETAIL_MAINTENANCE
                                                                     : DETAIL_ADVANCE);
}
