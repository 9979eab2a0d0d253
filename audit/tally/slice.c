#include "audit/tally/slice.h"

#include "audit/replay/vector.h"
#include "audit/tally/account.h"
#include "audit/tally/capacity.h"
#include "audit/tally/topics.h"

/* What is kept for each waiter. The account stays empty unless it is shown. */
struct dossier {
    struct capacity_seat seat;
    struct account account;
};

struct auditor {
    struct slice *slice;
    const struct tally *tally;
    const struct history *history;
    struct sweep sweep;
    struct capacity capacity;
    int64_t hour;
    struct cell (*cells)[CAUSES];               /* of this hour, for each partition */
    int64_t (*hour_so_far)[RESOURCES][CLASSES]; /* for each node group */
    struct keyed topics;
};

static void collect(struct auditor *auditor, const struct waiter *waiter, int64_t now)
{
    struct dossier *dossier = standing_of(waiter)->data;
    if (!dossier->account.share)
        return;
    account_bring_up(&dossier->account, now, dossier->seat.claimant.earned);
    const struct request *request = history_request(auditor->history, waiter->entries->bid.request);
    account_date(&dossier->account, auditor->history, waiter->number, request, &auditor->topics);
    account_collect(&dossier->account, request, auditor->cells[waiter->cohort->label],
                    &auditor->slice->totals);
}

static void end_stretch(struct auditor *auditor, const struct waiter *waiter,
                        const struct verdict *verdict, int64_t now)
{
    struct slice *slice = auditor->slice;
    const struct tally_options *options = &auditor->tally->options;
    uint32_t start = ((const struct dossier *)standing_of(waiter)->data)->account.stretch_start;
    bool at_edge = start == slice->period.start || now == slice->period.end;
    if (options->all_intervals || (at_edge && verdict->ruling.finding) ||
        stretch_is_listed(options, &verdict->ruling, now - start)) {
        struct stretch stretch = {waiter->number, start, (uint32_t)now, *verdict};
        g_array_append_val(slice->stretches, stretch);
    }
}

static void open_dossier(struct auditor *auditor, struct waiter *waiter)
{
    struct standing *standing = standing_of(waiter);
    struct dossier *dossier = standing->data = g_new0(struct dossier, 1);
    if (!auditor->capacity.replay)
        capacity_init(&auditor->capacity, auditor->sweep.replay);
    capacity_enrol(&auditor->capacity, &dossier->seat);
    dossier->account.tasks = waiter->tasks;
    if (auditor->tally->shown[waiter->number])
        account_switch(&dossier->account, standing->verdict.ruling, standing->since);
}

static void on_change(void *context, struct waiter *waiter, const struct standing *before)
{
    struct auditor *auditor = context;
    const struct standing *standing = standing_of(waiter);
    if (!before)
        open_dossier(auditor, waiter);
    struct dossier *dossier = standing->data;
    capacity_follow(&auditor->capacity, &dossier->seat, waiter);
    if (!before || !dossier->account.share ||
        memcmp(&before->verdict.ruling, &standing->verdict.ruling, sizeof(struct ruling)) == 0)
        return;
    account_bring_up(&dossier->account, standing->since, dossier->seat.claimant.earned);
    end_stretch(auditor, waiter, &before->verdict, standing->since);
    account_switch(&dossier->account, standing->verdict.ruling, standing->since);
}

/* A member that waits across slices is added to from several threads. */
static void credit_members(const struct auditor *auditor, const struct account *account,
                           uint32_t first, uint32_t end)
{
    for (struct member_wait *wait = auditor->tally->waits + first;
         wait < auditor->tally->waits + end; wait++) {
        for (int cause = 0; cause < CAUSES; cause++)
            if (account->wait.by_cause[cause])
                __atomic_fetch_add(&wait->by_cause[cause], account->wait.by_cause[cause],
                                   __ATOMIC_RELAXED);
        if (account->wait.fitted)
            __atomic_fetch_add(&wait->fitted, account->wait.fitted, __ATOMIC_RELAXED);
    }
}

static void take_leave(struct auditor *auditor, const struct departure *departure,
                       uint32_t tasks_left, int64_t now)
{
    const struct waiter *waiter = departure->waiter;
    struct dossier *dossier = standing_of(waiter)->data;
    collect(auditor, waiter, now);
    credit_members(auditor, &dossier->account, departure->first_member, departure->end_member);
    dossier->account.tasks = tasks_left;
    if (tasks_left) {
        capacity_follow(&auditor->capacity, &dossier->seat, waiter);
        return;
    }
    if (dossier->account.share)
        end_stretch(auditor, waiter, &standing_of(waiter)->verdict, now);
    account_close(&dossier->account, waiter->number, auditor->slice->shares);
    capacity_dismiss(&auditor->capacity, &dossier->seat);
    g_free(dossier);
}

static void on_departure(void *context, const struct departure *departure)
{
    struct auditor *auditor = context;
    take_leave(auditor, departure, departure->waiter->tasks, auditor->sweep.replay->now);
}

static void close_hour(struct auditor *auditor, int64_t end)
{
    const struct history *history = auditor->history;
    uint32_t hour = (uint32_t)auditor->hour;
    const GPtrArray *waiters = auditor->sweep.replay->waiters;
    for (guint i = 0; i < waiters->len; i++)
        collect(auditor, g_ptr_array_index(waiters, i), end);
    for (uint32_t p = 0; p < keyed_count(&history->partitions); p++) {
        for (int cause = 0; cause < CAUSES; cause++) {
            struct cell *cell = &auditor->cells[p][cause];
            struct waiting_hour row = {hour,          (uint16_t)p,       (uint16_t)cause,
                                       cell->seconds, cell->cpu_seconds, cell->gpu_seconds};
            if (row.seconds)
                g_array_append_val(auditor->slice->waiting, row);
            *cell = (struct cell){0};
        }
    }
    for (guint group = 0; group < history->groups->len; group++) {
        for (int r = 0; r < RESOURCES; r++) {
            for (int c = 0; c < CLASSES; c++) {
                struct capacity_hour row = {hour, (uint16_t)group, (uint8_t)r, (uint8_t)c,
                                            auditor->hour_so_far[group][r][c]};
                if (row.seconds)
                    g_array_append_val(auditor->slice->capacity, row);
                auditor->hour_so_far[group][r][c] = 0;
            }
        }
    }
    topics_close_hour(&auditor->topics, hour, auditor->slice->topics);
    auditor->hour += HOUR;
}

VECTORISED static void add_scaled(int64_t *restrict sums, const int64_t *restrict rates,
                                  size_t count, int64_t seconds)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += rates[i] * seconds;
}

/* Counts the state, which stands throughout the period. */
static void count_period(struct auditor *auditor, struct period period, bool changed)
{
    struct capacity *capacity = &auditor->capacity;
    for (int64_t time = period.start; time < period.end; changed = false) {
        if (changed || time >= capacity->until)
            capacity_settle(capacity, time);
        int64_t end = MIN(period.end, MIN(capacity->until, auditor->hour + HOUR));
        add_scaled((int64_t *)auditor->hour_so_far, (const int64_t *)capacity->now,
                   (size_t)auditor->history->groups->len * RESOURCES * CLASSES, end - time);
        ARRAY_FOREACH (const struct claim, claim, capacity->claims.list)
            for (int r = 0; r < RESOURCES; r++)
                claim->claimant->earned[r] += (uint64_t)(claim->amounts[r] * (end - time));
        if (end == auditor->hour + HOUR || end == auditor->slice->period.end)
            close_hour(auditor, end);
        time = end;
    }
}

void slice_run(struct slice *slice, const struct tally *tally)
{
    const struct history *history = tally->history;
    struct auditor auditor = {
        .slice = slice,
        .tally = tally,
        .history = history,
        .hour = tally_hour(history, slice->period.start),
        .cells = g_malloc0_n(keyed_count(&history->partitions), sizeof *auditor.cells),
        .hour_so_far = g_malloc0_n(history->groups->len, sizeof *auditor.hour_so_far),
    };
    keyed_init(&auditor.topics, sizeof(struct topic_hour));
    sweep_init(&auditor.sweep, history, slice->period.start, tally->options.replay,
               (struct observer){&auditor, on_departure, on_change, NULL});
    struct replay *replay = auditor.sweep.replay;
    if (!auditor.capacity.replay)
        capacity_init(&auditor.capacity, replay);

    do {
        int64_t next = replay_next_time(replay);
        count_period(&auditor, (struct period){replay->now, MIN(next, slice->period.end)},
                     auditor.sweep.changed || replay->nodes_changed ||
                         replay->supply.plan.made_at == replay->now);
    } while (sweep_step(&auditor.sweep, slice->period.end));

    for (guint i = 0; i < replay->waiters->len; i++) {
        struct waiter *waiter = g_ptr_array_index(replay->waiters, i);
        take_leave(&auditor,
                   &(struct departure){waiter, waiter->next_member,
                                       waiter->cohort->first_member + waiter->cohort->member_count},
                   0, slice->period.end);
    }
    capacity_clear(&auditor.capacity);
    sweep_clear(&auditor.sweep);
    keyed_clear(&auditor.topics);
    g_free(auditor.cells);
    g_free(auditor.hour_so_far);
}
