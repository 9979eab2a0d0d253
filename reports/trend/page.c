#include "reports/trend/page.h"

#include "reports/html/chart.h"
#include "reports/html/table.h"
#include "reports/trend/text.h"

enum { MOST_SERIES = CLASSES, MOST_ROWS = 200 };

/* One cluster's part of a page. */
struct sheet {
    GString *page;
    const char *unit;
    const struct trend_cluster *cluster;
    bool beside_files; /* those of swhy trend */
};

/* A chart with a column for each period. */
struct plot {
    struct chart chart;
    struct series series[MOST_SERIES];
    double *values;
};

static const struct trend_period *period_number(const struct sheet *sheet, int number)
{
    return &g_array_index(sheet->cluster->periods, struct trend_period, number);
}

static void plot_init(struct plot *plot, const struct sheet *sheet, const char *unit,
                      const char *files)
{
    int count = (int)sheet->cluster->periods->len;
    plot->values = g_new0(double, (size_t)count *MOST_SERIES);
    plot->chart = (struct chart){.unit = unit,
                                 .files = sheet->beside_files ? files : NULL,
                                 .series = plot->series,
                                 .count = count};
}

/* Returns its values, to be filled in. */
static double *plot_add_series(struct plot *plot, const char *name, const char *colour)
{
    double *values = plot->values + (size_t)plot->chart.series_count * (size_t)plot->chart.count;
    plot->series[plot->chart.series_count++] = (struct series){name, colour, values, false};
    return values;
}

/* Frees the plot. */
static void plot_draw(struct plot *plot, const struct sheet *sheet, const char *title)
{
    g_autofree const char **labels = g_new(const char *, plot->chart.count);
    g_autofree const char **notes = g_new(const char *, plot->chart.count);
    g_autofree bool *gaps = g_new(bool, plot->chart.count);
    for (int i = 0; i < plot->chart.count; i++) {
        const struct trend_period *period = period_number(sheet, i);
        labels[i] = period->label.text;
        notes[i] = period->changes->len ? period->changes->str : NULL;
        gaps[i] = !period->covered;
    }
    plot->chart.title = title;
    plot->chart.labels = labels;
    plot->chart.notes = notes;
    plot->chart.gaps = gaps;
    chart_columns(sheet->page, &plot->chart);
    g_free(plot->values);
}

/* The periods of which `measure` is known: it gives a negative number for the others. */
typedef double period_measure(const struct trend_period *period);

/* "SUBJECT: 10% in 2026-W52, up from 7% in 2026-W40". NULL if no period has a value. */
static char *conclude(const struct sheet *sheet, const char *subject, period_measure *measure,
                      struct figure (*shown)(double))
{
    const struct trend_period *first = NULL, *last = NULL;
    ARRAY_FOREACH (const struct trend_period, period, sheet->cluster->periods) {
        last = measure(period) >= 0 ? period : last;
        first = first ? first : last;
    }
    if (!last)
        return NULL;
    struct figure then = shown(measure(first)), now = shown(measure(last));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s in %s", subject, now.text, last->label.text);
    if (first != last && g_str_equal(then.text, now.text))
        g_string_append_printf(text, ", as in %s", first->label.text);
    else if (first != last)
        g_string_append_printf(text, ", %s from %s in %s",
                               measure(last) > measure(first) ? "up" : "down", then.text,
                               first->label.text);
    return g_string_free(text, FALSE);
}

static double idle_while_waiting(const struct trend_period *period)
{
    return period->sized ? ledger_idle_while_waiting(&period->capacity, RESOURCE_CPU) : NONE;
}

static double gpus_used(const struct trend_period *period)
{
    return ledger_total(&period->capacity, RESOURCE_GPU)
               ? ledger_share(&period->capacity, RESOURCE_GPU, BAND_USED)
               : NONE;
}

/* Means over the covered time, so that a period with only some reports does not look quiet. */
static double jobs_waiting(const struct trend_period *period)
{
    return period->covered
               ? (double)waited_total(period->by_cause).seconds / (double)period->covered
               : NONE;
}

static double ninetieth_percentile(const struct trend_period *period)
{
    return period->waits.all_jobs ? (double)period->waits.percentiles[1] : NONE;
}

static void add_capacity(const struct sheet *sheet, enum resource resource)
{
    bool cpus = resource == RESOURCE_CPU;
    g_autofree char *title = cpus ? conclude(sheet, "CPU time idle while jobs waited",
                                             idle_while_waiting, figure_percent)
                                  : conclude(sheet, "GPU time used", gpus_used, figure_percent);
    struct plot plot;
    if (!title)
        return;
    plot_init(&plot, sheet, cpus ? "CPUs, on average" : "GPUs, on average", "capacity.csv");
    for (enum band band = 0; band < BANDS; band++) {
        for (enum capacity_class c = 0; c < CLASSES; c++) {
            if (band_of(c) != band)
                continue;
            const char *name = capacity_class_name(c);
            double *values = plot_add_series(&plot, html_label(name), name);
            ARRAY_FOREACH (const struct trend_period, period, sheet->cluster->periods)
                *values++ = fraction_of((double)period->capacity.seconds[resource][c],
                                        (double)period->sized);
        }
    }
    plot_draw(&plot, sheet, title);
}

static void add_waiting(const struct sheet *sheet)
{
    g_autofree char *title = conclude(sheet, "Jobs waiting", jobs_waiting, figure_rounded);
    struct plot plot;
    plot_init(&plot, sheet, "eligible jobs in the queue, on average", "waiting.csv");
    for (enum cause cause = CAUSE_NOT_ELIGIBLE + 1; cause < CAUSES; cause++) {
        double *values = plot_add_series(&plot, html_label(cause_name(cause)), cause_name(cause));
        ARRAY_FOREACH (const struct trend_period, period, sheet->cluster->periods)
            *values++ =
                fraction_of((double)period->by_cause[cause].seconds, (double)period->covered);
    }
    plot_draw(&plot, sheet, title);
}

static void add_percentile(const struct sheet *sheet)
{
    g_autofree char *title =
        conclude(sheet, "Nine in ten waited at most", ninetieth_percentile, figure_duration);
    struct plot plot;
    if (!title)
        return;
    plot_init(&plot, sheet, "wait from eligibility", "waits.csv");
    double *values = plot_add_series(&plot, "p90", "a");
    ARRAY_FOREACH (const struct trend_period, period, sheet->cluster->periods)
        *values++ = (double)period->waits.percentiles[1];
    plot.chart.format = figure_duration;
    plot_draw(&plot, sheet, title);
}

static void add_shortage(const struct sheet *sheet)
{
    static const char *const colours[RESOURCES] = {"a", "b", "c"};
    const struct trend_period *last = NULL;
    struct plot plot;
    ARRAY_FOREACH (const struct trend_period, period, sheet->cluster->periods)
        last = *period->scarce_resource ? period : last;
    if (!last)
        return;
    plot_init(&plot, sheet, "CPUs asked for by jobs that lacked it, on average", "shortage.csv");
    for (enum resource resource = 0; resource < RESOURCES; resource++) {
        double *values = plot_add_series(&plot, resource_name(resource), colours[resource]);
        ARRAY_FOREACH (const struct trend_period, period, sheet->cluster->periods)
            *values++ = fraction_of((double)period->short_of[resource], (double)period->covered);
    }
    g_autofree char *scarce = trend_scarce_text(last);
    g_autofree char *title = g_strdup_printf("Scarce in %s: %s", last->label.text, scarce);
    plot_draw(&plot, sheet, title);
}

static void add_measure(GString *page, double value, struct figure (*shown)(double))
{
    table_figure(page, value, value < 0 ? (struct figure){"-"} : shown(value));
}

static void add_periods(const struct sheet *sheet)
{
    GString *page = sheet->page;
    table_begin(page, "Period|#Covered|#CPUs used|#Idle while jobs waited|#GPUs used|#Jobs waiting|"
                      "#Wait p50|#Wait p90|#Wait p99|Scarce resource");
    for (int i = (int)sheet->cluster->periods->len - 1; i >= 0; i--) {
        const struct trend_period *period = period_number(sheet, i);
        g_autofree char *scarce = trend_scarce_text(period);
        table_row(page);
        table_code(page, "%s", period->label.text);
        table_figure(page, trend_coverage(period),
                     period->covered ? figure_percent(trend_coverage(period))
                                     : (struct figure){"gap"});
        add_measure(page,
                    period->sized ? ledger_share(&period->capacity, RESOURCE_CPU, BAND_USED) : NONE,
                    figure_percent);
        add_measure(page, idle_while_waiting(period), figure_percent);
        add_measure(page, gpus_used(period), figure_percent);
        add_measure(page, jobs_waiting(period), figure_rounded);
        for (int p = 0; p < PERCENTILES; p++)
            add_measure(page, period->waits.all_jobs ? (double)period->waits.percentiles[p] : NONE,
                        figure_duration);
        table_text(page, "%s", scarce);
    }
    table_end(page, "trend.csv", 0);
}

static void add_actions(const struct sheet *sheet)
{
    GString *page = sheet->page;
    size_t count = 0;
    ARRAY_FOREACH (const struct trend_action, action, sheet->cluster->actions) {
        if (action->periods < 2 || ++count > MOST_ROWS)
            continue;
        if (count == 1) {
            html_element(page, "h3", "Actions that came up in more than one %s", sheet->unit);
            table_begin(page, "Action|Next step|#Periods|First|Last|#Idle CPU-h|#Idle GPU-h|"
                              "#Job-h waited");
        }
        table_row(page);
        table_text(page, "%s%s", action->key, action->expected ? " (expected)" : "");
        table_text(page, "%s", action->step);
        table_count(page, (uint64_t)action->periods);
        table_code(page, "%s", action->first->label.text);
        table_code(page, "%s", action->last->label.text);
        table_hours(page, (double)action->amounts[RESOURCE_CPU]);
        table_hours(page, (double)action->amounts[RESOURCE_GPU]);
        table_hours(page, (double)action->amounts[ACTION_SECONDS]);
    }
    if (count)
        table_end(page, "actions.csv", count - MIN(count, MOST_ROWS));
}

static void add_changes(const struct sheet *sheet)
{
    const GArray *changes = sheet->cluster->changes;
    guint shown = MIN(changes->len, MOST_ROWS);
    if (!shown)
        return;
    html_element(sheet->page, "h3", "Changes of hardware and limits, marked \u25bc above");
    table_begin(sheet->page, "When|Kind|Change");
    for (guint i = 1; i <= shown; i++) {
        const struct recap_change *change =
            &g_array_index(changes, struct recap_change, changes->len - i);
        table_row(sheet->page);
        table_code(sheet->page, "%s", figure_time(change->time, "%F %R").text);
        table_text(sheet->page, "%s", change->kind);
        table_text(sheet->page, "%s", change->text);
    }
    table_end(sheet->page, sheet->beside_files ? "changes.csv" : NULL, changes->len - shown);
}

static void add_coverage_note(const struct sheet *sheet)
{
    guint partial = 0;
    ARRAY_FOREACH (const struct trend_period, period, sheet->cluster->periods)
        partial += period->covered && trend_coverage(period) < 1;
    if (partial)
        html_element(sheet->page, "p class=\"note\"",
                     "Reports cover only part of %s. Averages are over the time that they cover.",
                     figure_of(partial, sheet->unit).text);
}

bool trend_page_add_summary(GString *page, const struct trend *trend)
{
    const struct trend_cluster *cluster = trend->clusters->len ? trend->clusters->pdata[0] : NULL;
    if (!cluster || cluster->periods->len < 2)
        return false;
    struct sheet sheet = {page, calendar_unit_name(trend->unit), cluster, false};
    add_capacity(&sheet, RESOURCE_CPU);
    add_waiting(&sheet);
    add_coverage_note(&sheet);
    add_changes(&sheet);
    return true;
}

static void add_cluster(GString *page, const struct trend *trend, guint number)
{
    struct sheet sheet = {page, calendar_unit_name(trend->unit), trend->clusters->pdata[number],
                          true};
    g_autofree char *id = g_strdup_printf("cluster-%u", number + 1);
    g_autofree char *extent = trend_extent_text(trend, sheet.cluster);
    html_section_begin(page, id, sheet.cluster->name, extent);
    add_coverage_note(&sheet);
    add_capacity(&sheet, RESOURCE_CPU);
    add_capacity(&sheet, RESOURCE_GPU);
    add_waiting(&sheet);
    add_percentile(&sheet);
    add_shortage(&sheet);
    add_actions(&sheet);
    add_changes(&sheet);
    html_element(page, "h3", "Each %s", sheet.unit);
    add_periods(&sheet);
    html_section_end(page);
}

GString *trend_page_create(const struct trend *trend)
{
    g_autofree char *title = g_strconcat("Trend by ", calendar_unit_name(trend->unit), NULL);
    GString *page = html_begin(title, "Where the capacity went, and why jobs waited");
    g_string_append(page, "<nav>");
    for (guint i = 0; i < trend->clusters->len && trend->clusters->len > 1; i++) {
        g_autofree char *link = g_strdup_printf("a href=\"#cluster-%u\"", i + 1);
        html_element(page, link, "%s", ((struct trend_cluster *)trend->clusters->pdata[i])->name);
    }
    g_string_append(page, "</nav>\n");
    for (guint i = 0; i < trend->clusters->len; i++)
        add_cluster(page, trend, i);
    html_end(page);
    return page;
}
