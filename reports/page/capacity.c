/* The sections about the machine. */
#include "audit/infer/tres.h"
#include "audit/tally/limit_use.h"
#include "audit/tally/shortage.h"
#include "reports/page/sections.h"

/* With fewer steps, a chart over time shows nothing. */
enum { FEWEST_STEPS = 3, LOW_CHART = 120 };

/* From the bottom of a stack: what was used, what could have been, and then the rest. */
static const int class_order[] = {
    CLASS_ALLOCATED,
    CLASS_STRANDED,
    CLASS_CAUSE + CAUSE_LIMIT,
    CLASS_CAUSE + CAUSE_IMPOSSIBLE_REQUEST,
    CLASS_CAUSE + CAUSE_PRIORITY_RESERVATION,
    CLASS_CAUSE + CAUSE_RESERVATION,
    CLASS_CAUSE + CAUSE_LICENSE,
    CLASS_CAUSE + CAUSE_TOPOLOGY,
    CLASS_CAUSE + CAUSE_SCHEDULER,
    CLASS_CAUSE + CAUSE_UNEXPLAINED,
    CLASS_CAUSE + CAUSE_RESOURCES,
    CLASS_NO_ACCESS,
    CLASS_NO_DEMAND,
    CLASS_RESERVED,
    CLASS_POWERED_DOWN,
    CLASS_DOWN,
};

enum { DRAWN_CLASSES = G_N_ELEMENTS(class_order) };

static struct series named_series(const char *name, const double *values)
{
    return (struct series){html_label(name), name, values, false};
}

static char *resource_title(const struct ledger *ledger, enum resource resource)
{
    return g_strdup_printf("%s of %s time was used, and %s sat idle while jobs waited",
                           figure_percent(ledger_share(ledger, resource, BAND_USED)).text,
                           resource == RESOURCE_CPU ? "CPU" : "GPU",
                           figure_percent(ledger_idle_while_waiting(ledger, resource)).text);
}

static struct chart over_time(const struct course *course, const struct series *series,
                              int series_count)
{
    return (struct chart){.series = series,
                          .series_count = series_count,
                          .count = course->count,
                          .period = course->period,
                          .step = course->step};
}

static void add_resource_chart(GString *page, const struct review *review, enum resource resource)
{
    struct series series[DRAWN_CLASSES];
    for (int i = 0; i < DRAWN_CLASSES; i++)
        series[i] = named_series(capacity_class_name(class_order[i]),
                                 review->course->capacity[resource][class_order[i]]);
    g_autofree char *title = resource_title(&review->recap->capacity, resource);
    struct chart chart = over_time(review->course, series, DRAWN_CLASSES);
    chart.title = title;
    chart.unit = resource == RESOURCE_CPU ? "CPUs" : "GPUs";
    chart.height = resource == RESOURCE_CPU ? 2 * LOW_CHART : LOW_CHART;
    chart.files = "capacity.csv";
    chart_area(page, &chart);
}

static void add_queue_chart(GString *page, const struct review *review)
{
    const struct recap *recap = review->recap;
    struct series series[CAUSES];
    for (int cause = 0; cause < CAUSES; cause++)
        series[cause] = named_series(cause_name(cause), review->course->queue[cause]);
    g_autofree char *title = g_strdup_printf(
        "On average %s eligible jobs were waiting",
        figure_rounded((double)recap->totals.all / (double)period_seconds(recap->window)).text);
    struct chart chart = over_time(review->course, series + 1, CAUSES - 1);
    chart.title = title;
    chart.unit = "jobs waiting";
    chart.height = LOW_CHART;
    chart.files = "waiting.csv";
    chart_area(page, &chart);
}

static void add_group_bars(GString *page, const struct recap *recap)
{
    double values[DRAWN_CLASSES][MOST_BARS];
    struct series series[DRAWN_CLASSES];
    const char *labels[MOST_BARS];
    int count = (int)MIN(recap->groups->len, MOST_BARS);
    for (int i = 0; i < DRAWN_CLASSES; i++) {
        series[i] = named_series(capacity_class_name(class_order[i]), values[i]);
        for (int g = 0; g < count; g++) {
            const struct recap_group *group = &g_array_index(recap->groups, struct recap_group, g);
            labels[g] = group->name;
            values[i][g] =
                fraction_of((double)group->capacity.seconds[RESOURCE_CPU][class_order[i]],
                            (double)ledger_total(&group->capacity, RESOURCE_CPU));
        }
    }
    g_autofree char *title = resource_title(&recap->capacity, RESOURCE_CPU);
    chart_bars(page, &(struct chart){title, "share of CPU time", "capacity.csv", series,
                                     DRAWN_CLASSES, count, figure_percent, .labels = labels});
}

static void add_group_table(GString *page, const struct recap *recap)
{
    table_begin(page, "Node group|#Nodes|#CPUs used|#Down|#Reserved|#Stranded|#Held back|#Unusable|"
                      "#No demand|#Memory used|#GPUs used");
    for (guint g = 0; g < MIN(recap->groups->len, MOST_ROWS); g++) {
        const struct recap_group *group = &g_array_index(recap->groups, struct recap_group, g);
        table_row(page);
        html_element(page, "td class=\"name\"", "%s", group->name);
        table_count(page, (uint64_t)group->nodes);
        for (enum band band = 0; band < BANDS; band++)
            table_percent(page, ledger_share(&group->capacity, RESOURCE_CPU, band));
        for (int r = RESOURCE_MEM; r < RESOURCES; r++)
            if (ledger_total(&group->capacity, r))
                table_percent(page, ledger_share(&group->capacity, r, BAND_USED));
            else
                table_text(page, "%s", "");
    }
    table_end(page, "capacity.csv", rows_left_out(recap->groups->len));
    html_element(
        page, "p class=\"note\"",
        "Stranded: idle on a node that had run out of memory or CPUs. Held back: a waiting "
        "job fitted, but a limit, a reservation or the scheduler stopped it. Unusable: the "
        "waiting jobs needed more than was free, or could not use these nodes.");
}

void section_capacity(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    bool long_enough = review->course->count >= FEWEST_STEPS;
    if (!section_lacks_capacity(page, review) && !long_enough)
        add_group_bars(page, review->recap);
    for (int r = 0; r < RESOURCES && long_enough; r++)
        if (r != RESOURCE_MEM && ledger_total(&review->recap->capacity, r))
            add_resource_chart(page, review, r);
    if (long_enough && review->recap->totals.all)
        add_queue_chart(page, review);
    if (review->recap->knows_idle)
        add_group_table(page, review->recap);
}

static const struct {
    const char *label, *colour;
} wants[WANTS] = {
    {"CPUs", "a"},
    {"memory", "b"},
    {"GPUs", "c"},
    {"other GRES", "f"},
    {"room in one piece", "g"},
    {"nodes that were down", "down"},
};

static uint64_t shortage_total(const struct shortage *row)
{
    uint64_t total = 0;
    for (int want = 0; want < WANTS; want++)
        total += row->of[want].waited.cpu_seconds;
    return total;
}

static int shortest_first(const void *a, const void *b)
{
    return COMPARE(shortage_total(*(struct shortage *const *)b),
                   shortage_total(*(struct shortage *const *)a));
}

static char *shortage_title(const struct recap *recap)
{
    for (int r = 0; r < RESOURCES; r++)
        if (g_str_equal(recap->scarce_resource, resource_name(r)))
            return g_strdup_printf("Of CPUs, memory and GPUs, jobs most lacked %s on nodes \"%s\"",
                                   wants[r].label, recap->scarce_group);
    return g_strdup("No resource ran out, but what was free did not suit the jobs");
}

static void add_shortage_bars(GString *page, const struct recap *recap, const GPtrArray *rows)
{
    double values[WANTS][MOST_BARS];
    struct series series[WANTS];
    const char *labels[MOST_BARS];
    int count = 0;
    for (guint i = 0; i < rows->len && count < MOST_BARS; i++) {
        const struct shortage *row = rows->pdata[i];
        labels[count] = row->group;
        for (int want = 0; want < WANTS; want++)
            values[want][count] = (double)row->of[want].waited.cpu_seconds / HOUR;
        count += *row->group != '\0';
    }
    for (int want = 0; want < WANTS; want++)
        series[want] = (struct series){wants[want].label, wants[want].colour, values[want], false};
    g_autofree char *title = shortage_title(recap);
    chart_bars(page, &(struct chart){title, "CPU-hours waited, for want of", "shortage.csv", series,
                                     WANTS, count, .labels = labels});
}

static void add_shortage_row(GString *page, const struct shortage *row, int want)
{
    table_row(page);
    if (*row->group)
        html_element(page, "td class=\"name\"", "%s", row->group);
    else
        html_element(page, "td class=\"name\"", "all %s nodes", row->gpu_type);
    html_swatch(g_string_append(page, "<td>"), wants[want].colour, wants[want].label);
    table_hours(page, (double)row->of[want].waited.cpu_seconds);
    table_hours(page, (double)row->of[want].waited.gpu_seconds);
    table_count(page, row->of[want].who.jobs);
    table_count(page, row->of[want].who.users);
    if (want < RESOURCES)
        table_hours(page, (double)row->full_seconds[want]);
    else
        table_text(page, "%s", "");
}

static void add_caution(GString *page, const struct recap *recap)
{
    ARRAY_FOREACH (const struct action, action, recap->actions) {
        if (!action->minor && g_str_equal(action->cause, capacity_class_name(CLASS_STRANDED)) &&
            g_str_equal(action->blocker, recap->scarce_group)) {
            html_element(page, "p class=\"warning\"", "Before buying more, note the %s.",
                         action->problem);
            return;
        }
    }
}

void section_shortage(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    if (section_lacks_capacity(page, review))
        return;
    ARRAY_FOREACH (struct shortage, row, review->shortages)
        if (shortage_total(row))
            g_ptr_array_add(rows, row);
    if (!rows->len) {
        html_element(page, "p", "No job waited for want of hardware.");
        return;
    }
    g_ptr_array_sort(rows, shortest_first);
    add_shortage_bars(page, review->recap, rows);
    add_caution(page, review->recap);
    size_t count = 0;
    table_begin(page, "Nodes|For want of|#CPU-h waited|#GPU-h waited|#Jobs|#Users|#Hours 90% full");
    for (guint i = 0; i < rows->len; i++) {
        const struct shortage *row = rows->pdata[i];
        for (int want = 0; want < WANTS; want++)
            if (row->of[want].who.jobs && (*row->group || want == RESOURCE_GPU) &&
                count++ < MOST_ROWS)
                add_shortage_row(page, row, want);
    }
    table_end(page, "shortage.csv", rows_left_out(count));
}

static const char *limit_unit(const struct history *history, const struct rule *rule)
{
    enum measure measure = history_gauge(history, rule->gauge)->measure;
    const char *gres = tres_gres_name(history->records, rule->tres_id);
    if (measure == MEASURE_USAGE || measure == MEASURE_RUN_MINUTES)
        return rule->tres_id ? "TRES-minutes" : "minutes";
    return !rule->tres_id               ? "running jobs"
           : rule->tres_id == TRES_CPU  ? "CPUs"
           : rule->tres_id == TRES_MEM  ? "memory"
           : rule->tres_id == TRES_NODE ? "nodes"
           : gres                       ? gres
                                        : tres_type(history->records, rule->tres_id);
}

static void add_limit_chart(GString *page, const struct history *history,
                            const struct limit_use *use)
{
    const struct gauge *gauge = history_gauge(history, use->rule.gauge);
    struct series series[] = {{"in use", "allocated", use->in_use, false},
                              {"limit", "limit", use->cap, true}};
    g_autoptr(GString) title = g_string_new(use->title);
    g_string_append_printf(title, " held back %s", figure_of(use->users, "user").text);
    if (use->idle_cpu_seconds)
        g_string_append_printf(title, " and idled %s CPU-h",
                               figure_rounded((double)use->idle_cpu_seconds / HOUR).text);
    g_autofree char *unit = g_strdup_printf(
        "%s%s", limit_unit(history, &use->rule),
        gauge->subject || gauge->owner != use->rule.owner ? ", for the example job's owner" : "");
    bool is_memory = gauge->measure == MEASURE_TRES && gauge->tres_id == TRES_MEM;
    chart_area(page, &(struct chart){title->str, unit, "limits.csv", series, G_N_ELEMENTS(series),
                                     use->count, is_memory ? figure_memory : NULL, LOW_CHART,
                                     history->window, .step = use->step});
}

void section_limits(GString *page, const struct page_content *content)
{
    const struct review *review = content->review;
    if (!review->limit_uses->len)
        html_element(page, "p", "No %slimit %s.", review->intended_cpu_seconds ? "unintended " : "",
                     review->recap->knows_idle ? "left capacity idle" : "held a job back");
    g_string_append(page, "<div class=\"pair\">");
    ARRAY_FOREACH (const struct limit_use, use, review->limit_uses)
        add_limit_chart(page, review->history, use);
    g_string_append(page, "</div>");
}
