#include "audit/tally/slice.h"

#include "audit/replay/vector.h"
#include "audit/tally/capacity.h"

enum { SHARES_AT_FIRST = 4 };

/* What is kept for a waiter that is shown. */
struct account {
    struct member_wait wait; /* of a member that has stayed so far */
    int64_t counted_until;
    uint64_t tasks;
    uint64_t cpus, gpus; /* that each task asks for */
    struct stretch stretch;
    struct share_of_wait *shares, *share;
    int share_count;
};

/* Task-, CPU- and GPU-seconds of one partition and cause, in the present hour. */
struct cell {
    uint64_t rates[3], sums[3];
    int64_t counted_until;
};

struct auditor {
    struct slice *slice;
    const struct tally *tally;
    const struct history *history;
    struct sweep sweep;
    struct capacity capacity;
    int64_t hour;
    struct cell (*cells)[CAUSES];               /* for each partition */
    int64_t (*hour_so_far)[RESOURCES][CLASSES]; /* for each node group */
    int64_t now;
};

static void bring_cell_to(struct cell *cell, int64_t time)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cell->sums); i++)
        cell->sums[i] += cell->rates[i] * (uint64_t)(time - cell->counted_until);
    cell->counted_until = time;
}

static void count_tasks(struct auditor *auditor, const struct waiter *waiter,
                        const struct account *account, int64_t tasks)
{
    struct cell *cell =
        &auditor->cells[waiter->cohort->label][account->stretch.verdict.ruling.cause];
    bring_cell_to(cell, auditor->now);
    cell->rates[0] += (uint64_t)tasks;
    cell->rates[1] += (uint64_t)tasks * account->cpus;
    cell->rates[2] += (uint64_t)tasks * account->gpus;
}

static void bring_account_up(struct auditor *auditor, struct account *account)
{
    const struct ruling *ruling = &account->stretch.verdict.ruling;
    struct waiting_totals *totals = &auditor->slice->totals;
    uint32_t seconds = (uint32_t)(auditor->now - account->counted_until);
    account->counted_until = auditor->now;
    account->wait.by_cause[ruling->cause] += seconds;
    account->share->seconds += seconds * account->tasks;
    if (ruling->cause == CAUSE_NOT_ELIGIBLE)
        return;
    account->wait.fitted += ruling->fits == FITS_YES ? seconds : 0;
    totals->all += seconds * account->tasks;
    totals->inferred += ruling->certain ? 0 : seconds * account->tasks;
    totals->findings += ruling->finding ? seconds * account->tasks : 0;
}

static void end_stretch(struct auditor *auditor, struct account *account)
{
    struct slice *slice = auditor->slice;
    struct stretch *stretch = &account->stretch;
    const struct tally_options *options = &auditor->tally->options;
    bool at_edge = stretch->start == slice->period.start || auditor->now == slice->period.end;
    stretch->end = (uint32_t)auditor->now;
    if (options->all_intervals || (at_edge && stretch->verdict.ruling.finding) ||
        stretch_is_listed(options, &stretch->verdict.ruling, stretch->end - stretch->start))
        g_array_append_val(slice->stretches, *stretch);
}

static struct share_of_wait *find_share(struct account *account, uint32_t cohort,
                                        struct ruling ruling, int64_t now)
{
    ruling.certain = ruling.finding = ruling.traced = false;
    if (ruling.blocker_kind == BLOCKER_JOB)
        ruling.blocker = ruling.blocker_kind = 0;
    for (int i = 0; i < account->share_count; i++)
        if (memcmp(&account->shares[i].ruling, &ruling, sizeof ruling) == 0)
            return &account->shares[i];
    if (account->share_count % SHARES_AT_FIRST == 0)
        account->shares =
            g_renew(struct share_of_wait, account->shares, account->share_count + SHARES_AT_FIRST);
    account->shares[account->share_count] =
        (struct share_of_wait){.cohort = cohort, .first = (uint32_t)now, .ruling = ruling};
    return &account->shares[account->share_count++];
}

static struct account *open_account(const struct auditor *auditor, const struct waiter *waiter)
{
    const struct request *request = history_request(auditor->history, waiter->entries->bid.request);
    struct account *account = g_new0(struct account, 1);
    account->counted_until = auditor->now;
    account->tasks = waiter->tasks;
    account->cpus = (uint64_t)request->cpus;
    account->gpus = (uint64_t)request->gpus;
    return account;
}

static void on_change(void *context, struct waiter *waiter, const struct standing *before)
{
    struct auditor *auditor = context;
    struct standing *standing = standing_of(waiter);
    struct account *account = standing->data;
    auditor->now = auditor->sweep.replay->now;
    if (!auditor->capacity.replay)
        capacity_init(&auditor->capacity, auditor->sweep.replay);
    if (!before || before->entry != standing->entry ||
        before->verdict.ruling.cause != standing->verdict.ruling.cause ||
        claims_admit(before) != claims_admit(standing)) {
        if (before)
            capacity_follow(&auditor->capacity, waiter, before, -1);
        capacity_follow(&auditor->capacity, waiter, standing, 1);
    }
    if (!auditor->tally->shown[waiter->number] ||
        (before &&
         memcmp(&before->verdict.ruling, &standing->verdict.ruling, sizeof(struct ruling)) == 0))
        return;
    if (account) {
        bring_account_up(auditor, account);
        count_tasks(auditor, waiter, account, -(int64_t)account->tasks);
        end_stretch(auditor, account);
    } else {
        account = standing->data = open_account(auditor, waiter);
    }
    account->stretch =
        (struct stretch){waiter->number, (uint32_t)auditor->now, 0, standing->verdict};
    account->share = find_share(account, waiter->number, standing->verdict.ruling, auditor->now);
    count_tasks(auditor, waiter, account, (int64_t)account->tasks);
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
                       uint64_t tasks_left)
{
    struct account *account = standing_of(departure->waiter)->data;
    if (!account)
        return;
    bring_account_up(auditor, account);
    count_tasks(auditor, departure->waiter, account, (int64_t)tasks_left - (int64_t)account->tasks);
    credit_members(auditor, account, departure->first_member, departure->end_member);
    account->tasks = tasks_left;
    if (tasks_left)
        return;
    end_stretch(auditor, account);
    g_array_append_vals(auditor->slice->shares, account->shares, (guint)account->share_count);
    g_free(account->shares);
    g_free(account);
}

static void on_departure(void *context, const struct departure *departure)
{
    struct auditor *auditor = context;
    struct waiter *waiter = departure->waiter;
    auditor->now = auditor->sweep.replay->now;
    if (!waiter->tasks)
        capacity_follow(&auditor->capacity, waiter, standing_of(waiter), -1);
    take_leave(auditor, departure, waiter->tasks);
}

static void close_hour(struct auditor *auditor, int64_t end)
{
    const struct history *history = auditor->history;
    uint32_t hour = (uint32_t)auditor->hour;
    for (uint32_t p = 0; p < keyed_count(&history->partitions); p++) {
        for (int cause = 0; cause < CAUSES; cause++) {
            struct cell *cell = &auditor->cells[p][cause];
            bring_cell_to(cell, end);
            struct waiting_hour row = {hour,          (uint16_t)p,   (uint16_t)cause,
                                       cell->sums[0], cell->sums[1], cell->sums[2]};
            if (row.seconds)
                g_array_append_val(auditor->slice->waiting, row);
            memset(cell->sums, 0, sizeof cell->sums);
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
        ARRAY_FOREACH (const struct claim, claim, capacity->claims.list) {
            struct account *account = standing_of(claim->waiter)->data;
            for (int r = 0; r < RESOURCES && account; r++)
                account->share->claimed[r] += (uint64_t)(claim->amounts[r] * (end - time));
        }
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
    sweep_init(&auditor.sweep, history, slice->period.start, tally->options.replay,
               (struct observer){&auditor, on_departure, on_change, NULL});
    struct replay *replay = auditor.sweep.replay;
    if (!auditor.capacity.replay)
        capacity_init(&auditor.capacity, replay);

    do {
        int64_t next = replay_next_time(replay);
        count_period(&auditor, (struct period){replay->now, MIN(next, slice->period.end)},
                     auditor.sweep.changed || replay->nodes_changed);
    } while (sweep_step(&auditor.sweep, slice->period.end));

    auditor.now = slice->period.end;
    for (guint i = 0; i < replay->waiters->len; i++) {
        struct waiter *waiter = g_ptr_array_index(replay->waiters, i);
        take_leave(&auditor,
                   &(struct departure){waiter, waiter->next_member,
                                       waiter->cohort->first_member + waiter->cohort->member_count},
                   0);
    }
    capacity_clear(&auditor.capacity);
    sweep_clear(&auditor.sweep);
    g_free(auditor.cells);
    g_free(auditor.hour_so_far);
}
