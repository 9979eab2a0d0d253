#include "audit/replay/reserved.h"

struct guest reserved_guest(const struct replay *replay, const struct entry *entry)
{
    return (struct guest){cohort_job(replay->history, entry->waiter->cohort), entry->shape,
                          replay->reservation_kinds, replay->now};
}

bool reserved_against(const struct replay *replay, const struct entry *entry, int number)
{
    struct guest guest = reserved_guest(replay, entry);
    return guest_is_shut_out(&guest, number);
}

int reserved_for(const struct replay *replay, const struct entry *entry)
{
    if (!entry->waiter->cohort->asks_reservation)
        return NONE;
    struct guest guest = reserved_guest(replay, entry);
    return guest_own_reservation(&guest);
}

int64_t reserved_licenses(const struct replay *replay, const struct entry *entry, int gauge)
{
    struct guest guest = reserved_guest(replay, entry);
    return guest_lost_licenses(&guest, gauge);
}

int64_t reserved_bind(struct replay *replay, struct entry *entry)
{
    const struct history *history = replay->history;
    const uint64_t *all = entry->shape->domain->kinds;
    if (!history->reservations->len)
        return NEVER;
    struct guest guest = reserved_guest(replay, entry);
    size_t size = (size_t)bitset_words(replay->site->kind_count) * sizeof *all;
    g_autofree uint64_t *kinds = g_memdup(all, (guint)size);
    g_autofree int32_t *withheld = guest_narrow(&guest, kinds);

    for (int r = 0; r < (int)history->reservations->len; r++)
        entry->estimated |= history->records->gaps & GAP_RESERVATION_NODES &&
                            !replay->reservation_kinds[r] && guest_is_shut_out(&guest, r);
    if (entry->shape->partition && (withheld || memcmp(kinds, all, size) != 0))
        supply_join(&replay->supply,
                    supply_pool(&replay->supply, kinds, withheld, entry->shape->view),
                    &entry->unreserved, entry->rank);
    return guest_next_change(&guest);
}
