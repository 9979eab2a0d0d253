#include "audit/replay/planner.h"

#include "audit/infer/sightings.h"
#include "audit/model/reasons.h"
#include "audit/replay/depth.h"
#include "audit/replay/forecast.h"
#include "audit/replay/gate.h"
#include "audit/replay/holds.h"
#include "audit/replay/queue.h"
#include "audit/replay/reserved.h"
#include "audit/replay/stand_in.h"

/* Partitions that share nodes, directly or through others, are planned together. */
struct island {
    int64_t work;
    guint next_hopeful;  /* those before it in planner.hopeful are of no more account */
    int32_t last_booked; /* the latest rank to book in this step */
    bool done;
};

struct planner {
    struct replay *replay;
    struct forecast forecast;
    struct depth *depth;
    GArray *barriers;
    GPtrArray *hopeful; /* struct lane *: those that had room earlier in the pass */
    bool hopeful_listed;
    int partition_count;
    int *island_of;
    struct island *islands; /* numbered like their first partition */
    int *attempts, *booked; /* for each partition */
};

struct planner *planner_create(struct replay *replay)
{
    int count = (int)keyed_count(&replay->history->partitions);
    struct planner *planner = g_new(struct planner, 1);
    *planner = (struct planner){
        .replay = replay,
        .depth = depth_create(replay),
        .barriers = ARRAY_NEW(struct barrier),
        .hopeful = g_ptr_array_new(),
        .partition_count = count,
        .island_of = site_islands(replay->site, count),
        .islands = g_new0(struct island, count),
        .attempts = g_new0(int, count),
        .booked = g_new0(int, count),
    };
    forecast_init(&planner->forecast, &replay->supply.occupancy, &replay->supply.plan);

    return planner;
}

void planner_destroy(struct planner *planner)
{

    forecast_clear(&planner->forecast);
    depth_destroy(planner->depth);
    g_array_unref(planner->barriers);
    g_ptr_array_unref(planner->hopeful);
    g_free(planner->island_of);
    g_free(planner->islands);
    g_free(planner->attempts);
    g_free(planner->booked);
    g_free(planner);
}

static bool has_room(struct replay *replay, struct entry *entry)
{
    return fit_test(&replay->supply, entry_open_lane(entry), BASIS_UNHELD,
                    entry_layout(entry, replay->now));
}

static bool entry_could_start(struct replay *replay, struct entry *entry)
{
    if (!entry_is_considered(entry))
        return false;
    const struct gate *gate = gate_of(replay, entry);
    return !gate->limit && !gate->license && has_room(replay, entry);
}

static int64_t seen_start(const struct replay *replay, const struct entry *entry, GArray *nodes)
{
    const struct cohort *cohort = entry->waiter->cohort;
    return cohort->sighted
               ? sightings_plan(replay->history, cohort, entry->bid.partition, replay->now, nodes)
               : NEVER;
}

/* A job that a limit or a licence stops books nothing, unless the site has asked otherwise. */
static bool wants_booking(struct replay *replay, struct entry *entry)
{
    const struct scheduler_settings *settings = &replay->site->cluster->scheduler;
    if (!entry->is_real || !entry_is_considered(entry) || entry->unreached)
        return false;
    const struct gate *gate = gate_of(replay, entry);
    if (gate->limit && !settings->assoc_limit_stop)
        return false;
    uint32_t threshold =
        entry->reserve_threshold ? entry->reserve_threshold : settings->bf_min_prio_reserve;
    if (gate->license || entry->priority < threshold ||
        replay->now - entry->waiter->phase.since < settings->bf_min_age_reserve ||
        (settings->backfill && !entry->may_book))
        return false;
    if (gate->limit)
        return gate->limit->rule.reason != REASON_ARRAY_THROTTLE;
    return !has_room(replay, entry) || seen_start(replay, entry, NULL) != NEVER;
}

static void ask(struct planner *planner, struct entry *entry, struct forecast_question *question)
{
    struct replay *replay = planner->replay;
    struct guest guest = reserved_guest(replay, entry);
    *question = (struct forecast_question){
        .shape = entry->shape,
        .layout = entry_layout(entry, replay->now),
        .kinds = reserved_for(replay, entry) == NONE ? NULL : entry_open_lane(entry)->pool->kinds,
        .barriers = planner->barriers,
        .rank = entry->rank,
        .guess = entry->planned_start,
        .horizon = {replay->now, replay->now + replay->site->cluster->scheduler.bf_window},
    };
    if (gate_of(replay, entry)->limit && has_room(replay, entry))
        question->horizon.start += LIMIT_STOP_WAIT;
    guest_barriers(&guest, question->horizon.end, planner->barriers);
}

static void book(struct planner *planner, struct entry *entry, struct period period,
                 const int *nodes, int count)
{
    struct replay *replay = planner->replay;
    uint32_t job = history_member(replay->history, entry->waiter->next_member)->head;
    entry->booked_in = replay->supply.plan.made_at;
    planner->booked[entry->bid.partition]++;
    struct island *island = &planner->islands[planner->island_of[entry->bid.partition]];
    island->last_booked = entry->rank;
    holds_book(&replay->supply,
               (struct booking){period, &entry->rank, job, entry->bid.partition, 0, 0}, nodes,
               count);
}

/* Without backfill, the first job that finds its nodes busy stops its whole partition. */
static void book_partition(struct planner *planner, struct entry *entry)
{
    const struct replay *replay = planner->replay;
    const uint64_t *kinds = replay->site->partitions[entry->bid.partition].kinds;
    g_autoptr(GArray) nodes = ARRAY_NEW(int);
    for (int node = 0; node < history_node_count(replay->history); node++)
        if (replay->site->kind_of[node] != NONE && bitset_has(kinds, replay->site->kind_of[node]))
            g_array_append_val(nodes, node);
    book(planner, entry, (struct period){0, NEVER}, ARRAY_DATA(nodes, int), (int)nodes->len);
}

static bool is_bounded(const struct planner *planner, const struct island *island)
{
    return planner->replay->settings.plan_depth && island->work > PLAN_FREE_WORK;
}

static bool could_start_behind(struct planner *planner, struct entry *other,
                               const struct entry *entry)
{
    if (planner->island_of[other->bid.partition] != planner->island_of[entry->bid.partition])
        return false;
    if (other->rank != STAND_IN_RANK)
        return other->rank > entry->rank && other->is_real &&
               entry_could_start(planner->replay, other);
    if (fit_weight(entry_open_lane(other), BASIS_UNHELD) < shape_quorum(other->shape))
        return false;
    const GPtrArray *members = other->waiter->members;
    for (guint i = members->len; i-- > 0;)
        if (could_start_behind(planner, ((struct waiter *)members->pdata[i])->entries, entry))
            return true;
    return false;
}

/* Whether any job behind this one could still start, so that a booking could change a verdict.
 * One that could not will not later in the pass either. */
static bool matters(struct planner *planner, struct island *island, const struct entry *entry)
{
    if (!planner->hopeful_listed)
        supply_list_hopeful(&planner->replay->supply, planner->hopeful);
    planner->hopeful_listed = true;
    for (; island->next_hopeful < planner->hopeful->len; island->next_hopeful++) {
        const struct lane *lane = g_ptr_array_index(planner->hopeful, island->next_hopeful);
        if (could_start_behind(planner, lane->entry, entry))
            return true;
    }
    return false;
}

static bool may_attempt(struct planner *planner, struct entry *entry, bool in_pass)
{
    const struct scheduler_settings *settings = &planner->replay->site->cluster->scheduler;
    int partition = entry->bid.partition;
    struct island *island = &planner->islands[planner->island_of[partition]];
    if (settings->bf_job_part_count_reserve &&
        planner->booked[partition] >= settings->bf_job_part_count_reserve)
        return false;
    if (!in_pass || !is_bounded(planner, island))
        return true;
    island->done = !matters(planner, island, entry);
    return !island->done && planner->attempts[partition] < planner->replay->settings.plan_depth;
}

static void plan_entry(struct planner *planner, struct entry *entry, bool in_pass)
{
    struct replay *replay = planner->replay;
    const struct scheduler_settings *settings = &replay->site->cluster->scheduler;
    struct island *island = &planner->islands[planner->island_of[entry->bid.partition]];
    struct forecast_question question;
    if (!settings->backfill) {
        book_partition(planner, entry);
        return;
    }
    ask(planner, entry, &question);
    int64_t copies = entry_turns(replay, entry);
    for (int64_t copy = 0; copy < copies && may_attempt(planner, entry, in_pass); copy++) {
        int64_t start = copy ? NEVER : seen_start(replay, entry, planner->forecast.nodes);
        if (start == NEVER) {
            start = forecast_start(&planner->forecast, &question);
            question.again = true;
            question.guess = start;
            entry->planned_start = copy ? entry->planned_start : start;
        }
        planner->attempts[entry->bid.partition]++;
        island->work += replay->site->total_nodes;
        if (start == NEVER)
            break;
        struct period period = forecast_slot(entry->shape, start);
        book(planner, entry, period, ARRAY_DATA(planner->forecast.nodes, int),
             (int)planner->forecast.nodes->len);
        if (!in_pass && is_bounded(planner, island))
            break;
    }
}

static bool has_booking_ahead(const struct planner *planner, const struct entry *entry)
{
    ARRAY_FOREACH (const struct booking, booking, planner->replay->supply.plan.bookings)
        if (booking->rank && booking->partition == entry->bid.partition &&
            *booking->rank < entry->rank)
            return true;
    return false;
}

/* A stand-in is behind every booking, which those up to the last of them are not. */
static void keep_head_apart(struct planner *planner)
{
    struct replay *replay = planner->replay;
    int32_t last = 0;
    for (int p = 0; p < planner->partition_count; p++)
        last = MAX(last, planner->islands[p].last_booked);
    for (guint i = 0; i < replay->queue->len && queue_entry(replay, i)->rank <= last; i++) {
        queue_fetch_ahead(replay, i);
        const struct entry *entry = queue_entry(replay, i);
        /* One that a limit is known to stop can join no stand-in anyway. */
        bool limited = !entry->stand_in && entry->gate.limit && replay->now < entry->gate.until;
        if (!limited &&
            entry->rank <= planner->islands[planner->island_of[entry->bid.partition]].last_booked)
            stand_in_keep_apart(replay, entry->waiter);
    }
    for (int p = 0; p < planner->partition_count; p++)
        planner->islands[p].last_booked = 0;
}

/* Whether the pass has no more use for the partition's jobs. */
static bool is_closed(const struct planner *planner, int partition)
{
    const struct island *island = &planner->islands[planner->island_of[partition]];
    if (!planner->replay->site->cluster->scheduler.backfill)
        return planner->booked[partition];
    return island->done || (is_bounded(planner, island) &&
                            planner->attempts[partition] >= planner->replay->settings.plan_depth);
}

static guint count_open_partitions(const struct planner *planner)
{
    guint open = 0;
    for (int p = 0; p < planner->partition_count; p++)
        open += planner->replay->queued_in[p] && !is_closed(planner, p);
    return open;
}

void planner_pass(struct planner *planner)
{
    struct replay *replay = planner->replay;
    forecast_reset(&planner->forecast, replay->now);
    depth_mark(planner->depth);
    planner->hopeful_listed = false;
    for (int p = 0; p < planner->partition_count; p++) {
        planner->islands[p] = (struct island){0};
        planner->attempts[p] = planner->booked[p] = 0;
    }
    for (guint i = 0, open = count_open_partitions(planner); i < replay->queue->len && open; i++) {
        queue_fetch_ahead(replay, i);
        struct entry *entry = queue_entry(replay, i);
        if (is_closed(planner, entry->bid.partition))
            continue;
        if (may_attempt(planner, entry, true) && wants_booking(replay, entry))
            plan_entry(planner, entry, true);
        if (is_closed(planner, entry->bid.partition))
            open = count_open_partitions(planner);
    }
    keep_head_apart(planner);
}

static int by_rank(const void *a, const void *b)
{
    return COMPARE((*(struct entry *const *)a)->rank, (*(struct entry *const *)b)->rank);
}

void planner_add_newcomers(struct planner *planner)
{
    struct replay *replay = planner->replay;
    forecast_reset(&planner->forecast, replay->now);
    depth_mark(planner->depth);
    g_ptr_array_sort(replay->newcomers, by_rank);
    for (guint i = 0; i < replay->newcomers->len; i++) {
        struct entry *entry = g_ptr_array_index(replay->newcomers, i);
        const struct island *island = &planner->islands[planner->island_of[entry->bid.partition]];
        bool only_first = is_bounded(planner, island) || !replay->site->cluster->scheduler.backfill;
        if (!(only_first && has_booking_ahead(planner, entry)) && wants_booking(replay, entry))
            plan_entry(planner, entry, false);
    }
    keep_head_apart(planner);
}
