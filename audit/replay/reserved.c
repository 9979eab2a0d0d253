#include "audit/replay/reserved.h"

#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

static const struct job_record *job_of(const struct replay *replay, const struct entry *entry)
{
    return cohort_job(replay->history, entry->waiter->cohort);
}

/* An outsider loses the nodes as soon as its time limit reaches into the reservation. */
static int64_t bites_from(const struct reservation *reservation, const struct entry *entry)
{
    return MAX(reservation->known_from, reservation->period.start - entry->shape->seconds + 1);
}

bool reserved_against(const struct replay *replay, const struct entry *entry, int number)
{
    const struct reservation *reservation = history_reservation(replay->history, number);
    return replay->now >= bites_from(reservation, entry) && replay->now < reservation->period.end &&
           reservation_shuts_out(replay->history, reservation, job_of(replay, entry));
}

int reserved_for(const struct replay *replay, const struct entry *entry)
{
    const struct job_record *job = job_of(replay, entry);
    for (guint r = 0; job->reservation_id && r < replay->history->reservations->len; r++) {
        const struct reservation *reservation = history_reservation(replay->history, (int)r);
        if (replay->now >= reservation->period.start && replay->now < reservation->period.end &&
            reservation_is_own(replay->history, reservation, job))
            return (int)r;
    }
    return NONE;
}

int64_t reserved_licenses(const struct replay *replay, const struct entry *entry, int gauge)
{
    const struct history *history = replay->history;
    uint32_t id = tres_id_named(history->records, "license",
                                history_word(history, history_gauge(history, gauge)->subject));
    int64_t count = 0;
    for (guint r = 0; id && r < history->reservations->len; r++)
        if (reserved_against(replay, entry, (int)r))
            count +=
                MIN(tres_count(records_text(history->records,
                                            history_reservation(history, (int)r)->record->tres),
                               id),
                    UINT32_MAX);
    return count;
}

static int64_t next_change(const struct replay *replay, const struct entry *entry)
{
    int64_t until = NEVER;
    ARRAY_FOREACH (const struct reservation, reservation, replay->history->reservations) {
        int64_t times[] = {bites_from(reservation, entry), reservation->period.start,
                           reservation->period.end};
        for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
            if (times[i] > replay->now)
                until = MIN(until, times[i]);
    }
    return until;
}

/* FLEX and ANY_NODES let a job use other nodes too, and MAGNETIC draws in jobs that did not ask. */
static bool confines(const struct reservation *reservation)
{
    return !(reservation->record->flags &
             (RESERVATION_FLEX | RESERVATION_ANY_NODES | RESERVATION_MAGNETIC));
}

int64_t reserved_bind(struct replay *replay, struct entry *entry)
{
    const struct history *history = replay->history;
    const uint64_t *all = entry->shape->domain->kinds;
    int kind_count = replay->site->kind_count;
    if (!history->reservations->len)
        return NEVER;
    size_t size = (size_t)bitset_words(kind_count) * sizeof *all;
    g_autofree uint64_t *kinds = g_memdup(all, (guint)size);
    g_autofree int32_t *withheld = NULL;
    int own = reserved_for(replay, entry);

    for (int r = 0; r < (int)history->reservations->len; r++) {
        const struct reservation *reservation = history_reservation(history, r);
        const uint64_t *reserved = replay->reservation_kinds[r];
        bool against = reserved_against(replay, entry, r);
        entry->estimated |= against && !reserved && history->records->gaps & GAP_RESERVATION_NODES;
        if (!reserved || !(against || (r == own && confines(reservation))))
            continue;
        BITSET_FOREACH (k, all, kind_count) {
            if (bitset_has(reserved, k) != against)
                continue;
            if (against && reservation->cpus_per_node) {
                withheld = withheld ? withheld : g_new0(int32_t, kind_count);
                withheld[k] += reservation->cpus_per_node;
            } else {
                bitset_put(kinds, k, false);
            }
        }
    }
    if (entry->shape->partition && (withheld || memcmp(kinds, all, size) != 0))
        supply_join(&replay->supply,
                    supply_pool(&replay->supply, kinds, withheld, entry->shape->view),
                    &entry->unreserved, entry->rank);
    return next_change(replay, entry);
}
