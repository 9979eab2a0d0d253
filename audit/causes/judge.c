#include "audit/causes/judge.h"

#include "audit/infer/self_audit.h"
#include "audit/replay/pool_news.h"

static const struct {
    bool (*applies)(struct trial *trial);
    bool needs_nodes;
} steps[] = {
    {cause_not_eligible, false},
    {cause_impossible_request, false},
    {cause_limit, false},
    {cause_license, false},
    {cause_scheduler_down, false},
    {cause_resources, true},
    {cause_reservation, true},
    {cause_topology, true},
    {cause_priority_reservation, true},
};

/* How far an entry gets: the step that stops it, or one of these. */
enum { COULD_START = G_N_ELEMENTS(steps), PLAN_STEP = COULD_START - 1, FIT_UNKNOWN = PLAN_STEP };

static void stop_listening(struct lane *lane)
{
    if (!lane->pool)
        return;
    pool_watch(lane, false);
    *lane_cell(lane, COLUMN_HEEDS_PLAN) = 0;
    lane_set_due(lane, NEVER);
}

static void open_trial(struct replay *replay, struct entry *entry, struct trial *trial)
{
    struct lane *lane = &entry->anywhere;
    struct ruling *ruling = &trial->verdict.ruling;
    trial_open(trial, replay, entry,
               (struct ruling){.cause = CAUSE_UNEXPLAINED, .fits = FITS_UNKNOWN, .certain = true});
    if (!lane->pool)
        return;
    ruling->fits = fit_test(&replay->supply, lane, BASIS_FREE, LAYOUT_ANY);
    ruling->certain = !entry->shape->estimated &&
                      !replay->history->audit->of_partition[entry->bid.partition].poor &&
                      fit_test(&replay->supply, lane, ruling->fits ? BASIS_SURE : BASIS_HOPED,
                               LAYOUT_ANY) == ruling->fits;
    trial_doubt(trial, !trial_within(trial, replay->site->sure));
}

/* Whether the same CPUs, as tasks that go anywhere, might be judged otherwise. */
static bool rests_on_layout(const struct ruling *ruling)
{
    if (ruling->cause == CAUSE_RESOURCES)
        return ruling->detail == DETAIL_FRAGMENTATION ||
               (ruling->detail == DETAIL_NODES_DOWN && ruling->finding);
    if (ruling->fits == FITS_NO)
        return ruling->finding && ruling->cause != CAUSE_IMPOSSIBLE_REQUEST;
    return ruling->cause == CAUSE_RESERVATION || ruling->cause == CAUSE_TOPOLOGY;
}

static int try_entry(struct replay *replay, struct entry *entry, struct trial *trial)
{
    struct ruling *ruling = &trial->verdict.ruling;
    int step = 0;
    open_trial(replay, entry, trial);
    _Pragma("GCC unroll 16") for (; step < COULD_START; step++)
    {
        if (steps[step].needs_nodes && ruling->fits == FITS_UNKNOWN) {
            ruling->certain = false;
            return FIT_UNKNOWN;
        }
        if (steps[step].applies(trial))
            break;
    }
    ruling->finding = entry->waiter->eligible &&
                      (ruling->fits == FITS_YES || ruling->cause == CAUSE_IMPOSSIBLE_REQUEST ||
                       (ruling->fits == FITS_NO && trial_enough_idle(trial)));
    trial_doubt(trial,
                ruling->certain && entry->shape->request.may_be_tasks && rests_on_layout(ruling));
    return step;
}

/* Of the entries as the row has them, or as submitted, the one that gets furthest. */
static int try_partitions(struct replay *replay, struct waiter *waiter, bool as_submitted,
                          struct trial *best)
{
    int furthest = NONE;
    int64_t until = NEVER;
    bool certain = true;
    for (struct entry *entry = waiter->entries; entry < waiter->entries + waiter->entry_count;
         entry++) {
        struct trial other;
        struct trial *trial = furthest == NONE ? best : &other;
        if (entry->bid.as_submitted != as_submitted)
            continue;
        int step = try_entry(replay, entry, trial);
        until = MIN(until, trial->until);
        certain &= trial->verdict.ruling.certain;
        if (trial != best &&
            (step > furthest || (step == furthest && trial->verdict.ruling.fits == FITS_YES &&
                                 (best->verdict.ruling.fits != FITS_YES ||
                                  (best->entry->unreached && !entry->unreached)))))
            *best = other;
        furthest = MAX(furthest, step);
    }
    best->until = until;
    best->verdict.ruling.certain = certain;
    return furthest;
}

static bool same_ruling(struct ruling a, struct ruling b)
{
    a.certain = b.certain;
    return ruling_equal(&a, &b);
}

/* When a job was edited is not stored. Unless snapshots date that, the request as submitted stands
 * where it explains a wait that the row leaves to the scheduler, and where it was impossible: the
 * edit then let the job start. */
static int try_requests(struct replay *replay, struct waiter *waiter, struct trial *trial)
{
    const struct cohort *cohort = waiter->cohort;
    int step = try_partitions(replay, waiter, false, trial);
    if (!waiter->entries[waiter->entry_count - 1].bid.as_submitted ||
        !trial_within(trial, (struct period){0, cohort->edited_by}))
        return step;
    struct trial submitted = {.replay = replay};
    bool unedited = trial_within(trial, (struct period){0, cohort->edited_after});
    int submitted_step = try_partitions(replay, waiter, true, &submitted);
    int64_t until = MIN(trial->until, submitted.until);
    if (unedited) {
        *trial = submitted;
        trial->until = until;
        return submitted_step;
    }
    bool agree = same_ruling(trial->verdict.ruling, submitted.verdict.ruling) &&
                 submitted.verdict.ruling.certain;
    if (!agree && (step >= PLAN_STEP ? submitted_step < step
                                     : cohort->started && submitted.verdict.ruling.cause ==
                                                              CAUSE_IMPOSSIBLE_REQUEST)) {
        *trial = submitted;
        step = submitted_step;
    }
    trial->until = until;
    trial_doubt(trial, !agree);
    return step;
}

/* The parts of a heterogeneous job start together, so one that could start waits for the others. */
static int try_components(struct replay *replay, const struct waiter *waiter, struct trial *trial)
{
    for (int32_t number = waiter->cohort->next_component;
         number != NONE && (uint32_t)number != waiter->number;
         number = history_cohort(replay->history, (uint32_t)number)->next_component) {
        struct waiter *other = replay_waiter(replay, (uint32_t)number);
        struct trial theirs = {.replay = replay, .until = NEVER};
        int step = other ? try_requests(replay, other, &theirs) : COULD_START;
        trial->until = MIN(trial->until, theirs.until);
        if (step != COULD_START) {
            trial->verdict = theirs.verdict;
            trial->verdict.facts.of_component = true;
            return step;
        }
    }
    return COULD_START;
}

struct trial judge_waiter(struct replay *replay, struct waiter *waiter, int64_t *could_start_since)
{
    const struct cohort *cohort = waiter->cohort;
    struct trial trial = {.replay = replay};
    for (int i = 0; i < waiter->entry_count; i++) {
        stop_listening(&waiter->entries[i].anywhere);
        stop_listening(&waiter->entries[i].unreserved);
    }
    int step = try_requests(replay, waiter, &trial);
    if (step == COULD_START && waiter->is_component)
        step = try_components(replay, waiter, &trial);

    /* By then it has its nodes, which therefore look taken. */
    if (waiter->eligible && cohort->prelude == PRELUDE_POWERING_UP &&
        trial_within(&trial, (struct period){cohort->prelude_start, NEVER})) {
        trial.verdict.ruling = (struct ruling){.detail = DETAIL_POWERING_UP,
                                               .cause = CAUSE_SCHEDULER,
                                               .fits = FITS_YES,
                                               .finding = true};
        step = NONE;
    }
    if (step != COULD_START || cause_scheduler_busy(&trial)) {
        *could_start_since = NEVER;
        return trial;
    }
    *could_start_since = MIN(*could_start_since, replay->now);
    if (!cause_traced(&trial, *could_start_since))
        cause_scheduler_cycle(&trial, *could_start_since);
    return trial;
}
