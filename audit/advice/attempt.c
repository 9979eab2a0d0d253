#include "audit/advice/attempt.h"

#include "audit/advice/default_memory.h"
#include "audit/advice/partition_changes.h"
#include "audit/advice/request_changes.h"
#include "audit/advice/rule_changes.h"
#include "audit/infer/cohorts.h"
#include "audit/infer/self_audit.h"
#include "audit/replay/queue.h"

enum { MANY_CHANCES = 4 };

void attempt_init(struct attempt *attempt, const struct history *history, uint32_t number,
                  int cohort, const GArray *all_spells)
{
    const struct job_record *job = records_job(history->records, number);
    int64_t leave = job_leave(job);
    *attempt = (struct attempt){
        .job = number,
        .cohort = cohort,
        .period = {job->submit, MIN(leave, history->window.end)},
        .ending = leave > history->window.end ? ENDING_WAITING
                  : job_ran(job)              ? ENDING_STARTED
                                              : ENDING_CANCELLED,
        .spells = spells_of(all_spells, (uint32_t)cohort, leave),
    };
    ARRAY_FOREACH (struct spell, spell, attempt->spells) {
        enum cause cause = spell->verdict.ruling.cause;
        /* A long hold is not loaded, since the cluster's state makes no difference to it. */
        if (cause == CAUSE_NOT_ELIGIBLE && spell->period.start == history->window.start)
            spell->period.start = job->submit;
        attempt->seconds[cause] += period_seconds(spell->period);
        attempt->waited += cause == CAUSE_NOT_ELIGIBLE ? 0 : period_seconds(spell->period);
    }
}

void attempt_clear(struct attempt *attempt)
{
    g_array_unref(attempt->spells);
    g_clear_pointer(&attempt->rows, g_array_unref);
    g_clear_pointer(&attempt->reasons, g_array_unref);
    g_clear_pointer(&attempt->remedies, g_array_unref);
}

static enum cause cause_of(const struct reason_share *share)
{
    return share->longest->verdict.ruling.cause;
}

static bool still_holds(const struct attempt *attempt, const struct reason_share *share)
{
    return attempt->ending == ENDING_WAITING &&
           ruling_same_reason(&attempt_last_spell(attempt)->verdict.ruling,
                              &share->longest->verdict.ruling);
}

static int64_t weight_of(const struct attempt *attempt, const struct reason_share *share)
{
    bool with_missed = attempt->missed && cause_of(share) == CAUSE_SCHEDULER;
    return attempt->seconds[cause_of(share)] - (with_missed ? attempt->missed->seconds : 0);
}

static const struct reason_share *missed_chances(const struct attempt *attempt)
{
    ARRAY_FOREACH (const struct reason_share, share, attempt->reasons)
        if (share->longest->verdict.ruling.detail == DETAIL_CYCLE && share->spells >= MANY_CHANCES)
            return share;
    return NULL;
}

/* The longest reason within the cause that a report calls the main one. But what counts for a job
 * that cannot start as it stands is that; and for one that started as soon as it might, its hold.
 * Missed chances are no reason: what kept taking them away is. */
static const struct reason_share *main_reason(const struct attempt *attempt)
{
    const struct reason_share *best = NULL;
    const struct reason_share *hold = NULL;
    ARRAY_FOREACH (const struct reason_share, share, attempt->reasons) {
        enum cause cause = cause_of(share);
        if (cause == CAUSE_IMPOSSIBLE_REQUEST && still_holds(attempt, share))
            return share;
        if (cause == CAUSE_NOT_ELIGIBLE)
            hold = share;
        else if (share != attempt->missed &&
                 (!best || weight_of(attempt, share) > weight_of(attempt, best)))
            best = share;
    }
    bool prompt = !best || (best->longest->verdict.ruling.detail == DETAIL_CYCLE &&
                            best->seconds == attempt->waited);
    return hold && prompt ? hold : best ? best : attempt->missed;
}

static bool has_same_flaw(const struct entry *a, const struct entry *b)
{
    return a->impossibility.flaw == b->impossibility.flaw &&
           (a->impossibility.flaw != FLAW_LIMIT ||
            a->never_passes->rule.reason == b->never_passes->rule.reason);
}

static void find_alike(struct attempt *attempt, const struct subject *subject)
{
    const struct replay *replay = subject->replay;
    for (guint i = 0; i < replay->waiters->len; i++) {
        const struct waiter *other = g_ptr_array_index(replay->waiters, i);
        bool alike = other != subject->waiter && other->eligible;
        for (const struct entry *entry = other->entries;
             entry < other->entries + other->entry_count; entry++)
            alike &= !entry_is_real(entry) || has_same_flaw(entry, subject->entry);
        if (alike && attempt->alike_count++ < ALIKE_NAMED)
            attempt->alike[attempt->alike_count - 1] =
                history_member(replay->history, other->next_member)->job;
    }
}

/* Each kind of change is given for the first moment at which it helps, and again for the present.
 */
static void keep_new(struct attempt *attempt, const GArray *found)
{
    ARRAY_FOREACH (const struct remedy, remedy, found) {
        bool known = false;
        for (guint i = attempt->remedies->len; i-- > 0;) {
            const struct remedy *earlier = &ARRAY_DATA(attempt->remedies, struct remedy)[i];
            if (earlier->kind == remedy->kind && !earlier->outcome.starts && remedy->outcome.starts)
                g_array_remove_index(attempt->remedies, i);
            else
                known |= earlier->kind == remedy->kind;
        }
        if (!known || attempt_is_last_moment(attempt, remedy->time))
            g_array_append_vals(attempt->remedies, remedy, 1);
    }
}

static void seek_advice(struct attempt *attempt, const struct subject *subject, const GArray *bids,
                        const struct remedy *lifted)
{
    const struct job_record *job = records_job(subject->history->records, attempt->job);
    g_autoptr(GArray) found = ARRAY_NEW(struct remedy);

    if (!subject->entry->anywhere.pool || subject->verdict.ruling.cause >= CAUSE_SCHEDULER ||
        subject->verdict.ruling.traced || subject->verdict.facts.of_component)
        return;
    if (subject->history->audit->of_partition[subject->entry->bid.partition].poor) {
        attempt->advice_withheld = true;
        return;
    }
    attempt->advice_sought = true;
    request_changes_find(subject, job_ran(job) && job->end ? job->end - job->start : 0, found);
    partition_changes_find(subject, bids, found);
    if (lifted && lifted->outcome.starts && lifted->kind != REMEDY_KINDS)
        g_array_append_vals(found, lifted, 1);
    default_memory_find(subject, found);
    keep_new(attempt, found);
}

/* A limit that stopped the job at another time is not to be called innocent. */
static void drop_guilty_limits(struct attempt *attempt)
{
    struct scene *scene = &attempt->scene;
    int kept = 0;
    for (int i = 0; i < scene->roomy_limit_count; i++) {
        bool guilty = false;
        ARRAY_FOREACH (const struct spell, spell, attempt->spells)
            guilty |= spell->gauge == scene->roomy_limits[i].check.rule.gauge;
        if (!guilty)
            scene->roomy_limits[kept++] = scene->roomy_limits[i];
    }
    scene->roomy_limit_count = kept;
}

static void examine(struct attempt *attempt, const struct subject *subject, const GArray *bids,
                    bool is_scene)
{
    struct remedy lifted;
    bool has_rule = rule_changes_lift(subject, &lifted);
    if (is_scene) {
        attempt->has_scene = true;
        scene_observe(&attempt->scene, subject->replay, subject->waiter);
        drop_guilty_limits(attempt);
        attempt->has_second = has_rule && !lifted.outcome.starts &&
                              lifted.outcome.verdict.ruling.cause != CAUSE_UNEXPLAINED;
        if (attempt->has_second)
            attempt->second = lifted.outcome.verdict;
        if (subject->entry->impossibility.flaw &&
            attempt_is_last_moment(attempt, subject->replay->now))
            find_alike(attempt, subject);
    }
    seek_advice(attempt, subject, bids, has_rule ? &lifted : NULL);
}

static void visit(struct attempt *attempt, struct history *history, struct replay_settings settings,
                  int64_t time, bool is_scene)
{
    g_autoptr(GArray) bids = partition_changes_prepare(history, history_site_at(history, time),
                                                       records_job(history->records, attempt->job));
    g_autofree bool *watched = g_new0(bool, history->cohorts->len);
    struct sweep sweep;
    watched[attempt->cohort] = true;
    sweep_init(&sweep, history, time, settings, (struct observer){.watched = watched});
    struct waiter *waiter = replay_waiter(sweep.replay, (uint32_t)attempt->cohort);
    const struct standing *standing = standing_of(waiter);
    examine(attempt,
            &(struct subject){history, sweep.replay, waiter, standing->entry, standing->verdict},
            bids, is_scene);
    sweep_clear(&sweep);
}

static int64_t first_obstacle(const struct attempt *attempt)
{
    ARRAY_FOREACH (const struct spell, spell, attempt->spells)
        if (spell->verdict.ruling.cause != CAUSE_NOT_ELIGIBLE &&
            spell->verdict.ruling.cause < CAUSE_SCHEDULER)
            return spell->period.start;
    return NEVER;
}

void attempt_sum_up(struct attempt *attempt, const struct history *history)
{
    attempt->rows = timeline_fold(attempt->spells);
    attempt->reasons =
        timeline_reasons(ARRAY_DATA(attempt->spells, struct spell), attempt->spells->len);
    attempt->remedies = ARRAY_NEW(struct remedy);
    attempt->missed = missed_chances(attempt);
    attempt->main = main_reason(attempt);
    if (attempt->ending == ENDING_STARTED)
        attempt->release = release_find(history, attempt->job, attempt->spells);
}

void attempt_explain(struct attempt *attempt, struct history *history,
                     struct replay_settings settings)
{
    if (!attempt->main || cause_of(attempt->main) == CAUSE_NOT_ELIGIBLE)
        return;
    int64_t last = attempt->ending == ENDING_WAITING ? attempt->period.end - 1 : NEVER;
    int64_t typical = attempt->main->longest->period.start;
    int64_t scene = still_holds(attempt, attempt->main) ? last : typical;
    int64_t moments[] = {MIN(first_obstacle(attempt), typical), typical, last};
    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++)
        if (moments[i] != NEVER && (!i || moments[i] != moments[i - 1]))
            visit(attempt, history, settings, moments[i], moments[i] == scene);
}
