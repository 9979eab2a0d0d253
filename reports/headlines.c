#include "reports/headlines.h"

#include "audit/infer/self_audit.h"

#include <inttypes.h>

static const char *period_noun(struct period window)
{
    int64_t days = (period_seconds(window) + DAY / 2) / DAY;
    return days == 1                  ? "day"
           : days == 7                ? "week"
           : days >= 28 && days <= 31 ? "month"
           : days >= 90 && days <= 92 ? "quarter"
                                      : "period";
}

char *headline_subject(const struct recap *recap)
{
    return g_strdup_printf("%s%s%s%s%s", recap->cluster, *recap->cluster ? ", " : "",
                           figure_period(recap->window).text, *recap->scope ? ", " : "",
                           recap->scope);
}

static void add_earlier(GString *out, const struct recap *recap)
{
    double sum = 0;
    ARRAY_FOREACH (const struct recap_earlier, earlier, recap->earlier)
        sum += earlier->idle_while_waiting;
    if (recap->earlier->len == 1)
        g_string_append_printf(out, " (was %s)", figure_percent(sum).text);
    else if (recap->earlier->len)
        g_string_append_printf(out, " (%u-%s mean %s)", recap->earlier->len,
                               period_noun(recap->window),
                               figure_percent(sum / recap->earlier->len).text);
}

char *headline_verdict(const struct recap *recap)
{
    guint count = recap_things_to_fix(recap);
    const char *none = recap->knows_idle ? "nothing" : "nothing found";
    GString *out = g_string_new(count ? figure_of(count, "thing").text : none);
    g_string_append(out, " to fix; ");
    if (!recap->totals.all) {
        g_string_append(out, "no job waited");
    } else if (!recap->knows_idle) {
        g_string_append_printf(out, "jobs waited %s hours, and idle capacity is not known",
                               figure_rounded((double)recap->totals.all / HOUR).text);
    } else {
        g_string_append_printf(
            out, "%s of %sCPU time sat idle while jobs waited",
            figure_percent(ledger_idle_while_waiting(&recap->capacity, RESOURCE_CPU)).text,
            *recap->scope ? "the cluster's " : "");
        add_earlier(out, recap);
    }
    return g_string_free(out, FALSE);
}

static void add_share(GString *out, double share, const char *name)
{
    if (share > 0)
        g_string_append_printf(out, "%s%s %s", out->len ? ", " : "", figure_percent(share).text,
                               name);
}

char *headline_bands(const struct ledger *ledger, enum resource resource)
{
    GString *out = g_string_new(NULL);
    for (enum band band = 0; band < BANDS; band++)
        add_share(out, ledger_share(ledger, resource, band), band_name(band));
    return g_string_free(out, FALSE);
}

char *headline_remedies(const struct recap *recap)
{
    GString *out = g_string_new(NULL);
    for (enum remedy remedy = 0; remedy < REMEDIES; remedy++)
        add_share(out, recap_remedy_share(recap, remedy),
                  remedy == REMEDY_REQUEST ? "the request" : remedy_name(remedy));
    return g_string_free(out, FALSE);
}

struct figure headline_age(const struct recap *recap, const struct action *action)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    int64_t n = action->periods;
    struct figure age = {""};
    if (n == 1)
        return (struct figure){"NEW"};
    if (n)
        g_snprintf(age.text, sizeof age.text, "%" PRId64 "%s%s", n,
                   endings[n % 10 > 3 || n % 100 / 10 == 1 ? 0 : n % 10],
                   g_str_equal(period_noun(recap->window), "week") ? " wk" : " time");
    return age;
}

static char *audit_warning(const struct history *history)
{
    g_autoptr(GString) poor = g_string_new(NULL);
    if (history->audit->total.poor)
        return g_strdup(
            "Too many starts fail the self-audit, so advice is withheld. Run swhy check.");
    for (int p = 0; p < (int)keyed_count(&history->partitions); p++)
        if (history->audit->of_partition[p].poor)
            g_string_append_printf(poor, "%s%s", poor->len ? ", " : "",
                                   history_partition_name(history, p));
    return poor->len ? g_strdup_printf("Too many starts in %s fail the self-audit, so advice is "
                                       "withheld there. Run swhy check.",
                                       poor->str)
                     : NULL;
}

static bool is_described(const struct history *history, int partition)
{
    ARRAY_FOREACH (const struct site, site, history->sites)
        if (site->partitions[partition].config)
            return true;
    return false;
}

/* A job that waits in several partitions has a bid only in those that are described, if any is. */
static char *partition_warning(const struct history *history)
{
    ARRAY_FOREACH (const struct bid, bid, history->bids)
        if (!is_described(history, bid->partition))
            return g_strdup_printf("Jobs waited in a partition that is not described, '%s', so "
                                   "nothing is claimed about their fit.",
                                   history_partition_name(history, bid->partition));
    return NULL;
}

GPtrArray *headline_warnings(const struct review *review)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    char *of_audit = audit_warning(review->history);
    char *of_partition = review->recap->knows_idle ? partition_warning(review->history) : NULL;
    if (*review->recap->scope && !review->recap->jobs)
        g_ptr_array_add(warnings,
                        g_strdup("The filter matches no job that was eligible in the window. Check "
                                 "its spelling; -A leaves out sub-accounts."));
    if (review->recap->stale)
        g_ptr_array_add(warnings, g_strdup("The records stop well before the end that was asked "
                                           "for: is this an old dump, or a stale replica?"));
    if (review->recap->purged)
        g_ptr_array_add(
            warnings,
            g_strdup_printf(
                "The jobs begin on %s, so until then the cluster looks idle: were "
                "older ones purged?",
                figure_time(review->history->records->coverage[TABLE_JOBS].first, "%F").text));
    if (review->recap->incomplete)
        g_ptr_array_add(warnings, g_strdup("Jobs are missing from the records, so nothing is "
                                           "claimed about fit or idle capacity."));
    else if (!review->recap->knows_idle)
        g_ptr_array_add(warnings,
                        g_strdup("The nodes are not described, so nothing is claimed about fit or "
                                 "idle capacity. Give --slurm-conf or --scontrol."));
    if (of_partition)
        g_ptr_array_add(warnings, of_partition);
    if (of_audit)
        g_ptr_array_add(warnings, of_audit);
    return warnings;
}
