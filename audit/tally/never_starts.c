#include "audit/tally/never_starts.h"

#include "audit/causes/evidence.h"
#include "audit/causes/sweep.h"
#include "audit/tally/summary.h"

#include <inttypes.h>

struct search {
    const struct tally *tally;
    struct recap *recap;
    GHashTable *suspects; /* cohort to its last share with an impossible request */
    struct keyed rows;
};

static const char *fix_for(struct recap *recap, const struct verdict *verdict)
{
    static const char *const fixes[] = {
        [DETAIL_CPU] = "Ask for fewer CPUs or more nodes, or use another partition",
        [DETAIL_MEM] = "Ask for less memory, or use another partition",
        [DETAIL_GRES] = "Ask for fewer GPUs or another type, or use another partition",
        [DETAIL_NODES] = "Change the node count or list, or use another partition",
        [DETAIL_FEATURES] = "Change --constraint, or use another partition",
        [DETAIL_TIME_LIMIT] = "Shorten --time, or use another partition",
        [DETAIL_LIMIT] = "Bring the request within the limit, or change the limit",
        [DETAIL_ACCESS] = "Use another partition, account or QOS",
    };
    const struct facts *facts = &verdict->facts;
    unsigned detail = verdict->ruling.detail;
    if (detail == DETAIL_MEM && facts->per_node && facts->need > facts->have)
        return recap_text(recap, "Ask for at most --mem=%" PRId64 "%c, or use another partition",
                          facts->have % 1024 ? facts->have : facts->have / 1024,
                          facts->have % 1024 ? 'M' : 'G');
    if (detail == DETAIL_TIME_LIMIT && facts->need > facts->have)
        return recap_text(
            recap, "Ask for at most --time=%" PRId64 "-%02d:%02d, or use another partition",
            facts->have / 1440, (int)(facts->have / 60 % 24), (int)(facts->have % 60));
    return detail < G_N_ELEMENTS(fixes) && fixes[detail] ? fixes[detail] : "";
}

static void describe(const struct search *search, struct never_start *row,
                     const struct cohort *cohort, const struct verdict *verdict)
{
    const struct history *history = search->tally->history;
    g_autoptr(GString) evidence = g_string_new(NULL);
    evidence_write(history, cohort, verdict, evidence);
    row->since = cohort->eligible;
    row->certain = verdict->ruling.certain;
    row->example = recap_example(search->recap, history, cohort_last_job(history, cohort));
    row->evidence = recap_text(search->recap, "%s", evidence->str);
    row->fix = advice_is_withheld(history, verdict->facts.partition)
                   ? ""
                   : fix_for(search->recap, verdict);
}

static void on_verdict(void *context, struct waiter *waiter,
                       const struct verdict *before G_GNUC_UNUSED)
{
    struct search *search = context;
    const struct history *history = search->tally->history;
    const struct verdict *verdict = &standing_of(waiter)->verdict;
    const struct cohort *cohort = history_cohort(history, waiter->number);
    const struct share_of_wait *share =
        g_hash_table_lookup(search->suspects, GUINT_TO_POINTER(waiter->number));
    if (!share || verdict->ruling.cause != CAUSE_IMPOSSIBLE_REQUEST)
        return;
    uint32_t key[] = {cohort_job(history, cohort)->user, cohort->label, verdict->ruling.detail};
    uint32_t number = keyed_number(&search->rows, key, sizeof key, NULL);
    struct never_start *row = KEYED_VALUE(&search->rows, struct never_start, number);
    if (!row->example || cohort->eligible < row->since)
        describe(search, row, cohort, verdict);
    row->user = key[0];
    row->partition = cohort->label;
    row->detail = verdict->ruling.detail;
    row->jobs += cohort_tasks_from(history, cohort,
                                   cohort_first_waiting(history, cohort, history->window.end - 1));
    share_add_to(history, share, &row->waited);
}

static int oldest_first(const void *a, const void *b)
{
    const struct never_start *x = a;
    const struct never_start *y = b;
    return x->since != y->since ? COMPARE(x->since, y->since) : g_strcmp0(x->example, y->example);
}

GArray *never_starts_of(const struct tally *tally, struct recap *recap)
{
    const struct history *history = tally->history;
    g_autoptr(GHashTable) suspects = g_hash_table_new(NULL, NULL);
    struct search search = {.tally = tally, .recap = recap, .suspects = suspects};
    keyed_init(&search.rows, sizeof(struct never_start));
    ARRAY_FOREACH (struct share_of_wait, share, tally->shares)
        if (share->ruling.cause == CAUSE_IMPOSSIBLE_REQUEST &&
            cohort_end(history, history_cohort(history, share->cohort)) >= history->window.end)
            g_hash_table_insert(suspects, GUINT_TO_POINTER(share->cohort), share);
    if (g_hash_table_size(suspects)) {
        struct sweep sweep;
        sweep_init(&sweep, history, history->window.end - 1, tally->options.replay,
                   (struct observer){.context = &search, .changes = on_verdict});
        sweep_clear(&sweep);
    }
    GArray *rows = g_array_ref(search.rows.values);
    keyed_clear(&search.rows);
    g_array_sort(rows, oldest_first);
    return rows;
}
