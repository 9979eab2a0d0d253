#include "audit/replay/stand_in.h"

#include "audit/replay/depth.h"
#include "audit/replay/queue.h"
#include "audit/replay/waiter.h"

/* Changing over costs as much as some dozens of verdicts, so it must not happen at every pass. */
enum { PASSES_APART = 16 };

bool stand_in_suits(const struct replay *replay, const struct waiter *waiter)
{
    const struct entry *entry = waiter->entries;
    if (waiter->apart_until > replay->now || *entry->peers < 2 || waiter->entry_count > 1 ||
        !entry->rank || entry->stand_in || waiter->is_component || !entry_is_considered(entry) ||
        entry->shape->request.switches || entry->gate.limit || entry->gate.license ||
        entry->gate.estimated || entry->gate.until != NEVER || waiter->cohort->asks_reservation)
        return false;
    for (int i = 0; i < entry->check_count; i++)
        if (!check_is_plain(&entry->checks[i]))
            return false;
    return true;
}

static void copy_lanes(struct replay *replay, const struct entry *from, struct entry *to)
{
    to->anywhere = to->unreserved = (struct lane){.shape = to->shape, .entry = to};
    supply_join_like(&replay->supply, &to->anywhere, &from->anywhere,
                     from->unreserved.pool ? 0 : to->rank);
    if (from->unreserved.pool)
        supply_join_like(&replay->supply, &to->unreserved, &from->unreserved, to->rank);
}

struct waiter *stand_in_create(struct replay *replay, const struct waiter *model, uint32_t number)
{
    struct waiter *stand_in = waiter_new(replay, 1);
    struct entry *entry = stand_in->entries;
    *stand_in = *model;
    stand_in->number = number;
    stand_in->tasks = 0;
    stand_in->marked = false;
    stand_in->rebind_at = stand_in->alarm = NEVER;
    stand_in->position = (int)replay->stand_ins->len;
    stand_in->notes = NULL;
    *entry = model->entries[0];
    entry->waiter = stand_in;
    entry->rank = STAND_IN_RANK;
    entry->checks = NULL;
    entry->check_count = entry->first_license = 0;
    copy_lanes(replay, model->entries, entry);
    g_ptr_array_add(replay->stand_ins, stand_in);
    g_hash_table_insert(replay->waiter_of_cohort, GUINT_TO_POINTER(number), stand_in);
    return stand_in;
}

void stand_in_destroy(struct replay *replay, struct waiter *stand_in)
{
    struct waiter *last = g_ptr_array_index(replay->stand_ins, replay->stand_ins->len - 1);
    supply_leave(&replay->supply, &stand_in->entries->anywhere);
    supply_leave(&replay->supply, &stand_in->entries->unreserved);
    last->position = stand_in->position;
    g_ptr_array_remove_index_fast(replay->stand_ins, (guint)stand_in->position);
    g_hash_table_remove(replay->waiter_of_cohort, GUINT_TO_POINTER(stand_in->number));
    if (stand_in->marked)
        g_ptr_array_remove(replay->marked, stand_in);
    g_ptr_array_remove(replay->supply.stirred, &stand_in->entries->anywhere);
    g_ptr_array_remove(replay->supply.stirred, &stand_in->entries->unreserved);
    waiter_free(replay, stand_in);
}

void stand_in_take_over(struct replay *replay, struct waiter *stand_in, struct waiter *waiter)
{
    supply_leave(&replay->supply, &waiter->entries->anywhere);
    supply_leave(&replay->supply, &waiter->entries->unreserved);
    waiter->entries->stand_in = stand_in->entries;
    waiter->alarm = NEVER;
}

void stand_in_keep_apart(struct replay *replay, struct waiter *waiter)
{
    waiter->apart_until = replay->now + PASSES_APART * cycle_allowance(replay->site->cluster);
    if (waiter->entries->stand_in)
        replay_mark(replay, waiter);
}

void stand_in_hand_back(struct replay *replay, struct waiter *waiter)
{
    struct entry *entry = waiter->entries;
    if (entry->stand_in)
        copy_lanes(replay, entry->stand_in, entry);
    entry->stand_in = NULL;
    stand_in_keep_apart(replay, waiter);
}
