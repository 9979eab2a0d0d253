#include "audit/tally/dossiers.h"

#include "audit/causes/squad.h"
#include "audit/tally/joint_account.h"
#include "audit/tally/topics.h"

/* What is kept for each waiter and stand-in. */
struct dossier {
    struct capacity_seat seat; /* given up while it is in a squad */
    uint32_t
        oldest_stretch; /* for a stand-in: the earliest start among its members' present ones */
    bool shown;
    struct account account;
    struct joint_stake stake;   /* for a member */
    struct joint_account joint; /* for a stand-in */
};

static int64_t now_of(const struct auditor *auditor)
{
    return auditor->finished ? auditor->slice->period.end : auditor->sweep.replay->now;
}

static struct dossier *dossier_of(const struct waiter *waiter)
{
    return standing_of(waiter)->data;
}

static inline void bring_up(struct dossier *dossier, int64_t now)
{
    struct claimant *claimant = &dossier->seat.claimant;
    account_bring_up(&dossier->account, now);
    if (!claimant->is_earning)
        return;
    claimant_earn(claimant, now);
    account_earn(&dossier->account, claimant->earned);
    claimant->is_earning = claimant->claims;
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
static void end_squad_stretch(struct auditor *auditor, const struct waiter *stand_in,
                              const struct verdict *verdict, int64_t now)
{
    const struct squad *squad = standing_of(stand_in)->leads;
    struct dossier *shared = dossier_of(stand_in);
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

/* Members draw their seconds only now and then, too late to date a wait that the report quotes. */
static void date_for_members(const struct squad *squad, struct ruling ruling, int64_t now)
{
    for (guint i = 0; ruling.cause == CAUSE_UNEXPLAINED && i < squad->members->len; i++)
        account_clock(&dossier_of(g_ptr_array_index(squad->members, i))->account, ruling, now);
}

static struct dossier *open_dossier(struct auditor *auditor, const struct waiter *waiter)
{
    struct standing *standing = standing_of(waiter);
    struct dossier *dossier = standing->data;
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
}

static void on_change(void *context, struct waiter *waiter, const struct verdict *before)
{
    struct auditor *auditor = context;
    const struct standing *standing = standing_of(waiter);
    struct dossier *dossier = before ? standing->data : open_dossier(auditor, waiter);
    capacity_follow(&auditor->capacity, &dossier->seat, waiter);
    if (!before || ruling_equal(&before->ruling, &standing->verdict.ruling))
        return;
    bring_up(dossier, standing->since);
    if (standing->leads) {
        end_squad_stretch(auditor, waiter, before, standing->since);
        date_for_members(standing->leads, standing->verdict.ruling, standing->since);
    } else {
        end_stretch(auditor, waiter, before, dossier->account.stretch_start, standing->since);
    }
    account_switch(&dossier->account, standing->verdict.ruling, standing->since);
}

static void follow_tasks(struct auditor *auditor, const struct waiter *waiter)
{
    struct dossier *dossier = dossier_of(waiter);
    claimant_resize(&dossier->seat.claimant, waiter);
    capacity_follow(&auditor->capacity, &dossier->seat, waiter);
}

static void on_joining(void *context, struct waiter *member)
{
    struct auditor *auditor = context;
    struct dossier *dossier = dossier_of(member);
    const struct squad *squad = standing_of(member)->squad;
    struct dossier *shared = squad->members->len > 1 ? dossier_of(squad->stand_in)
                                                     : open_dossier(auditor, squad->stand_in);
    bring_up(dossier, now_of(auditor));
    settle_squad(squad, g_ptr_array_index(squad->members, 0), now_of(auditor));
    joint_account_read(&shared->joint, &dossier->stake, NULL);
    shared->account.tasks = squad->stand_in->tasks;
    shared->oldest_stretch = MIN(shared->oldest_stretch, dossier->account.stretch_start);
    capacity_dismiss(&auditor->capacity, &dossier->seat);
    follow_tasks(auditor, squad->stand_in);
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
        follow_tasks(auditor, squad->stand_in);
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
        follow_tasks(auditor, waiter);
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

struct observer dossiers_observer(struct auditor *auditor)
{
    return (struct observer){.context = auditor,
                             .departs = on_departure,
                             .changes = on_change,
                             .joins = on_joining,
                             .leaves = on_leaving,
                             .data_size = sizeof(struct dossier)};
}

/* An hour on, little of this is left in the cache. */
static void fetch_ahead(const struct replay *replay, guint index)
{
    if (index + 4 >= replay->waiters->len)
        return;
    const char *later = g_ptr_array_index(replay->waiters, index + 4);
    memory_fetch(later - replay->margin,
                 replay->margin + sizeof(struct waiter) + sizeof(struct entry) / 2);
    const struct account *account =
        &dossier_of(g_ptr_array_index(replay->waiters, index + 2))->account;
    memory_fetch(account->clocks, (size_t)account->count * sizeof *account->clocks);
    memory_fetch(account->sums, (size_t)account->count * sizeof *account->sums);
}

void dossiers_collect(struct auditor *auditor, int64_t end)
{
    const GPtrArray *waiters = auditor->sweep.replay->waiters;
    const GPtrArray *stand_ins = auditor->sweep.replay->stand_ins;
    for (guint i = 0; i < stand_ins->len; i++) {
        const struct squad *squad = standing_of(g_ptr_array_index(stand_ins, i))->leads;
        settle_squad(squad, g_ptr_array_index(squad->members, 0), end);
    }
    for (guint i = 0; i < waiters->len; i++) {
        fetch_ahead(auditor->sweep.replay, i);
        collect(auditor, g_ptr_array_index(waiters, i), end);
    }
}

void dossiers_close(struct auditor *auditor)
{
    auditor->finished = true;
    squads_disband(&auditor->sweep);
    const GPtrArray *waiters = auditor->sweep.replay->waiters;
    for (guint i = 0; i < waiters->len; i++) {
        struct waiter *waiter = g_ptr_array_index(waiters, i);
        take_leave(auditor,
                   &(struct departure){waiter, waiter->next_member,
                                       waiter->cohort->first_member + waiter->cohort->member_count},
                   0, auditor->slice->period.end);
    }
}
