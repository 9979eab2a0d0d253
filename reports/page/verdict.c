/* The sections that say what to do. */
#include "audit/tally/never_starts.h"
#include "reports/headlines.h"
#include "reports/page/sections.h"

static struct figure idle_figure(const struct recap *recap)
{
    return figure_percent(ledger_idle_while_waiting(&recap->capacity, RESOURCE_CPU));
}

static struct figure used_figure(const struct recap *recap)
{
    return figure_percent(ledger_share(&recap->capacity, RESOURCE_CPU, BAND_USED));
}

static struct figure wait_figure(const struct recap *recap, int percent)
{
    struct histogram waits = recap_waits(recap);
    return figure_wait((double)histogram_percentile(&waits, percent));
}

static struct figure median_figure(const struct recap *recap)
{
    return wait_figure(recap, 50);
}

static struct figure tail_figure(const struct recap *recap)
{
    return wait_figure(recap, 90);
}

static void add_card(GString *page, const struct recap *recap, const struct recap *previous,
                     struct figure (*figure)(const struct recap *), const char *label)
{
    g_autofree char *change = previous ? g_strdup_printf("%s in %s", figure(previous).text,
                                                         figure_period(previous->window).text)
                                       : NULL;
    html_card(page, figure(recap).text, label, change);
}

static void add_cards(GString *page, const struct recap *recap, const struct recap *previous)
{
    g_string_append(page, "<div class=\"cards\">");
    if (recap->knows_idle) {
        const struct recap *comparable = previous && previous->knows_idle ? previous : NULL;
        add_card(page, recap, comparable, used_figure, "of CPU time was used");
        add_card(page, recap, comparable, idle_figure, "sat idle while jobs waited");
    }
    if (recap->jobs) {
        const struct recap *comparable = previous && previous->jobs ? previous : NULL;
        add_card(page, recap, comparable, median_figure, "median wait");
        add_card(page, recap, comparable, tail_figure, "or less for 9 in 10 jobs");
    }
    if (recap->knows_idle && recap->starts) {
        g_autofree char *label = g_strdup_printf("of %s replay cleanly",
                                                 figure_of((uint64_t)recap->starts, "start").text);
        html_card(page, figure_percent(recap_clean_share(recap)).text, label, NULL);
    }
    g_string_append(page, "</div>");
}

static const struct action *largest_action(const struct recap *recap)
{
    const struct action *largest = NULL;
    ARRAY_FOREACH (const struct action, action, recap->actions)
        if (!action->minor &&
            action->idle[RESOURCE_CPU] > (largest ? largest->idle[RESOURCE_CPU] : 0) &&
            !g_str_equal(action->cause, capacity_class_name(CLASS_RESERVED)))
            largest = action;
    return largest;
}

void section_verdict(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    const struct recap *recap = review->recap;
    g_autofree char *headline = headline_verdict(recap);
    g_autoptr(GPtrArray) warnings = headline_warnings(review);
    html_element(page, "p class=\"lead\"", "%c%s.", g_ascii_toupper(*headline), headline + 1);
    const struct action *largest = largest_action(recap);
    if (largest)
        html_element(page, "p", "The largest finding%s: %s.",
                     largest->expected ? " is an expected one" : "", largest->problem);
    for (guint i = 0; i < warnings->len; i++)
        html_element(page, "p class=\"warning\"", "%s", (const char *)warnings->pdata[i]);
    add_cards(page, recap, review->options.previous);
    if (recap->knows_idle && recap->totals.all)
        html_element(
            page, "p class=\"note\"",
            "Idle while jobs waited: a waiting job fitted there, or the node had run out "
            "of memory. Waits count preemptible work only if there is no other. The causes of %s "
            "of the waiting are inferred.",
            figure_percent(fraction_of((double)recap->totals.inferred, (double)recap->totals.all))
                .text);
}

static void add_action(GString *page, const struct review *review, const struct action *action)
{
    const struct recap *recap = review->recap;
    table_row(page);
    g_string_append(page, "<td class=\"prose\">");
    html_element(page, "b", "%s", action->problem);
    html_element(page, "small", "%s",
                 *action->advice ? action->advice : "Advice is withheld: the self-audit is poor.");
    g_string_append(page, "</td>");
    table_cause(page, action->cause);
    if (recap->knows_idle)
        table_hours(page, (double)action->idle[RESOURCE_CPU]);
    uint64_t counts[] = {action->jobs, action->users};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        table_figure(page, (double)counts[i],
                     counts[i] ? figure_count((double)counts[i]) : (struct figure){""});
    if (review->options.previous)
        table_figure(page, (double)action->periods, headline_age(recap, action));
    table_code(page, "%s", action->example);
}

enum shelf { SHELF_FIX, SHELF_EXPECTED, SHELF_MINOR, SHELVES };

static enum shelf shelf_of(const struct action *action)
{
    return action->minor ? SHELF_MINOR : action->expected ? SHELF_EXPECTED : SHELF_FIX;
}

static void add_actions(GString *page, const struct review *review, enum shelf shelf)
{
    g_autofree char *headings = g_strdup_printf("Finding|Cause|%s#Jobs|#Users|%sExample",
                                                review->recap->knows_idle ? "#Idle CPU-h|" : "",
                                                review->options.previous ? "#Listed|" : "");
    size_t rows = 0;
    table_begin(page, headings);
    ARRAY_FOREACH (const struct action, action, review->recap->actions)
        if (shelf_of(action) == shelf && rows++ < MOST_ROWS)
            add_action(page, review, action);
    table_end(page, "actions.csv", rows_left_out(rows));
}

void section_to_do(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    uint64_t counts[SHELVES] = {0};
    ARRAY_FOREACH (const struct action, action, review->recap->actions)
        counts[shelf_of(action)]++;
    if (counts[SHELF_FIX])
        add_actions(page, review, SHELF_FIX);
    else
        html_element(page, "p", "Nothing needs fixing.");
    if (counts[SHELF_EXPECTED]) {
        html_element(page, "h3", "Expected: the price of reservations and of ordinary scheduling");
        add_actions(page, review, SHELF_EXPECTED);
    }
    if (counts[SHELF_MINOR]) {
        html_element(g_string_append(page, "<details>"), "summary", "%s",
                     figure_of(counts[SHELF_MINOR], "minor finding").text);
        add_actions(page, review, SHELF_MINOR);
        g_string_append(page, "</details>\n");
    }
    if (review->intended_cpu_seconds)
        html_element(page, "p class=\"note\"",
                     "A further %s CPU-h sat idle behind what is marked as intended.",
                     figure_rounded((double)review->intended_cpu_seconds / HOUR).text);
}

void section_never_starts(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    const GArray *rows = review->never_starts;
    if (!rows->len) {
        html_element(page, "p", "No job that waited at the end %s an impossible request.",
                     review->recap->knows_idle ? "had" : "is known to have had");
        return;
    }
    if (review->options.for_managers) {
        html_element(page, "p", "%s that waited at the end could never start.",
                     figure_of(review->recap->impossible_jobs, "job").text);
        return;
    }
    table_begin(page, "User|Fault and fix|Partition|#Jobs|#Waited|Example job");
    for (guint i = 0; i < MIN(rows->len, MOST_ROWS); i++) {
        const struct never_start *row = &g_array_index(rows, struct never_start, i);
        table_row(page);
        table_text(page, "%s", records_text(review->history->records, row->user));
        g_string_append(page, "<td class=\"prose\">");
        html_text(page, "%s%s", row->evidence, row->certain ? "" : " (inferred)");
        html_element(page, "small", "%s", row->fix);
        g_string_append(page, "</td>");
        table_text(page, "%s", history_partition_name(review->history, row->partition));
        table_count(page, row->jobs);
        table_duration(page, (double)(review->recap->window.end - row->since));
        table_code(page, "%s", row->example);
    }
    table_end(page, "never_starts.csv", rows_left_out(rows->len));
}
