#include "reports/html/chart.h"

#include <math.h>

enum { USUAL_HEIGHT = 200, AXIS_ROOM = 24, BAR_PITCH = 38, BAR_TOP = 18, BAR_HEIGHT = 14 };
enum { MOST_TICKS = 8, MOST_LABELS = 14, NARROW_LABELS = 5 };

/* The value axis runs from 0 to `top`. */
struct scale {
    double top, tick;
    int height;
};

static struct figure shown(const struct chart *chart, double value)
{
    return (chart->format ? chart->format : figure_rounded)(value);
}

/* An axis that reaches 10k has 5k, not 5,000. */
static struct figure tick_label(const struct chart *chart, const struct scale *scale, int tick)
{
    double value = tick * scale->tick;
    struct figure label = shown(chart, value);
    if (!chart->format && scale->top >= 10000 && value >= 1000 && value < 10000)
        g_snprintf(label.text, sizeof label.text, "%gk", value / 1000);
    return label;
}

static bool is_drawn(const struct chart *chart, const struct series *series)
{
    for (int i = 0; i < chart->count; i++)
        if (series->values[i] > 0)
            return true;
    return false;
}

/* The height of the stack under series number `above`. */
static double stacked(const struct chart *chart, int above, int position)
{
    double sum = 0;
    for (int s = 0; s < above; s++)
        sum += chart->series[s].line ? 0 : chart->series[s].values[position];
    return sum;
}

static int64_t round_duration(double at_least)
{
    static const int steps[] = {1,        2,        5,         10,  15,      30,      MINUTE,
                                120,      300,      600,       900, 1800,    HOUR,    2 * HOUR,
                                3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY,
                                28 * DAY, 56 * DAY, 91 * DAY,  YEAR};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (steps[i] >= at_least)
            return steps[i];
    return (int64_t)ceil(at_least / YEAR) * YEAR;
}

static struct scale choose_scale(const struct chart *chart)
{
    double top = 0;
    for (int i = 0; i < chart->count; i++) {
        top = MAX(top, stacked(chart, chart->series_count, i));
        for (int s = 0; s < chart->series_count; s++)
            top = MAX(top, chart->series[s].values[i]);
    }
    top = top > 0 ? top : 1;
    double least = top / 5.001;
    double power = pow(10, floor(log10(least)));
    double tick = power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    if (chart->format == figure_duration)
        tick = (double)round_duration(least);
    if (chart->format == figure_count)
        tick = MAX(tick, 1);
    return (struct scale){top, tick, chart->height ? chart->height : USUAL_HEIGHT};
}

static double y_of(const struct scale *scale, double value)
{
    return scale->height * (1 - value / scale->top);
}

static void begin_figure(GString *page, const struct chart *chart, const char *kind, int height)
{
    g_string_append(page, "<figure>");
    html_element(page, "figcaption", "%s", chart->title);
    html_element(page, "div class=\"unit\"", "%s", chart->unit);
    g_string_append_printf(page, "<div class=\"%s\"><svg role=\"img\" height=\"%d\" aria-label=\"",
                           kind, height + AXIS_ROOM);
    html_text(page, "%s", chart->title);
    g_string_append(page, "\">\n");
}

static void end_figure(GString *page, const struct chart *chart)
{
    g_string_append(page, "</svg></div><div class=\"legend\">");
    for (int s = 0; s < chart->series_count && chart->series_count > 1 && !chart->no_legend; s++)
        if (is_drawn(chart, &chart->series[s]))
            html_swatch(page, chart->series[s].colour, chart->series[s].name);
    html_file_links(page, chart->files);
    g_string_append(page, "</div></figure>\n");
}

static void add_label(GString *page, const char *classes, double percent, double y,
                      const char *text)
{
    g_autofree char *tag =
        g_strdup_printf("text class=\"%s\" x=\"%.2f%%\" y=\"%.0f\"", classes, percent, y);
    html_element(page, tag, "%s", text);
}

static void add_value_axis(GString *page, const struct chart *chart, const struct scale *scale)
{
    for (int i = 0; i * scale->tick <= scale->top * 1.001; i++) {
        double y = y_of(scale, i * scale->tick);
        g_string_append_printf(page, "<line x2=\"100%%\" y1=\"%.1f\" y2=\"%.1f\"/>", y, y);
        add_label(page, "value", 0, y + 4, tick_label(chart, scale, i).text);
    }
}

/* Ends a <rect> whose place has been written, and lists the position's values as its tooltip. */
static void add_tooltip(GString *page, const struct chart *chart, int position, const char *heading)
{
    g_string_append(page, " class=\"tip\"><title>");
    html_text(page, "%s (%s)", heading, chart->unit);
    for (int s = 0; s < chart->series_count; s++) {
        const struct series *series = &chart->series[s];
        if (series->values[position] > 0)
            html_text(g_string_append_c(page, '\n'), "%s: %s", series->name,
                      shown(chart, series->values[position]).text);
    }
    if (chart->gaps && chart->gaps[position])
        g_string_append(page, "\nNo report");
    if (chart->notes && chart->notes[position])
        html_text(g_string_append_c(page, '\n'), "%s", chart->notes[position]);
    g_string_append(page, "</title></rect>\n");
}

static int64_t time_of(const struct chart *chart, int position)
{
    return MIN(chart->period.start + position * chart->step, chart->period.end);
}

static double percent_at(const struct chart *chart, int64_t time)
{
    return 100 *
           fraction_of((double)(time - chart->period.start), (double)period_seconds(chart->period));
}

static double x_of(const struct chart *chart, int position)
{
    return chart->step ? percent_at(chart, time_of(chart, position))
                       : 100.0 * position / chart->count;
}

/* Areas are painted from the top of the stack down, each all the way to the axis. */
static void add_steps(GString *page, const struct chart *chart, const struct scale *scale, int s)
{
    const struct series *series = &chart->series[s];
    g_string_append_printf(page,
                           "<svg viewBox=\"0 0 100 %d\" height=\"%d\" preserveAspectRatio=\"none\">"
                           "<path class=\"c-%s%s\" d=\"M0 %.1f",
                           scale->height, scale->height, series->colour,
                           series->line ? " line" : "",
                           y_of(scale, series->line ? series->values[0] : 0));
    for (int i = 0; i < chart->count; i++)
        g_string_append_printf(
            page, "V%.1fH%.2f",
            y_of(scale, series->line ? series->values[i] : stacked(chart, s + 1, i)),
            x_of(chart, i + 1));
    if (!series->line)
        g_string_append_printf(page, "V%dZ", scale->height);
    g_string_append(page, "\"/></svg>\n");
}

static void add_layers(GString *page, const struct chart *chart, const struct scale *scale,
                       bool lines)
{
    for (int s = chart->series_count - 1; s >= 0; s--)
        if (chart->series[s].line == lines && is_drawn(chart, &chart->series[s]))
            add_steps(page, chart, scale, s);
}

static int64_t zone_offset(int64_t time)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(time);
    return local ? g_date_time_get_utc_offset(local) / G_TIME_SPAN_SECOND : 0;
}

static void add_time_axis(GString *page, const struct chart *chart, int height)
{
    struct period period = chart->period;
    int64_t tick = round_duration((double)period_seconds(period) / MOST_TICKS);
    int64_t grain = MIN(tick, DAY);
    int64_t local = (period.start + zone_offset(period.start) + grain - 1) / grain * grain;
    for (int n = 0;; n++, local += tick) {
        int64_t time = local - zone_offset(local - zone_offset(local));
        double x = percent_at(chart, time);
        if (time >= period.end || x > 97)
            return;
        const char *format = local % DAY == 0 ? "%b %-d" : tick < MINUTE ? "%T" : "%R";
        g_string_append_printf(page, "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>", x,
                               x, height, height + 5);
        add_label(page, n % 2 ? "tick wide" : "tick", x, height + 18,
                  figure_time(time, format).text);
    }
}

static void add_upright_tooltip(GString *page, const struct chart *chart, int position, int height,
                                const char *heading)
{
    double x = x_of(chart, position);
    g_string_append_printf(page, "<rect x=\"%.2f%%\" width=\"%.2f%%\" height=\"%d\"", x,
                           x_of(chart, position + 1) - x, height);
    add_tooltip(page, chart, position, heading);
}

void chart_area(GString *page, const struct chart *chart)
{
    struct scale scale = choose_scale(chart);
    begin_figure(page, chart, "plot", scale.height);
    add_layers(page, chart, &scale, false);
    add_value_axis(page, chart, &scale);
    add_layers(page, chart, &scale, true);
    add_time_axis(page, chart, scale.height);
    for (int i = 0; i < chart->count; i++)
        add_upright_tooltip(
            page, chart, i, scale.height,
            figure_time(time_of(chart, i), chart->step < MINUTE ? "%b %-d %T" : "%a %b %-d %R")
                .text);
    end_figure(page, chart);
}

static void add_column(GString *page, const struct chart *chart, const struct scale *scale, int i)
{
    double pitch = 100.0 / chart->count;
    double width = MIN(0.8 * pitch, 14);
    double middle = (i + 0.5) * pitch;
    for (int s = 0; s < chart->series_count; s++) {
        const struct series *series = &chart->series[s];
        if (!series->line && series->values[i] > 0)
            g_string_append_printf(
                page,
                "<rect class=\"c-%s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.1f\" height=\"%.1f\"/>",
                series->colour, middle - width / 2, width, y_of(scale, stacked(chart, s + 1, i)),
                scale->height * series->values[i] / scale->top);
    }
    if (chart->gaps && chart->gaps[i])
        g_string_append_printf(page,
                               "<rect class=\"gap\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"%d\"/>",
                               middle - width / 2, width, scale->height);
    int every = (chart->count + MOST_LABELS - 1) / MOST_LABELS;
    int narrow = every * ((chart->count / every + NARROW_LABELS - 1) / NARROW_LABELS);
    if (i % every == 0)
        add_label(page, i % narrow ? "tick wide" : "tick", middle, scale->height + 18,
                  chart->labels[i]);
    if (chart->notes && chart->notes[i])
        add_label(page, "tick mark", middle,
                  y_of(scale, stacked(chart, chart->series_count, i)) - 2, "\u25bc");
}

void chart_columns(GString *page, const struct chart *chart)
{
    struct scale scale = choose_scale(chart);
    begin_figure(page, chart, "plot", scale.height);
    add_value_axis(page, chart, &scale);
    for (int i = 0; i < chart->count; i++)
        add_column(page, chart, &scale, i);
    add_layers(page, chart, &scale, true);
    for (int i = 0; i < chart->count; i++)
        add_upright_tooltip(page, chart, i, scale.height, chart->labels[i]);
    end_figure(page, chart);
}

static void add_bar(GString *page, const struct chart *chart, double top, int i)
{
    int y = i * BAR_PITCH;
    g_string_append_printf(page, "<text class=\"name\" y=\"%d\">", y + BAR_TOP - 4);
    html_text(page, "%s ", chart->labels[i]);
    if (chart->notes && chart->notes[i])
        html_element(page, "tspan dx=\"6\"", "%s", chart->notes[i]);
    g_string_append(page, "</text>");
    for (int s = 0; s < chart->series_count; s++)
        if (chart->series[s].values[i] > 0)
            g_string_append_printf(
                page, "<rect class=\"c-%s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"%d\" height=\"%d\"/>",
                chart->series[s].colour, 100 * stacked(chart, s, i) / top,
                100 * chart->series[s].values[i] / top, y + BAR_TOP, BAR_HEIGHT);
    g_string_append_printf(page, "<rect width=\"100%%\" y=\"%d\" height=\"%d\"", y, BAR_PITCH);
    add_tooltip(page, chart, i, chart->labels[i]);
}

void chart_bars(GString *page, const struct chart *chart)
{
    struct scale scale = choose_scale(chart);
    int height = chart->count * BAR_PITCH;
    begin_figure(page, chart, "bars", height);
    for (int i = 0; i * scale.tick <= scale.top * 1.001; i++) {
        double x = 100 * i * scale.tick / scale.top;
        g_string_append_printf(page, "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"%d\"/>", x, x,
                               height + 4);
        const char *anchor = x > 95 ? "end" : "tick";
        add_label(page, i ? anchor : "start", x, height + 18, tick_label(chart, &scale, i).text);
    }
    for (int i = 0; i < chart->count; i++)
        add_bar(page, chart, scale.top, i);
    end_figure(page, chart);
}
