#include "audit/tally/capacity.h"

#include "audit/infer/reservations.h"

#define WHOLE_NODE INT32_MAX

struct kind_entry {
    int64_t amounts[CENSUS_CLASSES][RESOURCES];
    enum capacity_class classes[CENSUS_EXCESS];
};

void capacity_init(struct capacity *capacity, struct replay *replay)
{
    *capacity = (struct capacity){
        .replay = replay,
        .now = g_malloc0_n(replay->history->groups->len, sizeof *capacity->now),
        .unclaimed = g_malloc0_n(replay->history->groups->len, sizeof *capacity->unclaimed),
        .entered = g_new0(struct kind_entry, replay->site->kind_count),
        .wanted = g_new0(int, replay->site->kind_count),
        .withheld = g_new0(int32_t, replay->site->kind_count),
    };
    claims_init(&capacity->claims, replay);
}

void capacity_clear(struct capacity *capacity)
{
    claims_clear(&capacity->claims);
    g_free(capacity->now);
    g_free(capacity->unclaimed);
    g_free(capacity->entered);
    g_free(capacity->wanted);
    g_free(capacity->withheld);
}

static void count_wants(struct capacity *capacity, const struct entry *wants, int sign)
{
    const struct waiter *waiter = wants->waiter;
    capacity->wanting += sign;
    for (const struct entry *entry = waiter->entries; entry < waiter->entries + waiter->entry_count;
         entry++) {
        struct pool *pool = entry->home;
        if (!pool || entry->bid.as_submitted != wants->bid.as_submitted)
            continue;
        pool->wanting += sign;
        if (pool->wanting != (sign > 0))
            continue;
        BITSET_FOREACH (k, pool->kinds, capacity->replay->site->kind_count) {
            capacity->wanted[k] += sign;
            if (capacity->wanted[k] == (sign > 0))
                bitset_put(capacity->replay->supply.changed_kinds, k, true);
        }
    }
}

static void set_wants(struct capacity *capacity, struct capacity_seat *seat,
                      const struct entry *wants)
{
    if (seat->wants == wants)
        return;
    if (seat->wants)
        count_wants(capacity, seat->wants, -1);
    if (wants)
        count_wants(capacity, wants, 1);
    seat->wants = wants;
}

void capacity_enrol(struct capacity *capacity, struct capacity_seat *seat)
{
    seat->wants = NULL;
    claims_enrol(&capacity->claims, &seat->claimant);
}

void capacity_follow(struct capacity *capacity, struct capacity_seat *seat,
                     const struct waiter *waiter)
{
    const struct standing *standing = standing_of(waiter);
    set_wants(capacity, seat,
              standing->verdict.ruling.cause == CAUSE_RESOURCES ? standing->entry : NULL);
    claims_follow(&capacity->claims, &seat->claimant, waiter);
}

void capacity_dismiss(struct capacity *capacity, struct capacity_seat *seat)
{
    set_wants(capacity, seat, NULL);
    claims_dismiss(&capacity->claims, &seat->claimant);
}

static void find_reserved(struct capacity *capacity, int64_t time)
{
    const struct replay *replay = capacity->replay;
    int kind_count = replay->site->kind_count;
    capacity->until = NEVER;
    capacity->reserves_cores = false;
    for (int k = 0; k < kind_count; k++) {
        capacity->withheld[k] = 0;
        bitset_put(replay->supply.changed_kinds, k, true);
    }
    for (guint r = 0; r < replay->history->reservations->len; r++) {
        const struct reservation *reservation = history_reservation(replay->history, (int)r);
        if (!replay->reservation_kinds[r] || reservation->period.end <= time)
            continue;
        bool open = reservation->period.start <= time;
        capacity->until =
            MIN(capacity->until, open ? reservation->period.end : reservation->period.start);
        capacity->reserves_cores |= open && reservation->cpus_per_node;
        BITSET_FOREACH (k, replay->reservation_kinds[r], open ? kind_count : 0)
            capacity->withheld[k] = (int32_t)MIN(
                (int64_t)capacity->withheld[k] +
                    (reservation->cpus_per_node ? reservation->cpus_per_node : WHOLE_NODE),
                WHOLE_NODE);
    }
}

/* The class of what is idle on a kind of node and claimed by no one. */
static enum capacity_class unclaimed(const struct capacity *capacity, int kind, bool stranded)
{
    if (capacity->withheld[kind] == WHOLE_NODE)
        return CLASS_RESERVED;
    if (capacity->wanted[kind])
        return stranded ? CLASS_STRANDED : CLASS_CAUSE + CAUSE_RESOURCES;
    return CLASS_NO_DEMAND;
}

static void count_reserved_cores(struct capacity *capacity)
{
    const struct replay *replay = capacity->replay;
    ARRAY_FOREACH (const struct bucket, bucket,
                   supply_vacancies(&replay->supply, PLAIN_VIEW)->buckets.list) {
        const struct room *room = &bucket->vacancy.room;
        if (!bucket->vacancy.idle || capacity->withheld[room->kind] == WHOLE_NODE)
            continue;
        int64_t *classes = capacity->now[replay->site->kinds[room->kind].group][RESOURCE_CPU];
        int64_t cpus =
            (int64_t)bucket->nodes * MIN(room->free[RESOURCE_CPU], capacity->withheld[room->kind]);
        classes[unclaimed(capacity, room->kind, room_is_stranded(replay->site, room))] -= cpus;
        classes[CLASS_RESERVED] += cpus;
    }
}

static void count_entry(struct capacity *capacity, int kind, int sign)
{
    const struct kind_entry *entry = &capacity->entered[kind];
    for (int r = 0; r < RESOURCES; r++) {
        int64_t *classes = capacity->unclaimed[capacity->replay->site->kinds[kind].group][r];
        for (int census = 0; census < CENSUS_EXCESS; census++)
            classes[entry->classes[census]] += sign * entry->amounts[census][r];
        capacity->excess[r] += sign * entry->amounts[CENSUS_EXCESS][r];
    }
}

static void enter_kind(struct capacity *capacity, int kind)
{
    struct kind_entry *entry = &capacity->entered[kind];
    count_entry(capacity, kind, -1);
    *entry = (struct kind_entry){.classes = {CLASS_ALLOCATED, CLASS_DOWN, CLASS_POWERED_DOWN,
                                             unclaimed(capacity, kind, true),
                                             unclaimed(capacity, kind, false)}};
    memcpy(entry->amounts, capacity->replay->supply.census[kind], sizeof entry->amounts);
    for (int r = 0; r < RESOURCES; r++) {
        entry->amounts[CENSUS_IDLE][r] -= capacity->claims.by_source[kind][false][r];
        entry->amounts[CENSUS_STRANDED][r] -= capacity->claims.by_source[kind][true][r];
    }
    count_entry(capacity, kind, 1);
}

/* What an estimate puts on a node beyond its size was really allocated on others that look idle. */
static void place_excess(struct capacity *capacity, enum resource resource)
{
    const struct replay *replay = capacity->replay;
    int64_t excess = capacity->excess[resource];
    for (int from = CLASSES - 1; from >= CLASS_RESERVED && excess; from--) {
        for (guint group = 0; group < replay->history->groups->len; group++) {
            int64_t *classes = capacity->now[group][resource];
            int64_t amount = from >= CLASS_CAUSE && from < CLASS_STRANDED &&
                                     from != CLASS_CAUSE + CAUSE_RESOURCES
                                 ? 0
                                 : MIN(excess, classes[from]);
            classes[from] -= amount;
            classes[CLASS_ALLOCATED] += amount;
            excess -= amount;
        }
    }
}

void capacity_settle(struct capacity *capacity, int64_t time)
{
    const struct replay *replay = capacity->replay;
    bool reservations_change = time >= capacity->until;
    if (reservations_change)
        find_reserved(capacity, time);
    if (!replay->site->described)
        return;
    claims_settle(&capacity->claims, capacity->withheld, reservations_change, time);
    BITSET_FOREACH (k, replay->supply.changed_kinds, replay->site->kind_count) {
        enter_kind(capacity, k);
        bitset_put(replay->supply.changed_kinds, k, false);
    }
    memcpy(capacity->now, capacity->unclaimed,
           replay->history->groups->len * sizeof *capacity->now);
    if (capacity->reserves_cores)
        count_reserved_cores(capacity);
    for (guint group = 0; group < replay->history->groups->len; group++) {
        for (int r = 0; r < RESOURCES; r++) {
            int64_t *classes = capacity->now[group][r];
            for (int cause = 0; cause < CAUSES; cause++)
                classes[CLASS_CAUSE + cause] += capacity->claims.by_cause[group][r][cause];
            if (capacity->wanting) {
                classes[CLASS_NO_ACCESS] = classes[CLASS_NO_DEMAND];
                classes[CLASS_NO_DEMAND] = 0;
            }
        }
    }
    for (int r = 0; r < RESOURCES; r++)
        place_excess(capacity, r);
}
