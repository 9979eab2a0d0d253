#include "audit/tally/review.h"

#include "audit/infer/self_audit.h"
#include "audit/model/reasons.h"
#include "audit/tally/account_tree.h"
#include "audit/tally/actions.h"
#include "audit/tally/intention.h"
#include "audit/tally/limit_use.h"
#include "audit/tally/never_starts.h"
#include "audit/tally/provision.h"
#include "audit/tally/shortage.h"
#include "audit/tally/stranding.h"

enum { MOST_EARLIER = 4 };

static enum remedy remedy_of(const struct ruling *ruling, const struct request *request)
{
    unsigned detail = ruling->detail;
    switch (ruling->cause) {
    case CAUSE_IMPOSSIBLE_REQUEST:
        return REMEDY_REQUEST;
    case CAUSE_LICENSE:
        return REMEDY_HARDWARE;
    case CAUSE_RESOURCES:
        return request->no_memory_size && (detail == DETAIL_MEM || detail == DETAIL_FRAGMENTATION)
                   ? REMEDY_REQUEST
                   : REMEDY_HARDWARE;
    case CAUSE_PRIORITY_RESERVATION:
    case CAUSE_RESERVATION:
        return request->time_limit >= UNSET ? REMEDY_REQUEST : REMEDY_POLICY;
    case CAUSE_UNEXPLAINED:
        return REMEDY_UNEXPLAINED;
    default:
        return detail == DETAIL_SWITCHES || detail == DETAIL_CONTIGUOUS ||
                       detail == DETAIL_REASON + REASON_ARRAY_THROTTLE
                   ? REMEDY_REQUEST
                   : REMEDY_POLICY;
    }
}

static bool key_by_remedy(const struct tally *tally, const struct share_of_wait *share,
                          struct summary_key *key, void *context G_GNUC_UNUSED)
{
    key->subject = remedy_of(&share->ruling, share_request(tally->history, share));
    return share->ruling.cause != CAUSE_NOT_ELIGIBLE;
}

static bool key_by_cause(const struct tally *tally G_GNUC_UNUSED, const struct share_of_wait *share,
                         struct summary_key *key, void *context G_GNUC_UNUSED)
{
    key->subject = share->ruling.cause;
    return true;
}

static void sum_by_subject(const struct tally *tally, summary_keying *keying,
                           struct summary_row *rows, struct waited *waited)
{
    g_autoptr(GArray) found = summary_by(tally, keying, NULL);
    ARRAY_FOREACH (const struct summary_row, row, found) {
        rows[row->key.subject] = *row;
        waited[row->key.subject] = summary_waited(row);
    }
}

static void sum_causes(struct review *review)
{
    sum_by_subject(review->tally, key_by_cause, review->by_cause, review->recap->by_cause);
}

static void sum_remedies(struct review *review)
{
    sum_by_subject(review->tally, key_by_remedy, review->by_remedy, review->recap->by_remedy);
}

static void sum_partitions(struct review *review)
{
    review->summary = summary_by_partition(review->tally);
}

static void sum_service(struct review *review)
{
    service_init(&review->service, review->tally);
    service_recap(&review->service, review->history, review->recap);
}

static void sum_accounts(struct review *review)
{
    review->accounts = account_tree_of(review->tally);
}

static void sum_requests(struct review *review)
{
    request_mix_init(&review->requests, review->tally);
}

static void sum_shortages(struct review *review)
{
    review->shortage_hours = ARRAY_NEW(int64_t);
    review->shortages = shortages_of(review->tally, review->recap, review->shortage_hours);
}

static void find_strandings(struct review *review)
{
    review->strandings = strandings_of(review->tally, review->recap->groups, review->spared);
}

static void find_never_starts(struct review *review)
{
    review->never_starts = never_starts_of(review->tally, review->recap);
}

static bool is_larger(const struct share_of_wait *a, const struct share_of_wait *b)
{
    return a->claimed[RESOURCE_CPU] != b->claimed[RESOURCE_CPU]
               ? a->claimed[RESOURCE_CPU] > b->claimed[RESOURCE_CPU]
               : a->seconds > b->seconds;
}

static void find_mysteries(struct review *review)
{
    const struct history *history = review->history;
    GArray *largest = review->mysteries = ARRAY_NEW(struct mystery);
    ARRAY_FOREACH (const struct share_of_wait, share, review->tally->shares) {
        if (share->ruling.cause != CAUSE_UNEXPLAINED || share->ruling.fits == FITS_UNKNOWN)
            continue;
        guint place = largest->len;
        while (place && is_larger(share, g_array_index(largest, struct mystery, place - 1).share))
            place--;
        g_array_insert_vals(largest, place, &(struct mystery){share, NULL}, 1);
        g_array_set_size(largest, MIN(largest->len, MOST_MYSTERIES));
    }
    ARRAY_FOREACH (struct mystery, mystery, largest)
        mystery->job = recap_example(
            review->recap, history,
            cohort_last_job(history, history_cohort(history, mystery->share->cohort)));
}

/* Each fills its own part of the review, so they can run side by side. The longest come first. */
static void (*const steps[])(struct review *) = {
    sum_service,  sum_accounts, find_strandings, sum_requests,      sum_partitions, actions_gather,
    sum_remedies, sum_causes,   sum_shortages,   find_never_starts, find_mysteries,
};

static void run_step(gpointer number, gpointer review)
{
    steps[GPOINTER_TO_UINT(number) - 1](review);
}

static void run_steps(struct review *review)
{
    guint count = G_N_ELEMENTS(steps);
    GThreadPool *workers = g_thread_pool_new(
        run_step, review, CLAMP(review->tally->options.threads, 1, (int)count), TRUE, NULL);
    for (guint number = 1; number <= count; number++)
        g_thread_pool_push(workers, GUINT_TO_POINTER(number), NULL);
    g_thread_pool_free(workers, FALSE, TRUE);
}

char *review_scope(const struct filter *filter)
{
    const char *names[] = {"user", "account", "partition", "qos"};
    const char *const *lists[] = {filter->users, filter->accounts, filter->partitions, filter->qos};
    GString *scope = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *list = lists[i] ? g_strjoinv(",", (char **)lists[i]) : NULL;
        if (list)
            g_string_append_printf(scope, "%s%s=%s", scope->len ? " " : "", names[i], list);
    }
    return g_string_free(scope, FALSE);
}

static void begin_recap(struct review *review)
{
    const struct history *history = review->history;
    const struct recap *previous = review->options.previous;
    struct recap *recap = review->recap = recap_create();
    g_autofree char *scope = review_scope(&review->tally->options.filter);
    recap->cluster =
        recap_text(recap, "%s", records_text(history->records, history->records->cluster_name));
    recap->window = history->window;
    recap->scope = recap_text(recap, "%s", scope);
    recap->anonymized = review->options.anonymized;
    recap->stale = review->options.stale;
    recap->purged = records_begin_late(history->records);
    recap->incomplete = history->records->gaps & GAP_OTHER_JOBS;
    recap->knows_idle = review->tally->capacity->len > 0;
    recap->starts = history->audit->total.starts;
    recap->failed_starts = history->audit->total.failures;
    recap->totals = review->tally->totals;
    if (!previous || !previous->knows_idle)
        return;
    *ARRAY_APPEND(recap->earlier, struct recap_earlier) = (struct recap_earlier){
        previous->window, ledger_idle_while_waiting(&previous->capacity, RESOURCE_CPU)};
    g_array_append_vals(recap->earlier, previous->earlier->data,
                        MIN(previous->earlier->len, MOST_EARLIER - 1));
}

static void gather_notes(struct review *review, const struct site *site)
{
    const GPtrArray *of_records = review->history->records->notes;
    review->notes = g_ptr_array_new();
    for (guint i = 0; i < of_records->len; i++)
        g_ptr_array_add(review->notes, of_records->pdata[i]);
    for (const char *const *note = site->cluster->notes; note && *note; note++)
        g_ptr_array_add(review->notes, (void *)*note);
    int depth = 0;
    ARRAY_FOREACH (const struct site, any, review->history->sites)
        depth = MAX(depth, plan_depth_at(any, review->tally->options.replay.plan_depth));
    if (depth)
        g_ptr_array_add(
            review->notes,
            (void *)recap_text(review->recap,
                               "backfill's plan was followed for at most %d jobs of each "
                               "partition; with --plan-depth 0, some scheduler and "
                               "unexplained waits may prove to be priority_reservation",
                               depth));
}

struct review *review_create(const struct tally *tally, const struct review_options *options)
{
    const struct history *history = tally->history;
    const struct site *site = history_site_at(history, history->window.end - 1);
    bool knows_settings =
        site->cluster != history->default_cluster && !(site->cluster->gaps & CLUSTER_GAP_SETTINGS);
    struct review *review = g_new0(struct review, 1);
    review->tally = tally;
    review->history = history;
    review->options = *options;
    review->spared = g_new(bool, keyed_count(&history->partitions));
    for (int p = 0; p < (int)keyed_count(&history->partitions); p++)
        review->spared[p] = intentions_cover(options->intentions, "partition",
                                             history_partition_name(history, p), 0);
    keyed_init(&review->action_keys, sizeof(const char *));
    begin_recap(review);
    gather_notes(review, site);
    provision_record(tally, review->recap);
    review->scheduler = scheduler_health_of(history->records->scheduler_reports, history->window,
                                            knows_settings ? &site->cluster->scheduler : NULL);
    review->course = course_create(tally, review->scheduler.period);
    run_steps(review);
    actions_list(review);
    limit_uses_sample(history, review->limit_uses);
    return review;
}

void review_destroy(struct review *review)
{
    if (!review)
        return;
    GArray *arrays[] = {review->summary,    review->shortages,     review->never_starts,
                        review->limit_uses, review->mysteries,     review->findings,
                        review->strandings, review->shortage_hours};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    service_clear(&review->service);
    g_ptr_array_unref(review->accounts);
    g_ptr_array_unref(review->notes);
    g_free(review->course);
    g_free(review->spared);
    keyed_clear(&review->action_keys);
    recap_destroy(review->recap);
    g_free(review);
}
