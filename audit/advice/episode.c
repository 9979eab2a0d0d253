#include "audit/advice/episode.h"

#include "audit/advice/default_memory.h"
#include "audit/advice/partition_changes.h"
#include "audit/advice/request_changes.h"
#include "audit/advice/rule_changes.h"
#include "audit/infer/cohorts.h"
#include "audit/infer/self_audit.h"
#include "audit/replay/queue.h"

enum { MANY_CHANCES = 4 };

void episode_init(struct episode *episode, const struct history *history, uint32_t number,
                  int cohort, const GArray *all_spells)
{
    const struct job_record *job = records_job(history->records, number);
    int64_t leave = job_leave(job);
    *episode = (struct episode){
        .job = number,
        .cohort = cohort,
        .period = {job->submit, MIN(leave, history->window.end)},
        .ending = leave > history->window.end ? ENDING_WAITING
                  : job_ran(job)              ? ENDING_STARTED
                                              : ENDING_CANCELLED,
        .spells = spells_of(all_spells, (uint32_t)cohort, leave),
    };
    ARRAY_FOREACH (struct spell, spell, episode->spells) {
        enum cause cause = spell->verdict.ruling.cause;
        /* A long hold is not loaded, since the cluster's state makes no difference to it. */
        if (cause == CAUSE_NOT_ELIGIBLE && spell->period.start == history->window.start)
            spell->period.start = job->submit;
        episode->seconds[cause] += period_seconds(spell->period);
        episode->waited += cause == CAUSE_NOT_ELIGIBLE ? 0 : period_seconds(spell->period);
    }
}

void episode_clear(struct episode *episode)
{
    g_array_unref(episode->spells);
    g_clear_pointer(&episode->rows, g_array_unref);
    g_clear_pointer(&episode->reasons, g_array_unref);
    g_clear_pointer(&episode->remedies, g_array_unref);
}

static enum cause cause_of(const struct reason_share *share)
{
    return share->longest->verdict.ruling.cause;
}

static bool still_holds(const struct episode *episode, const struct reason_share *share)
{
    return episode->ending == ENDING_WAITING &&
           ruling_same_reason(&episode_last_spell(episode)->verdict.ruling,
                              &share->longest->verdict.ruling);
}

static int64_t weight_of(const struct episode *episode, const struct reason_share *share)
{
    bool with_missed = episode->missed && cause_of(share) == CAUSE_SCHEDULER;
    return episode->seconds[cause_of(share)] - (with_missed ? episode->missed->seconds : 0);
}

static const struct reason_share *missed_chances(const struct episode *episode)
{
    ARRAY_FOREACH (const struct reason_share, share, episode->reasons)
        if (share->longest->verdict.ruling.detail == DETAIL_CYCLE && share->spells >= MANY_CHANCES)
            return share;
    return NULL;
}

/* The longest reason within the cause that a report calls the main one. But what counts for a job
 * that cannot start as it stands is that; and for one that started as soon as it might, its hold.
 * Missed chances are no reason: what kept taking them away is. */
static const struct reason_share *main_reason(const struct episode *episode)
{
    const struct reason_share *best = NULL;
    const struct reason_share *hold = NULL;
    ARRAY_FOREACH (const struct reason_share, share, episode->reasons) {
        enum cause cause = cause_of(share);
        if (cause == CAUSE_IMPOSSIBLE_REQUEST && still_holds(episode, share))
            return share;
        if (cause == CAUSE_NOT_ELIGIBLE)
            hold = share;
        else if (share != episode->missed &&
                 (!best || weight_of(episode, share) > weight_of(episode, best)))
            best = share;
    }
    bool prompt = !best || (best->longest->verdict.ruling.detail == DETAIL_CYCLE &&
                            best->seconds == episode->waited);
    return hold && prompt ? hold : best ? best : episode->missed;
}

static bool has_same_flaw(const struct entry *a, const struct entry *b)
{
    return a->impossibility.flaw == b->impossibility.flaw &&
           (a->impossibility.flaw != FLAW_LIMIT ||
            a->never_passes->rule.reason == b->never_passes->rule.reason);
}

static void find_alike(struct episode *episode, const struct subject *subject)
{
    const struct replay *replay = subject->replay;
    for (guint i = 0; i < replay->waiters->len; i++) {
        const struct waiter *other = g_ptr_array_index(replay->waiters, i);
        bool alike = other != subject->waiter && other->eligible;
        for (const struct entry *entry = other->entries;
             entry < other->entries + other->entry_count; entry++)
            alike &= !entry->is_real || has_same_flaw(entry, subject->entry);
        if (alike && episode->alike_count++ < ALIKE_NAMED)
            episode->alike[episode->alike_count - 1] =
                history_member(replay->history, other->next_member)->job;
    }
}

/* Each kind of change is given for the first moment at which it helps, and again for the present.
 */
static void keep_new(struct episode *episode, const GArray *found)
{
    ARRAY_FOREACH (const struct remedy, remedy, found) {
        bool known = false;
        for (guint i = episode->remedies->len; i-- > 0;) {
            const struct remedy *earlier = &ARRAY_DATA(episode->remedies, struct remedy)[i];
            if (earlier->kind == remedy->kind && !earlier->outcome.starts && remedy->outcome.starts)
                g_array_remove_index(episode->remedies, i);
            else
                known |= earlier->kind == remedy->kind;
        }
        if (!known || episode_is_last_moment(episode, remedy->time))
            g_array_append_vals(episode->remedies, remedy, 1);
    }
}

static void seek_advice(struct episode *episode, const struct subject *subject, const GArray *bids,
                        const struct remedy *lifted)
{
    const struct job_record *job = records_job(subject->history->records, episode->job);
    g_autoptr(GArray) found = ARRAY_NEW(struct remedy);

    if (!subject->waiter->eligible || !subject->entry->anywhere.pool ||
        subject->verdict.ruling.cause >= CAUSE_SCHEDULER || subject->verdict.ruling.traced ||
        subject->verdict.facts.of_component)
        return;
    if (subject->history->audit->of_partition[subject->entry->bid.partition].poor) {
        episode->advice_withheld = true;
        return;
    }
    episode->advice_sought = true;
    request_changes_find(subject, job_ran(job) && job->end ? job->end - job->start : 0, found);
    partition_changes_find(subject, bids, found);
    if (lifted && lifted->outcome.starts && lifted->kind != REMEDY_KINDS)
        g_array_append_vals(found, lifted, 1);
    default_memory_find(subject, found);
    keep_new(episode, found);
}

/* A limit that stopped the job at another time is not to be called innocent. */
static void drop_guilty_limits(struct episode *episode)
{
    struct scene *scene = &episode->scene;
    int kept = 0;
    for (int i = 0; i < scene->roomy_limit_count; i++) {
        bool guilty = false;
        ARRAY_FOREACH (const struct spell, spell, episode->spells)
            guilty |= spell->gauge == scene->roomy_limits[i].check.rule.gauge;
        if (!guilty)
            scene->roomy_limits[kept++] = scene->roomy_limits[i];
    }
    scene->roomy_limit_count = kept;
}

static void examine(struct episode *episode, const struct subject *subject, const GArray *bids,
                    bool is_scene)
{
    struct remedy lifted;
    bool has_rule = rule_changes_lift(subject, &lifted);
    if (is_scene) {
        episode->has_scene = true;
        scene_observe(&episode->scene, subject->replay, subject->waiter);
        drop_guilty_limits(episode);
        episode->has_second = has_rule && !lifted.outcome.starts &&
                              lifted.outcome.verdict.ruling.cause != CAUSE_UNEXPLAINED;
        if (episode->has_second)
            episode->second = lifted.outcome.verdict;
        if (subject->entry->impossibility.flaw &&
            episode_is_last_moment(episode, subject->replay->now))
            find_alike(episode, subject);
    }
    seek_advice(episode, subject, bids, has_rule ? &lifted : NULL);
}

static void visit(struct episode *episode, struct history *history, struct replay_settings settings,
                  int64_t time, bool is_scene)
{
    g_autoptr(GArray) bids = partition_changes_prepare(history, history_site_at(history, time),
                                                       records_job(history->records, episode->job));
    g_autofree bool *watched = g_new0(bool, history->cohorts->len);
    struct sweep sweep;
    watched[episode->cohort] = true;
    sweep_init(&sweep, history, time, settings, (struct observer){.watched = watched});
    struct waiter *waiter = replay_waiter(sweep.replay, (uint32_t)episode->cohort);
    const struct standing *standing = standing_of(waiter);
    examine(episode,
            &(struct subject){history, sweep.replay, waiter, standing->entry, standing->verdict},
            bids, is_scene);
    sweep_clear(&sweep);
}

static int64_t first_obstacle(const struct episode *episode)
{
    ARRAY_FOREACH (const struct spell, spell, episode->spells)
        if (spell->verdict.ruling.cause != CAUSE_NOT_ELIGIBLE &&
            spell->verdict.ruling.cause < CAUSE_SCHEDULER)
            return spell->period.start;
    return NEVER;
}

void episode_sum_up(struct episode *episode, const struct history *history)
{
    episode->rows = timeline_fold(episode->spells);
    episode->reasons =
        timeline_reasons(ARRAY_DATA(episode->spells, struct spell), episode->spells->len);
    episode->remedies = ARRAY_NEW(struct remedy);
    episode->missed = missed_chances(episode);
    episode->main = main_reason(episode);
    if (episode->ending == ENDING_STARTED)
        episode->release = release_find(history, episode->job, episode->spells);
}

void episode_explain(struct episode *episode, struct history *history,
                     struct replay_settings settings)
{
    if (!episode->main || cause_of(episode->main) == CAUSE_NOT_ELIGIBLE)
        return;
    int64_t last = episode->ending == ENDING_WAITING ? episode->period.end - 1 : NEVER;
    int64_t typical = episode->main->longest->period.start;
    int64_t scene = still_holds(episode, episode->main) ? last : typical;
    int64_t moments[] = {MIN(first_obstacle(episode), typical), typical, last};
    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++)
        if (moments[i] != NEVER && (!i || moments[i] != moments[i - 1]))
            visit(episode, history, settings, moments[i], moments[i] == scene);
}
