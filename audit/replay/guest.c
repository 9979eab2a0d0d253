#include "audit/replay/guest.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

uint64_t **guest_reservation_kinds(const struct history *history, const struct site *site)
{
    uint64_t **kinds = g_new0(uint64_t *, history->reservations->len);
    for (guint r = 0; r < history->reservations->len; r++) {
        const struct node_list *nodes = history_reservation(history, (int)r)->nodes;
        if (nodes) {
            kinds[r] = bitset_new(site->kind_count);
            node_list_mark_kinds(history, site, nodes, kinds[r]);
        }
    }
    return kinds;
}

/* An outsider loses the nodes as soon as its time limit reaches into the reservation. */
static int64_t bites_from(const struct reservation *reservation, const struct guest *guest)
{
    return MAX(reservation->known_from, reservation->period.start - guest->shape->seconds + 1);
}

bool guest_is_shut_out(const struct guest *guest, int number)
{
    const struct history *history = guest->shape->history;
    const struct reservation *reservation = history_reservation(history, number);
    return guest->now >= bites_from(reservation, guest) && guest->now < reservation->period.end &&
           reservation_shuts_out(history, reservation, guest->job);
}

int guest_own_reservation(const struct guest *guest)
{
    const struct history *history = guest->shape->history;
    for (guint r = 0; guest->job->reservation_id && r < history->reservations->len; r++) {
        const struct reservation *reservation = history_reservation(history, (int)r);
        if (guest->now >= reservation->period.start && guest->now < reservation->period.end &&
            reservation_is_own(history, reservation, guest->job))
            return (int)r;
    }
    return NONE;
}

int64_t guest_lost_licenses(const struct guest *guest, int gauge)
{
    const struct history *history = guest->shape->history;
    uint32_t id = tres_id_named(history->records, "license",
                                history_word(history, history_gauge(history, gauge)->subject));
    int64_t count = 0;
    for (guint r = 0; id && r < history->reservations->len; r++)
        if (guest_is_shut_out(guest, (int)r))
            count +=
                MIN(tres_count(records_text(history->records,
                                            history_reservation(history, (int)r)->record->tres),
                               id),
                    UINT32_MAX);
    return count;
}

/* FLEX and ANY_NODES let a job use other nodes too, and MAGNETIC draws in jobs that did not ask. */
static bool confines(const struct reservation *reservation)
{
    return !(reservation->record->flags &
             (RESERVATION_FLEX | RESERVATION_ANY_NODES | RESERVATION_MAGNETIC));
}

int32_t *guest_narrow(const struct guest *guest, uint64_t *kinds)
{
    const struct history *history = guest->shape->history;
    int kind_count = guest->shape->site->kind_count;
    int32_t *withheld = NULL;
    int own = guest_own_reservation(guest);
    for (int r = 0; r < (int)history->reservations->len; r++) {
        const struct reservation *reservation = history_reservation(history, r);
        const uint64_t *reserved = guest->reservation_kinds[r];
        bool against = guest_is_shut_out(guest, r);
        if (!reserved || !(against || (r == own && confines(reservation))))
            continue;
        BITSET_FOREACH (k, guest->shape->domain->kinds, kind_count) {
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
    return withheld;
}

void guest_barriers(const struct guest *guest, int64_t latest, GArray *barriers)
{
    const struct history *history = guest->shape->history;
    barriers->len = 0;
    for (guint r = 0; r < history->reservations->len; r++) {
        const struct reservation *reservation = history_reservation(history, (int)r);
        struct barrier barrier = {reservation->period, guest->reservation_kinds[r]};
        if (barrier.kinds && !reservation->cpus_per_node && barrier.period.end > guest->now &&
            barrier.period.start < latest + guest->shape->seconds &&
            reservation->known_from <= guest->now &&
            reservation_shuts_out(history, reservation, guest->job))
            g_array_append_val(barriers, barrier);
    }
}

int64_t guest_next_change(const struct guest *guest)
{
    int64_t until = NEVER;
    ARRAY_FOREACH (const struct reservation, reservation, guest->shape->history->reservations) {
        int64_t times[] = {bites_from(reservation, guest), reservation->period.start,
                           reservation->period.end};
        for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
            if (times[i] > guest->now)
                until = MIN(until, times[i]);
    }
    return until;
}
