#include "reports/digest.h"

#include "reports/headlines.h"
#include "reports/terminal.h"

#include <string.h>

enum { MOST_ACTIONS = 4, MOST_PARTITIONS = 3, MOST_NOTES = 2 };

static void print_line(FILE *stream, const char *label, const char *text)
{
    if (*text)
        terminal_print_line(stream, "%-9s %s", label, text);
}

static void print_capacity(FILE *stream, const struct ledger *capacity)
{
    g_autofree char *bands = headline_bands(capacity, RESOURCE_CPU);
    g_autoptr(GString) line = g_string_new(bands);
    if (ledger_total(capacity, RESOURCE_GPU))
        g_string_append_printf(
            line, ". GPUs %s used",
            figure_percent(ledger_share(capacity, RESOURCE_GPU, BAND_USED)).text);
    print_line(stream, "CPU time", line->str);
}

static struct figure percentiles(const struct histogram *waits)
{
    struct figure both;
    g_snprintf(both.text, sizeof both.text, "%s/%s",
               figure_wait((double)histogram_percentile(waits, 50)).text,
               figure_wait((double)histogram_percentile(waits, 90)).text);
    return both;
}

static void add_partition(GString *line, const struct recap_partition *partition,
                          const struct recap *previous)
{
    struct figure now = percentiles(&partition->waits);
    g_string_append_printf(line, "%s%s %s", line->len ? ", " : "p50/p90: ", partition->name,
                           now.text);
    if (!previous)
        return;
    ARRAY_FOREACH (const struct recap_partition, before, previous->partitions) {
        if (!g_str_equal(before->name, partition->name) ||
            before->preemptible != partition->preemptible)
            continue;
        if (g_str_equal(percentiles(&before->waits).text, now.text))
            g_string_append(line, " (same)");
        else
            g_string_append_printf(line, " (was %s)", percentiles(&before->waits).text);
    }
}

static int busiest_first(const void *a, const void *b)
{
    return COMPARE(histogram_jobs(&(*(const struct recap_partition *const *)b)->waits, OUTCOMES),
                   histogram_jobs(&(*(const struct recap_partition *const *)a)->waits, OUTCOMES));
}

static void print_waits(FILE *stream, const struct review *review)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GPtrArray) firm = g_ptr_array_new();
    g_autoptr(GPtrArray) preemptible = g_ptr_array_new();
    ARRAY_FOREACH (struct recap_partition, partition, review->recap->partitions)
        if (histogram_jobs(&partition->waits, OUTCOMES))
            g_ptr_array_add(partition->preemptible ? preemptible : firm, partition);
    GPtrArray *shown = firm->len ? firm : preemptible;
    g_ptr_array_sort(shown, busiest_first);
    for (guint i = 0; i < MIN(shown->len, MOST_PARTITIONS); i++)
        add_partition(line, shown->pdata[i], review->options.previous);
    if (shown->len > MOST_PARTITIONS)
        g_string_append_printf(line, " and %u more", shown->len - MOST_PARTITIONS);
    if (firm->len && preemptible->len)
        g_string_append(line, "; preemptible work left out");
    print_line(stream, "Waits", line->str);
}

static void print_actions(FILE *stream, const struct recap *recap)
{
    guint count = recap_things_to_fix(recap);
    for (guint i = 0; i < MIN(count, MOST_ACTIONS); i++) {
        const struct action *action = &g_array_index(recap->actions, struct action, i);
        g_autofree char *label = g_strdup_printf("%u %s", i + 1, headline_age(recap, action).text);
        g_autoptr(GString) line = g_string_new(action->problem);
        if (!g_str_equal(action->cause, cause_name(CAUSE_IMPOSSIBLE_REQUEST)))
            g_string_append_printf(line, " (%s)", figure_of(action->users, "user").text);
        if (*action->step)
            g_string_append_printf(line, ": %s", action->step);
        else
            g_string_append_printf(line, ": no advice; job %s is an example", action->example);
        print_line(stream, label, line->str);
    }
}

static void print_expected(FILE *stream, const struct recap *recap)
{
    g_autoptr(GString) line = g_string_new(NULL);
    ARRAY_FOREACH (const struct action, action, recap->actions)
        if (action->expected && !action->minor &&
            (!line->len || line->len + strlen(action->problem) < TERMINAL_COLUMNS))
            g_string_append_printf(line, "%s%s", line->len ? "; " : "", action->problem);
    print_line(stream, "Expected", line->str);
}

static void print_trust(FILE *stream, const struct review *review)
{
    const struct recap *recap = review->recap;
    const struct waiting_totals *totals = &recap->totals;
    g_autoptr(GString) line = g_string_new(NULL);
    if (recap->starts && recap->knows_idle)
        g_string_append_printf(line, "%s of %s replay cleanly",
                               figure_percent(recap_clean_share(recap)).text,
                               figure_of((uint64_t)recap->starts, "start").text);
    if (totals->all)
        g_string_append_printf(
            line, "%s%s of waiting is inferred", line->len ? "; " : "",
            figure_percent(fraction_of((double)totals->inferred, (double)totals->all)).text);
    if (totals->findings)
        g_string_append_printf(
            line, "; intervals.csv lists %s of findings",
            figure_percent(review->tally->options.all_intervals
                               ? 1
                               : fraction_of((double)totals->listed, (double)totals->findings))
                .text);
    print_line(stream, "Trust", line->str);
}

static void print_notes(FILE *stream, const struct review *review)
{
    g_autoptr(GPtrArray) warnings = headline_warnings(review);
    for (guint i = 0; i < warnings->len; i++)
        print_line(stream, "Warning", warnings->pdata[i]);
    for (guint i = 0; i < MIN(review->notes->len, MOST_NOTES); i++)
        print_line(stream, "Note", review->notes->pdata[i]);
    if (review->notes->len > MOST_NOTES)
        terminal_print_line(stream, "Note      and %u more, under Data in the report",
                            review->notes->len - MOST_NOTES);
}

void digest_print(FILE *stream, const struct review *review, const GPtrArray *alerts,
                  const char *page)
{
    const struct recap *recap = review->recap;
    g_autofree char *subject = headline_subject(recap);
    g_autofree char *headline = headline_verdict(recap);
    g_autofree char *remedies = headline_remedies(recap);
    terminal_print_line(stream, "%s: %s", subject, headline);
    for (guint i = 0; i < alerts->len; i++)
        print_line(stream, "ALERT", alerts->pdata[i]);
    print_capacity(stream, &recap->capacity);
    print_waits(stream, review);
    if (*remedies && recap->knows_idle)
        terminal_print_line(stream, "Remedy    of CPU-hours waited: %s", remedies);
    print_actions(stream, recap);
    print_expected(stream, recap);
    print_trust(stream, review);
    print_notes(stream, review);
    print_line(stream, "Report", page);
}
