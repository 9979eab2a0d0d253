#include "audit/advice/overview.h"

#include "audit/advice/spells.h"
#include "audit/infer/self_audit.h"
#include "audit/replay/queue.h"
#include "audit/tally/capacity.h"
#include "audit/tally/shown.h"

static uint64_t *kinds_shown(const struct replay *replay, const struct filter *filter)
{
    const struct site *site = replay->site;
    uint64_t *kinds = bitset_new(site->kind_count);
    for (int k = 0; site->described && !filter->partitions && k < site->kind_count; k++)
        bitset_put(kinds, k, true);
    for (const char *const *name = filter->partitions; site->described && name && *name; name++) {
        int partition = history_find_partition(replay->history, *name);
        if (partition != NONE)
            BITSET_FOREACH (k, site->partitions[partition].kinds, site->kind_count)
                bitset_put(kinds, k, true);
    }
    return kinds;
}

static void count_capacity(struct overview *overview, struct replay *replay, const uint64_t *kinds)
{
    g_autofree struct capacity_seat *seats = g_new0(struct capacity_seat, replay->waiters->len + 1);
    g_autofree bool *counted = g_new0(bool, replay->history->groups->len + 1);
    struct capacity capacity;
    capacity_init(&capacity, replay);
    for (guint i = 0; i < replay->waiters->len; i++) {
        capacity_enrol(&capacity, &seats[i]);
        capacity_follow(&capacity, &seats[i], g_ptr_array_index(replay->waiters, i));
    }
    capacity_settle(&capacity, replay->now);
    BITSET_FOREACH (k, kinds, replay->site->kind_count) {
        int group = replay->site->kinds[k].group;
        for (int r = 0; r < RESOURCES && !counted[group]; r++) {
            for (int c = 0; c < CLASSES; c++) {
                overview->capacity[r][c] += capacity.now[group][r][c];
                overview->size[r] += capacity.now[group][r][c];
            }
        }
        counted[group] = true;
    }
    for (guint i = 0; i < replay->waiters->len; i++)
        capacity_dismiss(&capacity, &seats[i]);
    capacity_clear(&capacity);
}

static int reason_for(struct overview *overview, const struct verdict *verdict)
{
    int number = 0;
    ARRAY_FOREACH (struct queue_reason, reason, overview->reasons) {
        if (ruling_same_reason(&reason->verdict.ruling, &verdict->ruling)) {
            reason->several_blockers |= reason->verdict.ruling.blocker != verdict->ruling.blocker;
            return number;
        }
        number++;
    }
    struct queue_reason fresh = {*verdict, .certain = true};
    g_array_append_val(overview->reasons, fresh);
    return number;
}

struct listing {
    struct overview *overview;
    const struct filter *filter;
    struct keyed users; /* by reason and user */
};

static int by_job(const void *a, const void *b)
{
    return COMPARE(((const struct queued *)a)->job, ((const struct queued *)b)->job);
}

static void list_members(struct overview *overview, const struct waiter *waiter,
                         struct queued queued)
{
    const struct cohort *cohort = waiter->cohort;
    g_autoptr(GArray) members = ARRAY_NEW(struct queued);
    for (uint32_t m = waiter->next_member; m < cohort->first_member + cohort->member_count; m++) {
        queued.job = history_member(overview->history, m)->job;
        queued.tasks = history_member(overview->history, m)->tasks;
        g_array_append_val(members, queued);
    }
    g_array_sort(members, by_job);
    ARRAY_FOREACH (struct queued, member, members) {
        member->place = queued.place;
        queued.place += queued.place ? member->tasks : 0;
    }
    g_array_append_vals(overview->queue, members->data, members->len);
}

static void list_waiter(struct listing *listing, const struct waiter *waiter, int64_t place)
{
    struct overview *overview = listing->overview;
    const struct history *history = overview->history;
    const struct job_record *job = cohort_job(history, waiter->cohort);
    const struct standing *standing = standing_of(waiter);
    if (!filter_shows(listing->filter, history, job))
        return;
    uint32_t key[] = {(uint32_t)reason_for(overview, &standing->verdict), job->user};
    struct queue_reason *reason = &ARRAY_DATA(overview->reasons, struct queue_reason)[key[0]];
    int64_t fitting =
        waiter->eligible && standing->verdict.ruling.fits == FITS_YES ? waiter->tasks : 0;
    bool added = false;
    keyed_number(&listing->users, key, sizeof key, &added);
    reason->users += added;
    reason->jobs += waiter->tasks;
    reason->cpus +=
        (int64_t)waiter->tasks * history_request(history, waiter->entries->bid.request)->cpus;
    reason->fitting += fitting;
    reason->certain &= standing->verdict.ruling.certain;
    overview->fitting += fitting;
    *(waiter->eligible ? &overview->waiting : &overview->not_eligible) += waiter->tasks;
    list_members(overview, waiter,
                 (struct queued){0, waiter->number, 0, place, standing->entry->priority,
                                 standing->verdict, (int)key[0]});
}

static int by_cohort(const void *a, const void *b)
{
    return COMPARE((*(struct waiter *const *)a)->number, (*(struct waiter *const *)b)->number);
}

/* A job that waits in several partitions takes the best of its places. */
static void list_queue(struct overview *overview, const struct replay *replay,
                       const struct filter *filter)
{
    struct listing listing = {overview, filter, {0}};
    g_autofree bool *listed = g_new0(bool, replay->waiters->len + 1);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    int64_t place = 1;
    keyed_init(&listing.users, sizeof(bool));
    for (guint i = 0; i < replay->queue->len; i++) {
        const struct entry *entry = queue_entry(replay, i);
        if (!entry->is_real || listed[entry->waiter->position])
            continue;
        listed[entry->waiter->position] = true;
        list_waiter(&listing, entry->waiter, place);
        place += entry->waiter->tasks;
    }
    for (guint i = 0; i < replay->waiters->len; i++)
        if (!listed[i])
            g_ptr_array_add(others, replay->waiters->pdata[i]);
    g_ptr_array_sort(others, by_cohort);
    for (guint i = 0; i < others->len; i++)
        list_waiter(&listing, others->pdata[i], 0);
    keyed_clear(&listing.users);
}

void overview_init(struct overview *overview, const struct history *history, int64_t time,
                   const struct filter *filter, struct replay_settings settings)
{
    struct sweep sweep;
    sweep_init(&sweep, history, time, settings, (struct observer){0});
    g_autofree uint64_t *kinds = kinds_shown(sweep.replay, filter);
    *overview = (struct overview){
        .history = history,
        .time = time,
        .described = sweep.replay->site->described,
        .doubtful = history->audit->total.poor,
        .nodes = node_states_gather(sweep.replay, kinds),
        .limits = tight_limits_find(sweep.replay, filter),
        .running = ARRAY_NEW(uint32_t),
        .queue = ARRAY_NEW(struct queued),
        .reasons = ARRAY_NEW(struct queue_reason),
    };
    for (uint32_t r = 0; r < history_run_count(history); r++) {
        const struct run *run = history_run(history, r);
        if (run->start <= time && run->end > time &&
            filter_shows(filter, history, records_job(history->records, run->job)))
            g_array_append_val(overview->running, r);
    }
    list_queue(overview, sweep.replay, filter);
    count_capacity(overview, sweep.replay, kinds);
    sweep_clear(&sweep);
}

void overview_clear(struct overview *overview)
{
    GArray *arrays[] = {overview->nodes, overview->limits, overview->running, overview->queue,
                        overview->reasons};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
}
