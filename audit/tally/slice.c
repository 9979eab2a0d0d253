#include "audit/tally/slice.h"

#include "audit/causes/squad.h"
#include "audit/replay/vector.h"
#include "audit/tally/account.h"
#include "audit/tally/capacity.h"
#include "audit/tally/joint_account.h"
#include "audit/tally/topics.h"

/* What is kept for each waiter and stand-in. */
struct dossier {
    struct capacity_seat seat; /* given up while it is in a squad */
    struct account account;
    bool shown;
    struct joint_stake stake;   /* for a member */
    struct joint_account joint; /* for a stand-in */
    uint32_t oldest_stretch;    /* the earliest start among its members' present stretches */
};

struct auditor {
    struct slice *slice;
    const struct tally *tally;
    const struct history *history;
    struct sweep sweep;
    struct capacity capacity;
    int64_t hour;
    bool finished;
    struct cell (*cells)[CAUSES];               /* of this hour, for each partition */
    int64_t (*hour_so_far)[RESOURCES][CLASSES]; /* for each node group */
    struct keyed topics;
};

static int64_t now_of(const struct auditor *auditor)
{
    return auditor->finished ? auditor->slice->period.end : auditor->sweep.replay->now;
}

static struct dossier *dossier_of(const struct waiter *waiter)
{
    return standing_of(waiter)->data;
}

static void bring_up(struct dossier *dossier, int64_t now)
{
    claimant_earn(&dossier->seat.claimant, now);
    account_bring_up(&dossier->account, now, dossier->seat.claimant.earned);
}

static void settle_squad(const struct squad *squad, const struct waiter *member, int64_t now)
{
    struct dossier *shared = dossier_of(squad->stand_in);
    bring_up(shared, now);
    joint_account_settle(&shared->joint, shared->account.tasks, &dossier_of(member)->account);
}

static void draw_from_squad(const struct waiter *member, int64_t now)
{
    struct dossier *dossier = dossier_of(member);
    const struct squad *squad = standing_of(member)->squad;
    joint_account_read(&dossier_of(squad->stand_in)->joint, &dossier->stake, &dossier->account);
    dossier->account.counted_until = (uint32_t)now;
}

/* A member's squad must have been settled. */
static void collect(struct auditor *auditor, const struct waiter *waiter, int64_t now)
{
    struct dossier *dossier = dossier_of(waiter);
    if (standing_of(waiter)->squad)
        draw_from_squad(waiter, now);
    else
        bring_up(dossier, now);
    if (!dossier->shown)
        return;
    const struct request *request = history_request(auditor->history, waiter->entries->bid.request);
    account_date(&dossier->account, auditor->history, waiter->number, request, &auditor->topics);
    account_collect(&dossier->account, request, auditor->cells[waiter->cohort->label],
                    &auditor->slice->totals);
}

static bool is_kept(const struct auditor *auditor, const struct ruling *ruling, int64_t start,
                    int64_t end)
{
    const struct tally_options *options = &auditor->tally->options;
    bool at_edge = start == auditor->slice->period.start || end == auditor->slice->period.end;
    return options->all_intervals || (at_edge && ruling->finding) ||
           stretch_is_listed(options, ruling, end - start);
}

static void end_stretch(struct auditor *auditor, const struct waiter *waiter,
                        const struct verdict *verdict, int64_t start, int64_t end)
{
    if (is_kept(auditor, &verdict->ruling, start, end) && dossier_of(waiter)->shown) {
        struct stretch stretch = {waiter->number, (uint32_t)start, (uint32_t)end, *verdict};
        g_array_append_val(auditor->slice->stretches, stretch);
    }
}

/* Members that joined in the middle of the squad's stretch had begun theirs at other times. */
static void end_squad_stretch(struct auditor *auditor, const struct squad *squad,
                              const struct verdict *verdict, int64_t now)
{
    struct dossier *shared = dossier_of(squad->stand_in);
    for (guint i = 0;
         is_kept(auditor, &verdict->ruling, shared->oldest_stretch, now) && i < squad->members->len;
         i++) {
        const struct waiter *member = g_ptr_array_index(squad->members, i);
        if (squad_unchanged_for(standing_of(member)))
            end_stretch(auditor, member, &standing_of(member)->verdict,
                        dossier_of(member)->account.stretch_start, now);
        else
            end_stretch(auditor, member, verdict, shared->account.stretch_start, now);
    }
    shared->oldest_stretch = (uint32_t)now;
}

static struct dossier *open_dossier(struct auditor *auditor, const struct waiter *waiter)
{
    struct standing *standing = standing_of(waiter);
    struct dossier *dossier = standing->data = g_new0(struct dossier, 1);
    if (!auditor->capacity.replay)
        capacity_init(&auditor->capacity, auditor->sweep.replay);
    capacity_enrol(&auditor->capacity, &dossier->seat);
    dossier->shown = !standing->leads && auditor->tally->shown[waiter->number];
    dossier->account.tasks = waiter->tasks;
    dossier->joint.account = &dossier->account;
    dossier->oldest_stretch = (uint32_t)standing->since;
    account_switch(&dossier->account, standing->verdict.ruling, standing->since);
    return dossier;
}

static void close_dossier(struct auditor *auditor, const struct waiter *waiter)
{
    struct dossier *dossier = dossier_of(waiter);
    if (dossier->shown)
        account_close(&dossier->account, waiter->number, auditor->slice->shares);
    capacity_dismiss(&auditor->capacity, &dossier->seat);
    account_clear(&dossier->account);
    g_free(dossier->joint.totals);
    g_free(dossier);
}

static void on_change(void *context, struct waiter *waiter, const struct standing *before)
{
    struct auditor *auditor = context;
    const struct standing *standing = standing_of(waiter);
    struct dossier *dossier = before ? standing->data : open_dossier(auditor, waiter);
    capacity_follow(&auditor->capacity, &dossier->seat, waiter);
    if (!before ||
        memcmp(&before->verdict.ruling, &standing->verdict.ruling, sizeof(struct ruling)) == 0)
        return;
    bring_up(dossier, standing->since);
    if (standing->leads)
        end_squad_stretch(auditor, standing->leads, &before->verdict, standing->since);
    else
        end_stretch(auditor, waiter, &before->verdict, dossier->account.stretch_start,
                    standing->since);
    account_switch(&dossier->account, standing->verdict.ruling, standing->since);
}

static void on_joining(void *context, struct waiter *member)
{
    struct auditor *auditor = context;
    struct dossier *dossier = dossier_of(member);
    const struct squad *squad = standing_of(member)->squad;
    struct dossier *shared = dossier_of(squad->stand_in) ? dossier_of(squad->stand_in)
                                                         : open_dossier(auditor, squad->stand_in);
    bring_up(dossier, now_of(auditor));
    settle_squad(squad, g_ptr_array_index(squad->members, 0), now_of(auditor));
    joint_account_read(&shared->joint, &dossier->stake, NULL);
    shared->account.tasks = squad->stand_in->tasks;
    shared->oldest_stretch = MIN(shared->oldest_stretch, dossier->account.stretch_start);
    capacity_dismiss(&auditor->capacity, &dossier->seat);
    capacity_follow(&auditor->capacity, &shared->seat, squad->stand_in);
}

static void on_leaving(void *context, struct waiter *member)
{
    struct auditor *auditor = context;
    struct dossier *dossier = dossier_of(member);
    const struct standing *standing = standing_of(member);
    const struct squad *squad = standing->squad;
    struct dossier *shared = dossier_of(squad->stand_in);
    uint32_t start = (squad_unchanged_for(standing) ? dossier : shared)->account.stretch_start;
    settle_squad(squad, member, now_of(auditor));
    draw_from_squad(member, now_of(auditor));
    g_free(dossier->stake.readings);
    dossier->stake = (struct joint_stake){0};
    account_switch(&dossier->account, standing->verdict.ruling, now_of(auditor));
    dossier->account.stretch_start = start;

    capacity_enrol(&auditor->capacity, &dossier->seat);
    capacity_follow(&auditor->capacity, &dossier->seat, member);
    shared->account.tasks = squad->stand_in->tasks;
    if (squad->members->len)
        capacity_follow(&auditor->capacity, &shared->seat, squad->stand_in);
    else
        close_dossier(auditor, squad->stand_in);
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
    end_stretch(auditor, waiter, &standing_of(waiter)->verdict, dossier->account.stretch_start,
                now);
    close_dossier(auditor, waiter);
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
    const GPtrArray *stand_ins = auditor->sweep.replay->stand_ins;
    for (guint i = 0; i < stand_ins->len; i++) {
        const struct squad *squad = standing_of(g_ptr_array_index(stand_ins, i))->leads;
        settle_squad(squad, g_ptr_array_index(squad->members, 0), end);
    }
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
               (struct observer){.context = &auditor,
                                 .departs = on_departure,
                                 .changes = on_change,
                                 .joins = on_joining,
                                 .leaves = on_leaving});
    struct replay *replay = auditor.sweep.replay;
    if (!auditor.capacity.replay)
        capacity_init(&auditor.capacity, replay);

    do {
        int64_t next = replay_next_time(replay);
        count_period(&auditor, (struct period){replay->now, MIN(next, slice->period.end)},
                     auditor.sweep.changed || replay->nodes_changed ||
                         replay->supply.plan.made_at == replay->now);
    } while (sweep_step(&auditor.sweep, slice->period.end));

    auditor.finished = true;
    squads_disband(&auditor.sweep);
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
