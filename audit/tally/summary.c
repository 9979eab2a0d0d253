#include "audit/tally/summary.h"

struct total {
    struct summary_row row;
    uint32_t cohort; /* the last one counted, + 1 */
    uint32_t first;  /* the earliest of its shares so far */
    uint64_t its_jobs;
    uint64_t best_claim, best_seconds;
};

static void add_share(const struct history *history, struct total *total,
                      const struct share_of_wait *share)
{
    const struct cohort *cohort = history_cohort(history, share->cohort);
    const struct request *request = history_request(history, cohort_bids(history, cohort)->request);
    struct summary_row *row = &total->row;
    row->seconds += share->seconds;
    row->cpu_seconds += share->seconds * (uint64_t)request->cpus;
    row->gpu_seconds += share->seconds * (uint64_t)request->gpus;
    for (int r = 0; r < RESOURCES; r++)
        row->claimed[r] += share->claimed[r];

    uint64_t claim = share->claimed[RESOURCE_CPU];
    if (claim > total->best_claim ||
        (claim == total->best_claim && share->seconds > total->best_seconds)) {
        total->best_claim = claim;
        total->best_seconds = share->seconds;
        row->example = share->cohort;
    }
    if (total->cohort == share->cohort + 1 && total->first <= share->first)
        return;
    uint64_t jobs =
        cohort_tasks_from(history, cohort, cohort_first_waiting(history, cohort, share->first));
    row->jobs += jobs - (total->cohort == share->cohort + 1 ? total->its_jobs : 0);
    total->cohort = share->cohort + 1;
    total->first = share->first;
    total->its_jobs = jobs;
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
    const struct history *history = tally->history;
    struct keyed totals;
    struct keyed users;
    keyed_init(&totals, sizeof(struct total));
    keyed_init(&users, sizeof(bool));
    ARRAY_FOREACH (const struct share_of_wait, share, tally->shares) {
        struct summary_key key = {0};
        if (!keying(tally, share, &key, context))
            continue;
        uint32_t pair[] = {keyed_number(&totals, &key, sizeof key, NULL),
                           cohort_job(history, history_cohort(history, share->cohort))->user};
        struct total *total = KEYED_VALUE(&totals, struct total, pair[0]);
        bool new_user = false;
        keyed_number(&users, pair, sizeof pair, &new_user);
        total->row.key = key;
        total->row.users += new_user;
        add_share(history, total, share);
    }
    GArray *rows = ARRAY_NEW(struct summary_row);
    ARRAY_FOREACH (const struct total, total, totals.values)
        g_array_append_val(rows, total->row);
    g_array_sort(rows, by_key);
    keyed_clear(&totals);
    keyed_clear(&users);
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
