#include "tests/support/plain_plan.h"

#include "audit/infer/pace.h"
#include "audit/infer/sightings.h"
#include "audit/model/bitset.h"
#include "audit/model/reasons.h"
#include "audit/replay/planner.h"
#include "tests/support/plain_fit.h"
#include "tests/support/plain_forecast.h"

/* The entries that were unreached at a pass, or when newcomers came. */
struct marking {
    int64_t time;
    GHashTable *unreached;
};

struct planning {
    struct plain_plan *plan;
    struct plain_moment *moment;
    const struct scheduler_settings *settings;
    GPtrArray *queue; /* const struct plain_entry * */
    bool *hopeless;   /* for each of those: it was found unable to start, which no booking mends */
    int *island;      /* for each partition: the same for those that share nodes */
    bool in_pass;
};

static gpointer key_of(const struct plain_entry *entry)
{
    return GSIZE_TO_POINTER((gsize)entry->place.cohort << 16 | (gsize)entry->place.bid);
}

static const struct plain_booking *holder_of(const struct plain_plan *plan, int64_t time,
                                             const struct plain_entry *entry, int node,
                                             const struct plain_booking *first)
{
    for (guint i = 0; i < plan->of_node[node]->len; i++) {
        const struct plain_booking *booking = plan->of_node[node]->pdata[i];
        if (plain_booking_stands(booking, time) &&
            plan->made_at + entry->shape.seconds >= booking->period.start &&
            plain_place_compare(&booking->holder, first ? &first->holder : &entry->place) < 0)
            first = booking;
    }
    return first;
}

bool plain_has_room(const struct plain_plan *plan, const struct plain_moment *moment,
                    const struct plain_entry *entry)
{
    g_autoptr(GArray) candidates = plain_candidates(moment, entry, PLAIN_UNRESERVED);
    g_autoptr(GArray) unheld = ARRAY_NEW(struct candidate);
    ARRAY_FOREACH (const struct candidate, candidate, candidates)
        if (!holder_of(plan, moment->now, entry, candidate->node, NULL))
            g_array_append_vals(unheld, candidate, 1);
    return plain_can_place(entry, plain_layout(moment, entry), unheld);
}

bool plain_holds(const struct plain_plan *plan, const struct plain_moment *moment,
                 const struct plain_entry *entry, int node)
{
    return holder_of(plan, moment->now, entry, node, NULL) != NULL;
}

const struct plain_booking *plain_first_booking(const struct plain_plan *plan,
                                                const struct plain_moment *moment,
                                                const struct plain_entry *entry)
{
    g_autoptr(GArray) candidates = plain_candidates(moment, entry, PLAIN_UNRESERVED);
    const struct plain_booking *first = NULL;
    ARRAY_FOREACH (const struct candidate, candidate, candidates)
        first = holder_of(plan, moment->now, entry, candidate->node, first);
    return first;
}

bool plain_is_unreached(const struct plain_plan *plan, const struct plain_moment *moment,
                        const struct plain_entry *entry)
{
    GHashTable *unreached = NULL;
    ARRAY_FOREACH (const struct marking, marking, plan->markings)
        if (marking->time <= moment->now)
            unreached = marking->unreached;
    return entry->eligible && g_hash_table_contains(unreached, key_of(entry));
}

static bool is_considered(const struct plain_entry *entry)
{
    return !entry->bid->as_submitted && entry->shape.partition && !entry->flaw &&
           !entry->partition_down;
}

static int64_t turns_of(const struct planning *planning, const struct plain_entry *entry)
{
    int64_t most = MAX(1, planning->settings->bf_max_job_array_resv);
    return entry->cohort->is_array ? MIN(entry->tasks, most) : entry->tasks;
}

/* What bf_max_job_part, _user_part, _assoc and _user leave it, after the turns of those ahead. */
static int64_t turns_left(const struct planning *planning, guint index, const int64_t *turns)
{
    const struct scheduler_settings *settings = planning->settings;
    const struct plain_entry *entry = planning->queue->pdata[index];
    const struct payer *payer = history_payer(planning->moment->history, entry->bid->payer);
    int caps[] = {settings->bf_max_job_part, settings->bf_max_job_user_part,
                  settings->bf_max_job_assoc,
                  settings->bf_max_job_assoc ? 0 : settings->bf_max_job_user};
    int64_t left = turns_of(planning, entry);
    for (size_t bound = 0; bound < G_N_ELEMENTS(caps); bound++) {
        int64_t taken = 0;
        for (guint i = 0; caps[bound] && i < index; i++) {
            const struct plain_entry *ahead = planning->queue->pdata[i];
            const struct payer *theirs =
                history_payer(planning->moment->history, ahead->bid->payer);
            bool partition = ahead->bid->partition == entry->bid->partition;
            bool user = theirs->user == payer->user;
            bool same[] = {partition, partition && user, theirs->assoc == payer->assoc, user};
            taken += same[bound] ? turns[i] : 0;
        }
        if (caps[bound])
            left = MIN(left, caps[bound] - taken);
    }
    return left;
}

/* Backfill tries only so many. The main scheduler takes all, up to the first that does not fit. */
static void mark_unreached(const struct planning *planning)
{
    const struct plain_moment *moment = planning->moment;
    struct marking marking = {moment->now, g_hash_table_new(NULL, NULL)};
    g_autofree int64_t *turns = g_new0(int64_t, planning->queue->len);
    g_autofree bool *blocked = g_new0(bool, keyed_count(&moment->history->partitions));
    int64_t tested = 0;
    int64_t looked_at = 0;
    for (guint i = 0; planning->settings->backfill && i < planning->queue->len; i++) {
        const struct plain_entry *entry = planning->queue->pdata[i];
        bool *behind_blocked = &blocked[entry->bid->partition];
        bool beyond = (planning->settings->bf_max_job_test &&
                       tested >= planning->settings->bf_max_job_test) ||
                      looked_at >= pace_reach(moment->history, moment->now);
        looked_at += entry->bid->as_submitted ? 0 : turns_of(planning, entry);
        bool counts = is_considered(entry) && !entry->blocking_limit;
        if (counts && !beyond)
            turns[i] = turns_left(planning, i, turns);
        if (*behind_blocked && (beyond || (counts && !turns[i])))
            g_hash_table_add(marking.unreached, key_of(entry));
        if (counts && entry->short_license == NONE) {
            tested += turns[i];
            *behind_blocked = *behind_blocked || !plain_fits(moment, entry, PLAIN_UNRESERVED,
                                                             plain_layout(moment, entry));
        }
    }
    g_array_append_val(planning->plan->markings, marking);
}

static int64_t seen_start(const struct plain_moment *moment, const struct plain_entry *entry,
                          GArray *nodes)
{
    return sightings_plan(moment->history, entry->cohort, entry->bid->partition, moment->now,
                          nodes);
}

static bool wants_booking(const struct planning *planning, const struct plain_entry *entry)
{
    const struct scheduler_settings *settings = planning->settings;
    uint32_t threshold = entry->rules.reserve_threshold ? entry->rules.reserve_threshold
                                                        : settings->bf_min_prio_reserve;
    if (!is_considered(entry) || plain_is_unreached(planning->plan, planning->moment, entry) ||
        entry->short_license != NONE || entry->place.priority < threshold ||
        planning->moment->now - entry->phase.since < settings->bf_min_age_reserve ||
        (settings->backfill && entry->rules.qos_flags & QOS_NO_RESERVE))
        return false;
    if (entry->blocking_limit)
        return settings->assoc_limit_stop &&
               entry->blocking_limit->rule.reason != REASON_ARRAY_THROTTLE;
    return !plain_has_room(planning->plan, planning->moment, entry) ||
           seen_start(planning->moment, entry, NULL) != NEVER;
}

static int depth_of(const struct planning *planning)
{
    return plan_depth_at(planning->moment->occupancy.site, planning->plan->settings.plan_depth);
}

static bool is_bounded(const struct planning *planning, const struct plain_entry *entry)
{
    int64_t work = 0;
    for (uint32_t p = 0; p < keyed_count(&planning->moment->history->partitions); p++)
        if (planning->island[p] == planning->island[entry->bid->partition])
            work += planning->plan->work[p];
    return depth_of(planning) && work > PLAN_FREE_WORK;
}

static bool one_behind_could_start(const struct planning *planning, const struct plain_entry *entry)
{
    for (guint i = planning->queue->len; planning->queue->pdata[--i] != entry;) {
        const struct plain_entry *behind = planning->queue->pdata[i];
        if (planning->hopeless[i] ||
            planning->island[behind->bid->partition] != planning->island[entry->bid->partition])
            continue;
        if (is_considered(behind) && !behind->blocking_limit && behind->short_license == NONE &&
            plain_has_room(planning->plan, planning->moment, behind))
            return true;
        planning->hopeless[i] = true;
    }
    return false;
}

static bool may_attempt(const struct planning *planning, const struct plain_entry *entry)
{
    const struct plain_plan *plan = planning->plan;
    int most = planning->settings->bf_job_part_count_reserve;
    if (most && plan->booked[entry->bid->partition] >= most)
        return false;
    return !planning->in_pass || !is_bounded(planning, entry) ||
           (plan->attempts[entry->bid->partition] < depth_of(planning) &&
            one_behind_could_start(planning, entry));
}

static void book(const struct planning *planning, const struct plain_entry *entry,
                 struct period period, const GArray *nodes)
{
    struct plain_booking *booking = g_new(struct plain_booking, 1);
    *booking = (struct plain_booking){
        period,
        entry->place,
        planning->moment->now,
        MIN(cohort_end(planning->moment->history, entry->cohort), entry->phase.until),
        entry->head,
        entry->bid->partition};
    g_ptr_array_add(planning->plan->bookings, booking);
    planning->plan->booked[entry->bid->partition]++;
    ARRAY_FOREACH (const int, node, nodes)
        g_ptr_array_add(planning->plan->of_node[*node], booking);
}

/* Without backfill, the first job that finds its nodes busy stops its whole partition. */
static void book_partition(const struct planning *planning, const struct plain_entry *entry)
{
    const struct site *site = planning->moment->site;
    g_autoptr(GArray) nodes = ARRAY_NEW(int);
    for (int node = 0; node < planning->plan->node_count; node++)
        if (site->kind_of[node] != NONE &&
            bitset_has(site->partitions[entry->bid->partition].kinds, site->kind_of[node]))
            g_array_append_val(nodes, node);
    book(planning, entry, (struct period){0, NEVER}, nodes);
}

static void book_starts(const struct planning *planning, const struct plain_entry *entry)
{
    struct plain_plan *plan = planning->plan;
    int64_t now = planning->moment->now;
    int64_t grain = MAX(1, planning->settings->bf_resolution);
    struct period horizon = {now, now + planning->settings->bf_window};
    if (entry->blocking_limit && plain_has_room(plan, planning->moment, entry))
        horizon.start += LIMIT_STOP_WAIT;
    for (int64_t turn = 0; turn < turns_of(planning, entry) && may_attempt(planning, entry);
         turn++) {
        g_autoptr(GArray) nodes = ARRAY_NEW(int);
        int64_t start = turn ? NEVER : seen_start(planning->moment, entry, nodes);
        if (start == NEVER)
            start = plain_forecast(plan, planning->moment, entry, horizon, nodes);
        plan->attempts[entry->bid->partition]++;
        plan->work[entry->bid->partition] += planning->moment->site->total_nodes;
        if (start == NEVER)
            return;
        book(planning, entry,
             (struct period){start - start % grain, start + MAX(entry->shape.seconds, grain)},
             nodes);
        if (!planning->in_pass && is_bounded(planning, entry))
            return;
    }
}

static bool has_booking_ahead(const struct planning *planning, const struct plain_entry *entry)
{
    for (guint i = 0; i < planning->plan->bookings->len; i++) {
        const struct plain_booking *booking = planning->plan->bookings->pdata[i];
        if (plain_booking_stands(booking, planning->moment->now) &&
            booking->partition == entry->bid->partition &&
            plain_place_compare(&booking->holder, &entry->place) < 0)
            return true;
    }
    return false;
}

static void plan_entry(const struct planning *planning, const struct plain_entry *entry)
{
    bool backfill = planning->settings->backfill;
    bool only_first = !backfill || (!planning->in_pass && is_bounded(planning, entry));
    if ((only_first && has_booking_ahead(planning, entry)) ||
        (backfill && !may_attempt(planning, entry)) || !wants_booking(planning, entry))
        return;
    if (backfill)
        book_starts(planning, entry);
    else
        book_partition(planning, entry);
}

static int by_place(const void *a, const void *b)
{
    return plain_place_compare(&(*(const struct plain_entry *const *)a)->place,
                               &(*(const struct plain_entry *const *)b)->place);
}

static GPtrArray *sort_queue(struct plain_moment *moment)
{
    GPtrArray *queue = g_ptr_array_new();
    ARRAY_FOREACH (const uint32_t, cohort, moment->waiting) {
        const struct plain_entry *entries = plain_entries(moment, *cohort);
        for (int bid = 0; entries->eligible && bid < entries->cohort->bid_count; bid++)
            g_ptr_array_add(queue, (void *)&entries[bid]);
    }
    g_ptr_array_sort(queue, by_place);
    return queue;
}

static void plan_queue(struct plain_plan *plan, struct plain_moment *moment, bool in_pass)
{
    g_autoptr(GPtrArray) queue = sort_queue(moment);
    g_autofree bool *hopeless = g_new0(bool, queue->len);
    g_autofree int *island =
        site_islands(moment->site, (int)keyed_count(&moment->history->partitions));
    struct planning planning = {plan,   moment, &moment->site->cluster->scheduler, queue, hopeless,
                                island, in_pass};
    mark_unreached(&planning);
    for (guint i = 0; i < queue->len; i++) {
        const struct plain_entry *entry = queue->pdata[i];
        if (in_pass || entry->phase.since == moment->now)
            plan_entry(&planning, entry);
    }
}

struct plain_plan *plain_plan_create(struct plain_moment *moment, struct replay_settings settings)
{
    uint32_t partitions = keyed_count(&moment->history->partitions);
    struct plain_plan *plan = g_new(struct plain_plan, 1);
    *plan = (struct plain_plan){
        .settings = settings,
        .made_at = moment->now,
        .latest = moment->now,
        .bookings = g_ptr_array_new_with_free_func(g_free),
        .of_node = g_new(GPtrArray *, moment->occupancy.node_count),
        .node_count = moment->occupancy.node_count,
        .work = g_new0(int64_t, partitions),
        .attempts = g_new0(int, partitions),
        .booked = g_new0(int, partitions),
        .markings = ARRAY_NEW(struct marking),
    };
    for (int node = 0; node < plan->node_count; node++)
        plan->of_node[node] = g_ptr_array_new();
    plan_queue(plan, moment, true);
    return plan;
}

void plain_plan_add_newcomers(struct plain_plan *plan, struct plain_moment *moment)
{
    plan_queue(plan, moment, false);
}

void plain_plan_destroy(struct plain_plan *plan)
{
    for (int node = 0; node < plan->node_count; node++)
        g_ptr_array_unref(plan->of_node[node]);
    ARRAY_FOREACH (const struct marking, marking, plan->markings)
        g_hash_table_unref(marking->unreached);
    g_array_unref(plan->markings);
    g_ptr_array_unref(plan->bookings);
    g_free(plan->of_node);
    g_free(plan->work);
    g_free(plan->attempts);
    g_free(plan->booked);
    g_free(plan);
}
