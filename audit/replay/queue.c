#include "audit/replay/queue.h"

#include "audit/infer/priority.h"
#include "audit/replay/holds.h"

/* Ranks leave gaps, so that a newcomer mostly finds one without moving the others. */
enum { RANK_STEP = 4096 };

static int compare(const struct entry *a, const struct entry *b)
{
    const struct cohort *x = a->waiter->cohort;
    const struct cohort *y = b->waiter->cohort;
    int order = queue_place_compare((struct queue_place){a->precedence, a->priority, x},
                                    (struct queue_place){b->precedence, b->priority, y});
    if (order)
        return order;
    if (x != y)
        return COMPARE(x, y);
    /* A probe goes ahead of the job that it stands for, so that it never waits for itself. */
    return a->waiter != b->waiter ? COMPARE(b->waiter->is_probe, a->waiter->is_probe)
                                  : COMPARE(a, b);
}

static int by_order(const void *a, const void *b)
{
    return compare(*(struct entry *const *)a, *(struct entry *const *)b);
}

static void set_priority(const struct replay *replay, struct entry *entry)
{
    entry->priority = entry->sighted
                          ? priority_at(replay->history, replay->site, entry->waiter->cohort,
                                        &entry->bid, replay->priorities_at, replay->share_memos)
                          : priority_estimate(replay->history, replay->site, &entry->terms,
                                              replay->priorities_at, replay->share_memos);
}

static void renumber(struct replay *replay)
{
    int32_t step = (int32_t)CLAMP(INT32_MAX / 2 / (replay->queue->len + 1), 1, RANK_STEP);
    for (guint i = 0; i < replay->queue->len; i++) {
        queue_fetch_ahead(replay, i);
        struct entry *entry = queue_entry(replay, i);
        entry->rank = (int32_t)(i + 1) * step;
        if (entry->anywhere.pool)
            *lane_cell(entry_open_lane(entry), COLUMN_RANK) = entry->rank;
    }
}

static guint position_of(const struct replay *replay, const struct entry *entry)
{
    guint low = 0;
    BISECT(low, replay->queue->len, compare(queue_entry(replay, at), entry) < 0);
    return low;
}

void queue_insert(struct replay *replay, struct entry *entry)
{
    entry->precedence = views_precedence(&replay->supply.occupancy.views, &entry->bid,
                                         cohort_job(replay->history, entry->waiter->cohort));
    entry->terms =
        priority_terms(replay->history, replay->site, entry->waiter->cohort, &entry->bid);
    set_priority(replay, entry);
    guint at = position_of(replay, entry);
    int64_t before = at ? queue_entry(replay, at - 1)->rank : 0;
    int64_t after = at < replay->queue->len ? queue_entry(replay, at)->rank
                                            : MIN(STAND_IN_RANK, before + 16 * RANK_STEP);
    g_ptr_array_insert(replay->queue, (gint)at, entry);
    replay->queued_in[entry->bid.partition]++;
    if (entry->is_real) {
        replay->queued_tasks += entry->waiter->tasks;
        g_ptr_array_add(replay->newcomers, entry);
    }
    if (after - before > 1) {
        /* Newcomers tend to follow one another, so most of the gap is left behind this one. */
        entry->rank = (int32_t)(before + MAX(1, (after - before) / 16));
        return;
    }
    renumber(replay);
    if (replay->supply.plan.bookings->len)
        holds_recount(&replay->supply);
}

void queue_remove(struct replay *replay, struct entry *entry)
{
    g_ptr_array_remove_index(replay->queue, position_of(replay, entry));
    replay->queued_in[entry->bid.partition]--;
    entry->rank = 0;
}

/* For a queue that is in order but for some ties. */
static bool sort_by_insertion(struct replay *replay)
{
    struct entry **entries = (struct entry **)replay->queue->pdata;
    int64_t moves_left = (int64_t)replay->queue->len * g_bit_storage(replay->queue->len);
    for (guint i = 1; i < replay->queue->len && moves_left > 0; i++) {
        queue_fetch_ahead(replay, i);
        struct entry *entry = entries[i];
        guint at = i;
        for (; at && entries[at - 1]->priority == entry->priority &&
               compare(entries[at - 1], entry) > 0;
             at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
        moves_left -= i - at;
    }
    return moves_left > 0;
}

/* Sorts by precedence and priority. Equals stay in the order that they had. */
static void sort_by_priority(struct replay *replay)
{
    guint count = replay->queue->len;
    g_autofree struct entry **before = g_new0(struct entry *, count);
    g_autoptr(GArray) order =
        g_array_set_size(g_array_sized_new(FALSE, FALSE, sizeof(struct timed), count), count);
    struct timed *places = ARRAY_DATA(order, struct timed);
    bool precedence_varies = false;
    for (guint i = 0; i < count; i++) {
        queue_fetch_ahead(replay, i);
        before[i] = queue_entry(replay, i);
        set_priority(replay, before[i]);
        places[i] = (struct timed){~before[i]->priority, i};
        precedence_varies |= before[i]->precedence != before[0]->precedence;
    }
    timed_sort(order);
    if (precedence_varies) {
        ARRAY_FOREACH (struct timed, place, order)
            place->time = ~before[place->item]->precedence;
        timed_sort(order);
    }
    for (guint i = 0; i < count; i++)
        replay->queue->pdata[i] = before[places[i].item];
}

void queue_reorder(struct replay *replay, int64_t time)
{
    replay->priorities_at = time;
    sort_by_priority(replay);
    if (!sort_by_insertion(replay))
        g_ptr_array_sort(replay->queue, by_order);
    renumber(replay);
}
