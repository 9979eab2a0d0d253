#include "audit/advice/partition_changes.h"

#include "audit/infer/self_audit.h"
#include "audit/replay/forecast.h"
#include "audit/replay/gate.h"

/* Which association such a job would get in another partition is not worked out. */
static bool is_tied_to_partition(const struct records *records, const struct job_record *job)
{
    ARRAY_FOREACH (const struct assoc_record, assoc, records->assocs)
        if (assoc->id == job->assoc_id)
            return assoc->partition;
    return false;
}

GArray *partition_changes_prepare(struct history *history, const struct site *site,
                                  const struct job_record *job)
{
    GArray *bids = ARRAY_NEW(struct bid);
    if (job->reservation_id || job->het_job_id || is_tied_to_partition(history->records, job))
        return bids;
    for (uint32_t p = 0; p < keyed_count(&history->partitions); p++) {
        const struct partition *config = site->partitions[p].config;
        struct bid bid = {.partition = (uint16_t)p};
        if (config && config->state == PARTITION_UP && !history->audit->of_partition[p].poor &&
            policies_add_late_payer(history, job, config, &bid.payer))
            g_array_append_val(bids, bid);
    }
    return bids;
}

static bool waits_in(const struct subject *subject, int partition)
{
    for (int i = 0; i < subject->waiter->entry_count; i++) {
        const struct bid *bid = &subject->waiter->entries[i].bid;
        if (bid->partition == partition && bid->as_submitted == subject->entry->bid.as_submitted)
            return true;
    }
    return false;
}

/* AllowGroups is not on record, so only a job of the owner's shows that a partition is open. */
static bool has_used(const struct subject *subject, int partition)
{
    const struct history *history = subject->history;
    text_id user = cohort_job(history, subject->waiter->cohort)->user;
    for (uint32_t r = 0; r < history_run_count(history); r++)
        if (history_run(history, r)->partition == partition &&
            records_job(history->records, history_run(history, r)->job)->user == user)
            return true;
    for (int i = 0; i < subject->waiter->entry_count; i++)
        if (subject->waiter->entries[i].bid.partition == partition)
            return true;
    return false;
}

static void forecast_latest(const struct subject *subject, struct entry *entry,
                            struct remedy *remedy)
{
    const struct replay *replay = subject->replay;
    g_autoptr(GArray) barriers = ARRAY_NEW(struct barrier);
    struct forecast forecast;
    forecast_init(&forecast, &replay->supply.occupancy, &replay->supply.plan);
    forecast_reset(&forecast, replay->now);
    remedy->latest_start = forecast_start(
        &forecast, &(struct forecast_question){.shape = entry->shape,
                                               .layout = entry_layout(entry, replay->now),
                                               .barriers = barriers,
                                               .rank = entry->rank,
                                               .horizon = {replay->now, replay->now + YEAR}});
    if (remedy->latest_start != NEVER)
        remedy->nodes = node_set_of(subject->history, forecast.nodes);
    forecast_clear(&forecast);
}

/* How good a change it is; 0 for none. */
static int try_partition(const struct subject *subject, struct bid bid, struct remedy *remedy)
{
    struct waiter *probe = probe_open_bid(subject, bid);
    remedy->partition = bid.partition;
    remedy->outcome = probe_judge(subject, probe);
    enum cause cause = remedy->outcome.verdict.ruling.cause;
    bool becomes_possible = subject->verdict.ruling.cause == CAUSE_IMPOSSIBLE_REQUEST &&
                            (cause == CAUSE_RESOURCES || cause == CAUSE_PRIORITY_RESERVATION);
    if (becomes_possible)
        forecast_latest(subject, probe->entries, remedy);
    probe_close(subject, probe);
    if (!remedy->outcome.starts && !becomes_possible)
        return 0;
    remedy->untried = !has_used(subject, bid.partition);
    return 1 + 4 * remedy->outcome.starts + 2 * !remedy->untried + !remedy->outcome.preempts;
}

void partition_changes_find(const struct subject *subject, const GArray *bids, GArray *remedies)
{
    struct remedy best;
    int best_merit = 0;
    ARRAY_FOREACH (const struct bid, offered, bids) {
        struct remedy remedy = remedy_for(subject, REMEDY_PARTITION);
        struct bid bid = {subject->entry->bid.request, offered->payer, offered->partition, false};
        int merit = waits_in(subject, bid.partition) ? 0 : try_partition(subject, bid, &remedy);
        if (merit > best_merit) {
            best = remedy;
            best_merit = merit;
        }
    }
    if (best_merit)
        g_array_append_val(remedies, best);
}
