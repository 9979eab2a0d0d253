#include "reports/html/chart.h"
#include "reports/html/table.h"
#include "reports/whatif/wording.h"
#include "reports/whatif/writers.h"

enum { MOST_ROWS = 500 };

static void add_remarks(GString *page, const struct comparison *comparison, int first, int end)
{
    for (int remark = first; remark < end; remark++) {
        g_autofree char *text = remark_text(comparison, remark);
        bool warns =
            remark == REMARK_IMPOSSIBLE ||
            (remark == REMARK_EFFECT && standing_is_doubtful(comparison_total(comparison)));
        if (!text)
            continue;
        g_string_append(page, warns ? "<p class=\"warning\">" : "<p>");
        html_element(page, "strong", "%s:", remark_label(remark));
        html_text(page, " %s", text);
        g_string_append(page, "</p>\n");
    }
}

static void add_cards(GString *page, const struct standing_row *total)
{
    const char *const labels[SCENARIOS] = {"recorded waiting", "baseline: the model, unchanged",
                                           "changed"};
    g_string_append(page, "<div class=\"cards\">");
    for (int s = 0; s < SCENARIOS; s++) {
        g_autofree char *note = s ? g_strdup_printf("%s against %s",
                                                    whatif_difference(total->in[s - 1].wait_seconds,
                                                                      total->in[s].wait_seconds)
                                                        .text,
                                                    scenario_name(s - 1))
                                  : NULL;
        html_card(page, whatif_waiting(total->in[s].wait_seconds).text, labels[s], note);
    }
    g_string_append(page, "</div>\n");
}

static void add_totals(GString *page, const struct standing_row *total)
{
    table_begin(page, "All jobs|#Recorded|#Baseline|#Changed");
    for (int measure = 0; measure < MEASURES_SHOWN; measure++) {
        table_row(page);
        table_text(page, "%s", whatif_measure_name(measure));
        for (int s = 0; s < SCENARIOS; s++)
            table_figure(page, measure, whatif_measure(&total->in[s], measure));
    }
    table_end(page, "whatif.csv", 0);
}

static void add_table(GString *page, const struct comparison *comparison, enum grouping grouping,
                      const char *heading)
{
    const GArray *rows = comparison->standings.rows[grouping];
    g_autofree char *headings = g_strconcat(
        heading, "|#Jobs|#Recorded|#Baseline|#Changed|#Effect|#p90 baseline|#p90 changed", NULL);
    table_begin(page, headings);
    for (guint i = 0; i < rows->len; i++) {
        const struct standing_row *row = &g_array_index(rows, struct standing_row, i);
        if (i >= MOST_ROWS / 2 && rows->len - i > MOST_ROWS / 2)
            continue;
        table_row(page);
        table_text(page, "%s", row->name);
        table_count(page, row->in[SCENARIO_BASELINE].jobs);
        for (int s = 0; s < SCENARIOS; s++)
            table_figure(page, (double)row->in[s].wait_seconds,
                         whatif_waiting(row->in[s].wait_seconds));
        table_figure(page, (double)standing_effect(row), whatif_effect(row));
        table_duration(page, row->in[SCENARIO_BASELINE].p90);
        table_duration(page, row->in[SCENARIO_CHANGED].p90);
    }
    table_end(page, grouping == GROUPING_PARTITION ? "whatif.csv" : "whatif-groups.csv",
              rows->len - MIN(rows->len, MOST_ROWS));
}

static struct figure format_waiting(double seconds)
{
    return whatif_waiting((uint64_t)seconds);
}

static void add_causes(GString *page, const struct comparison *comparison)
{
    const char *const labels[] = {scenario_name(SCENARIO_BASELINE),
                                  scenario_name(SCENARIO_CHANGED)};
    const uint64_t *before = comparison->baseline->by_cause;
    const uint64_t *after = comparison->changed->by_cause;
    double values[CAUSES][G_N_ELEMENTS(labels)];
    struct series series[CAUSES];
    int first = CAUSE_NOT_ELIGIBLE + 1;
    for (int cause = first; cause < CAUSES; cause++) {
        values[cause][0] = (double)before[cause];
        values[cause][1] = (double)after[cause];
        series[cause] =
            (struct series){html_label(cause_name(cause)), cause_name(cause), values[cause], false};
    }
    chart_bars(page, &(struct chart){.title = "Waiting by cause, before and after the change",
                                     .unit = "summed over jobs",
                                     .series = series + first,
                                     .series_count = CAUSES - first,
                                     .count = G_N_ELEMENTS(labels),
                                     .format = format_waiting,
                                     .labels = labels});
    table_begin(page, "Cause|#Baseline|#Changed|#Effect");
    for (int cause = first; cause < CAUSES; cause++) {
        if (!before[cause] && !after[cause])
            continue;
        table_row(page);
        table_cause(page, cause_name(cause));
        table_figure(page, values[cause][0], whatif_waiting(before[cause]));
        table_figure(page, values[cause][1], whatif_waiting(after[cause]));
        table_figure(page, values[cause][1] - values[cause][0],
                     whatif_difference(before[cause], after[cause]));
    }
    table_end(page, "whatif-causes.csv", 0);
}

static void add_casualties(GString *page, const struct comparison *comparison)
{
    const struct history *history = comparison->changed->history;
    guint shown = MIN(comparison->casualties->len, MOST_ROWS);
    g_autoptr(GString) name = g_string_new(NULL);
    html_section_begin(page, "impossible", "Jobs that the change makes impossible", NULL);
    table_begin(page, "Job|User|Account|Partition|Stopped by");
    for (guint i = 0; i < shown; i++) {
        const struct casualty *casualty =
            &g_array_index(comparison->casualties, struct casualty, i);
        const struct job_record *job = records_job(history->records, casualty->job);
        history_job_name(history, casualty->job, g_string_truncate(name, 0));
        table_row(page);
        table_code(page, "%s", name->str);
        table_text(page, "%s", records_text(history->records, job->user));
        table_text(page, "%s", records_text(history->records, job->account));
        table_text(page, "%s", records_text(history->records, job->partition));
        table_text(page, "%s", detail_name(casualty->detail));
    }
    table_end(page, "whatif-impossible.csv", comparison->casualties->len - shown);
    html_section_end(page);
}

GString *whatif_page(const struct comparison *comparison)
{
    g_autofree char *subject = whatif_subject(comparison);
    GString *page = html_begin("What if", subject);
    html_section_begin(page, "answer", "The answer", "Would the change have helped?");
    add_remarks(page, comparison, 0, REMARK_ASSUMED);
    add_cards(page, comparison_total(comparison));
    add_totals(page, comparison_total(comparison));
    html_section_end(page);

    html_section_begin(page, "groups", "Waiting by group", "Who gains, and who loses?");
    html_element(page, "p class=\"note\"", "%s", whatif_doubt_note);
    add_table(page, comparison, GROUPING_PARTITION, "Partition");
    add_table(page, comparison, GROUPING_ACCOUNT, "Account");
    add_table(page, comparison, GROUPING_SIZE, "Job size");
    html_section_end(page);

    html_section_begin(page, "causes", "The waiting that remains",
                       "What would jobs still wait for?");
    add_causes(page, comparison);
    html_section_end(page);
    if (comparison->casualties->len)
        add_casualties(page, comparison);

    html_section_begin(page, "trust", "What this rests on", NULL);
    add_remarks(page, comparison, REMARK_ASSUMED, REMARKS);
    html_section_end(page);
    html_end(page);
    return page;
}
