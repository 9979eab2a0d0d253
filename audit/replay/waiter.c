#include "audit/replay/waiter.h"

#include "audit/infer/phases.h"
#include "audit/infer/self_audit.h"
#include "audit/replay/gate.h"
#include "audit/replay/holds.h"
#include "audit/replay/queue.h"
#include "audit/replay/reserved.h"

struct known_shape {
    struct shape shape;
    struct pool *pool;
    struct impossibility on_hardware;
    int entries;
    int64_t until; /* nodes then join or leave the cluster */
};

static int64_t next_resize(const struct replay *replay)
{
    return timed_at(replay->history->resizes, timed_after(replay->history->resizes, replay->now));
}

static struct known_shape *know_shape(struct replay *replay, const struct bid *bid)
{
    struct occupancy *occupancy = &replay->supply.occupancy;
    const struct request *request = history_request(replay->history, bid->request);
    text_id user = occupancy_user_of(occupancy, bid);
    int view = views_number(&occupancy->views, bid);
    uint32_t key[] = {bid->request, bid->partition, (uint32_t)view, user};
    uint32_t number = keyed_number(&replay->shapes, key, sizeof key, NULL);
    struct known_shape **slot = KEYED_VALUE(&replay->shapes, struct known_shape *, number);
    if (!*slot) {
        const struct domain *domain = domains_get(&replay->domains, request, bid->partition);
        *slot = g_new0(struct known_shape, 1);
        shape_init(&(*slot)->shape, occupancy, request, bid->partition, domain, view, user);
        if ((*slot)->shape.partition)
            (*slot)->pool = supply_pool(&replay->supply, domain->kinds, NULL, view);
    }
    if (replay->now >= (*slot)->until) {
        (*slot)->on_hardware =
            impossible_on_hardware(&(*slot)->shape, bid->partition, occupancy, &replay->domains);
        (*slot)->until = next_resize(replay);
    }
    return *slot;
}

void waiter_free_shapes(struct replay *replay)
{
    for (uint32_t i = 0; i < keyed_count(&replay->shapes); i++)
        g_free(*KEYED_VALUE(&replay->shapes, struct known_shape *, i));
    keyed_clear(&replay->shapes);
}

/* A job that started was possible by then. Unless something changed in between, it was all along,
 * and the description or the request is at fault. */
static bool start_refutes(const struct entry *entry, int64_t next_change,
                          const struct history *history)
{
    const struct cohort *cohort = entry->waiter->cohort;
    bool only_partition = cohort->bid_count == 1 || entry->bid.partition == cohort->label;
    return cohort->started && only_partition && !entry->bid.as_submitted &&
           !entry->waiter->is_probe &&
           next_change > (int64_t)cohort_end(history, cohort) + CLOCK_SLACK;
}

static void find_impossibility(struct replay *replay, struct entry *entry,
                               const struct known_shape *known, const struct rules *rules)
{
    const struct history *history = replay->history;
    int64_t next_site = history_site_end(history, replay->site);
    entry->impossibility = known->on_hardware;
    if (!entry->impossibility.flaw)
        entry->impossibility = impossible_in_partition(
            entry->shape, history_payer(history, entry->bid.payer), rules->qos_flags);
    if (entry->impossibility.flaw &&
        start_refutes(entry,
                      MIN(next_site, known->on_hardware.flaw ? known->until : rules->valid.end),
                      history)) {
        entry->impossibility.flaw = FLAW_NONE;
        entry->estimated = true;
    }
    gate_bind(replay, entry, rules, start_refutes(entry, rules->valid.end, history));
    if (!entry->impossibility.flaw && entry->never_passes)
        entry->impossibility.flaw = FLAW_LIMIT;
}

/* Returns when that changes. A state in slurm.conf counts unless jobs started there all the same.
 */
static int64_t find_partition_state(const struct replay *replay, struct entry *entry)
{
    const struct history *history = replay->history;
    const struct partition *config = entry->shape->partition;
    int64_t until = NEVER;
    entry->partition_down =
        config && (config->state == PARTITION_DOWN || config->state == PARTITION_INACTIVE) &&
        !history->records->coverage[TABLE_SNAPSHOTS].available &&
        !history->audit->of_partition[entry->bid.partition].starts;
    ARRAY_FOREACH (const struct partition_outage, outage, history->records->partition_outages) {
        if (outage->period.end <= replay->now ||
            !g_str_equal(records_text(history->records, outage->partition),
                         history_partition_name(history, entry->bid.partition)))
            continue;
        entry->partition_down |= outage->period.start <= replay->now;
        until = MIN(until,
                    outage->period.start > replay->now ? outage->period.start : outage->period.end);
    }
    return until;
}

static void unbind_entry(struct replay *replay, struct entry *entry)
{
    entry->stand_in = NULL;
    if (entry->peers)
        --*entry->peers;
    entry->peers = NULL;
    gate_unbind(replay, entry);
    supply_leave(&replay->supply, &entry->anywhere);
    supply_leave(&replay->supply, &entry->unreserved);
}

static void leave_queue(struct replay *replay, struct entry *entry)
{
    if (entry->booked_in == replay->supply.plan.made_at)
        holds_cancel(&replay->supply, &entry->rank);
    if (entry->rank)
        queue_remove(replay, entry);
    entry->unreached = false;
}

static int64_t bind_entry(struct replay *replay, struct entry *entry)
{
    struct known_shape *known = know_shape(replay, &entry->bid);
    int64_t until = known->until;
    unbind_entry(replay, entry);
    entry->shape = &known->shape;
    entry->home = known->pool;
    entry->peers = &known->entries;
    known->entries++;
    entry->anywhere = entry->unreserved = (struct lane){.shape = entry->shape, .entry = entry};
    entry->estimated = false;
    if (entry->waiter->eligible) {
        const struct rules *rules = rulebook_rules(replay->rulebook, entry->bid.payer, replay->now);
        if (!entry->rank)
            queue_insert(replay, entry);
        find_impossibility(replay, entry, known, rules);
        entry->reserve_threshold = rules->reserve_threshold;
        entry->may_book = !(rules->qos_flags & QOS_NO_RESERVE);
        int64_t partition_changes = find_partition_state(replay, entry);
        int64_t reservations_change = reserved_bind(replay, entry);
        until = MIN(MIN(until, rules->valid.end), MIN(partition_changes, reservations_change));
    } else if (entry->rank) {
        replay->queued_tasks -= entry->is_real ? entry->waiter->tasks : 0;
        leave_queue(replay, entry);
    }
    if (known->pool)
        supply_join(&replay->supply, known->pool, &entry->anywhere,
                    entry->unreserved.pool ? 0 : entry->rank);
    return until;
}

void waiter_bind(struct replay *replay, struct waiter *waiter)
{
    waiter->phase = phase_at(replay->history, waiter->cohort, replay->now);
    waiter->eligible = waiter->phase.eligible;
    waiter->rebind_at = waiter->phase.end == UNLIMITED ? NEVER : waiter->phase.end;
    for (int i = 0; i < waiter->entry_count; i++) {
        int64_t until = bind_entry(replay, &waiter->entries[i]);
        waiter->rebind_at = MIN(waiter->rebind_at, until);
    }
    if (waiter->rebind_at < UNLIMITED && !waiter->is_probe)
        timed_push(replay->alarms, waiter->rebind_at, waiter->number);
    replay_mark(replay, waiter);
}

struct waiter *waiter_new(const struct replay *replay, int entry_count)
{
    size_t size = sizeof(struct waiter) + (size_t)entry_count * sizeof(struct entry);
    return (void *)((char *)g_malloc0(replay->margin + size) + replay->margin);
}

struct waiter *waiter_arrive(struct replay *replay, uint32_t number, const struct bid *bids,
                             int bid_count, bool is_probe)
{
    const struct cohort *cohort = history_cohort(replay->history, number);
    struct waiter *waiter = waiter_new(replay, bid_count);
    waiter->cohort = cohort;
    waiter->number = number;
    waiter->next_member = cohort->first_member;
    waiter->is_probe = is_probe;
    waiter->is_component = cohort->next_component != NONE;
    waiter->alarm = NEVER;
    waiter->apart_until = replay->now + cycle_allowance(replay->site->cluster);
    waiter->entry_count = bid_count;
    for (uint32_t m = cohort->first_member; m < cohort->first_member + cohort->member_count; m++) {
        const struct member *member = history_member(replay->history, m);
        if (member->leave <= replay->now)
            waiter->next_member++;
        else
            waiter->tasks += member->tasks;
    }
    for (int i = 0; i < bid_count; i++)
        waiter->entries[i] = (struct entry){.waiter = waiter,
                                            .bid = bids[i],
                                            .is_real = !is_probe && !bids[i].as_submitted,
                                            .sighted = cohort->sighted};
    if (!is_probe) {
        waiter->position = (int)replay->waiters->len;
        g_ptr_array_add(replay->waiters, waiter);
        g_hash_table_insert(replay->waiter_of_cohort, GUINT_TO_POINTER(number), waiter);
    }
    waiter_bind(replay, waiter);
    return waiter;
}

void waiter_withdraw(struct replay *replay, struct waiter *waiter)
{
    for (struct entry *entry = waiter->entries; entry < waiter->entries + waiter->entry_count;
         entry++) {
        unbind_entry(replay, entry);
        leave_queue(replay, entry);
    }
    if (waiter->marked)
        g_ptr_array_remove(replay->marked, waiter);
    if (waiter->is_probe)
        return;
    struct waiter *last = g_ptr_array_index(replay->waiters, replay->waiters->len - 1);
    last->position = waiter->position;
    g_ptr_array_remove_index_fast(replay->waiters, (guint)waiter->position);
    g_hash_table_remove(replay->waiter_of_cohort, GUINT_TO_POINTER(waiter->number));
}

void waiter_free(const struct replay *replay, struct waiter *waiter)
{
    for (int i = 0; i < waiter->entry_count; i++)
        g_free(waiter->entries[i].checks);
    g_free((char *)waiter - replay->margin);
}
