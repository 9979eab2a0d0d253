#include "audit/tally/summary.h"

#include "audit/infer/policies.h"
#include "audit/infer/self_audit.h"
#include "audit/tally/headcount.h"

struct total {
    struct summary_row row;
    struct headcount who;
    uint32_t cohort; /* the last one counted, + 1 */
    uint32_t first;  /* the earliest of its shares so far */
    uint64_t its_jobs;
    uint64_t best_claim, best_seconds;
};

bool advice_is_withheld(const struct history *history, int partition)
{
    return history->audit->total.poor ||
           (partition != NONE && history->audit->of_partition[partition].poor);
}

void share_add_to(const struct history *history, const struct share_of_wait *share,
                  struct waited *sum)
{
    const struct request *request = share_request(history, share);
    sum->seconds += share->seconds;
    sum->cpu_seconds += share->seconds * (uint64_t)request->cpus;
    sum->gpu_seconds += share->seconds * (uint64_t)request->gpus;
}

uint64_t share_jobs(const struct history *history, const struct share_of_wait *share)
{
    const struct cohort *cohort = history_cohort(history, share->cohort);
    return cohort_tasks_from(history, cohort, cohort_first_waiting(history, cohort, share->first));
}

static void count_jobs(const struct history *history, struct total *total,
                       const struct share_of_wait *share)
{
    bool counted = total->cohort == share->cohort + 1;
    if (counted && total->first <= share->first)
        return;
    const struct bid *bid = cohort_bids(history, history_cohort(history, share->cohort));
    uint64_t jobs = share_jobs(history, share);
    headcount_add(&total->who, history_payer(history, bid->payer)->user,
                  jobs - (counted ? total->its_jobs : 0));
    total->cohort = share->cohort + 1;
    total->first = share->first;
    total->its_jobs = jobs;
}

static void add_share(const struct history *history, struct total *total,
                      const struct share_of_wait *share)
{
    struct summary_row *row = &total->row;
    struct waited waited = summary_waited(row);
    share_add_to(history, share, &waited);
    row->seconds = waited.seconds;
    row->cpu_seconds = waited.cpu_seconds;
    row->gpu_seconds = waited.gpu_seconds;
    for (int r = 0; r < RESOURCES; r++)
        row->claimed[r] += share->claimed[r];

    uint64_t claim = share->claimed[RESOURCE_CPU];
    if (!total->cohort || claim > total->best_claim ||
        (claim == total->best_claim && share->seconds > total->best_seconds)) {
        total->best_claim = claim;
        total->best_seconds = share->seconds;
        row->example = share->cohort;
        row->example_first = share->first;
    }
    count_jobs(history, total, share);
}

static int by_key(const void *a, const void *b)
{
    const struct summary_key *x = a;
    const struct summary_key *y = b;
    uint32_t left[] = {x->subject,     x->ruling.cause,        x->ruling.detail,
                       x->ruling.fits, x->ruling.blocker_kind, x->ruling.blocker};
    uint32_t right[] = {y->subject,     y->ruling.cause,        y->ruling.detail,
                        y->ruling.fits, y->ruling.blocker_kind, y->ruling.blocker};
    for (size_t i = 0; i < G_N_ELEMENTS(left); i++)
        if (left[i] != right[i])
            return COMPARE(left[i], right[i]);
    return 0;
}

GArray *summary_by(const struct tally *tally, summary_keying *keying, void *context)
{
    struct keyed totals;
    keyed_init(&totals, sizeof(struct total));
    ARRAY_FOREACH (const struct share_of_wait, share, tally->shares) {
        struct summary_key key = {0};
        if (!keying(tally, share, &key, context))
            continue;
        uint32_t number = keyed_number(&totals, &key, sizeof key, NULL);
        struct total *total = KEYED_VALUE(&totals, struct total, number);
        total->row.key = key;
        add_share(tally->history, total, share);
    }
    GArray *rows = ARRAY_NEW(struct summary_row);
    ARRAY_FOREACH (struct total, total, totals.values) {
        headcount_finish(&total->who);
        total->row.jobs = total->who.jobs;
        total->row.users = total->who.users;
        g_array_append_val(rows, total->row);
    }
    g_array_sort(rows, by_key);
    keyed_clear(&totals);
    return rows;
}

static bool key_by_partition(const struct tally *tally, const struct share_of_wait *share,
                             struct summary_key *key, void *context G_GNUC_UNUSED)
{
    key->ruling = (struct ruling){
        .cause = share->ruling.cause, .detail = share->ruling.detail, .fits = share->ruling.fits};
    key->subject = history_cohort(tally->history, share->cohort)->label;
    return true;
}

GArray *summary_by_partition(const struct tally *tally)
{
    return summary_by(tally, key_by_partition, NULL);
}
