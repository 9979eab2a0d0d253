#include "reports/answer/node_chart.h"

#include "reports/html/html.h"

#include <math.h>

enum { STRIP = 22, LANES_TOP = 32, TALLEST_LANE = 20, LANES_HEIGHT = 420, LABEL_HEIGHT = 14 };
enum { SHADES = 8, TICKS = 4, AXIS_ROOM = 22 };

struct canvas {
    GString *page;
    const struct telling *telling;
    const struct node_map *map;
    int lane; /* its height */
    bool causes[CAUSES], down;
};

static double percent_at(const struct node_map *map, int64_t time)
{
    return 100 * fraction_of((double)(MAX(time, map->period.start) - map->period.start),
                             (double)period_seconds(map->period));
}

static void add_box(const struct canvas *canvas, const char *classes, struct period period, int top,
                    int height, const char *tooltip)
{
    double left = percent_at(canvas->map, period.start);
    g_string_append_printf(
        canvas->page, "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"%d\" height=\"%d\">",
        classes, left, percent_at(canvas->map, period.end) - left, top, height);
    html_element(canvas->page, "title", "%s", tooltip);
    g_string_append(canvas->page, "</rect>\n");
}

static void add_label(const struct canvas *canvas, const char *classes, double percent,
                      int baseline, const char *text)
{
    html_element(canvas->page,
                 SAY(canvas->telling->voice, "text class=\"%s\" x=\"%.2f%%\" y=\"%d\"", classes,
                     percent, baseline),
                 "%s", text);
}

/* Spells too short to see take the colour of the next that is not. */
static void add_strip(struct canvas *canvas)
{
    const struct voice *voice = canvas->telling->voice;
    int64_t visible = period_seconds(canvas->map->period) / 2000;
    int64_t from = canvas->map->period.start;
    add_label(canvas, "value name", 0, STRIP - 6, "the wait");
    ARRAY_FOREACH (const struct spell, spell, canvas->telling->episode->spells) {
        enum cause cause = spell->verdict.ruling.cause;
        if (spell->period.end - from <= visible && spell + 1 != spell_end)
            continue;
        canvas->causes[cause] = true;
        add_box(canvas, SAY(voice, "c-%s", cause_name(cause)),
                (struct period){from, spell->period.end}, 0, STRIP,
                SAY(voice, "%s, %s: %s", phrase_time(voice, spell->period.start),
                    phrase_duration(voice, period_seconds(spell->period)),
                    phrase_reason(voice, &spell->verdict)));
        from = spell->period.end;
    }
}

static int shade_of(double share)
{
    return share < 0.001 ? 0 : (int)CLAMP(lround(share * SHADES), 1, SHADES);
}

/* Each run of equal columns is a bar as tall as its share. True if there was any. */
static bool add_shares(const struct canvas *canvas, const char *colour, const double *shares,
                       int top)
{
    bool any = false;
    for (int first = 0, end = 0; first < MAP_COLUMNS; first = end) {
        int shade = shade_of(shares[first]);
        double height = (canvas->lane - 1.0) * shade / SHADES;
        while (end < MAP_COLUMNS && shade_of(shares[end]) == shade)
            end++;
        if (shade)
            g_string_append_printf(
                canvas->page,
                "<rect class=\"c-%s\" x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.1f\" height=\"%.1f\"/>",
                colour, 100.0 * first / MAP_COLUMNS, 100.0 * (end - first) / MAP_COLUMNS,
                top + canvas->lane - 1 - height, height);
        any |= shade > 0;
    }
    return any;
}

static void add_lanes(struct canvas *canvas)
{
    const struct voice *voice = canvas->telling->voice;
    int labelled = (LABEL_HEIGHT + canvas->lane - 1) / canvas->lane;
    for (int r = 0; r < canvas->map->row_count; r++) {
        const struct map_row *row = &canvas->map->rows[r];
        const char *first = history_node_name(voice->history, row->first_node);
        int top = LANES_TOP + r * canvas->lane;
        add_box(
            canvas, "c-no_demand", canvas->map->period, top, canvas->lane - 1,
            row->first_node == row->last_node
                ? first
                : SAY(voice, "%s to %s", first, history_node_name(voice->history, row->last_node)));
        add_shares(canvas, "allocated", row->used, top);
        canvas->down |= add_shares(canvas, "down", row->down, top);
        if (r % labelled == 0)
            add_label(canvas, "value", 0, top + canvas->lane / 2 + 4, first);
    }
}

static const char *mark_text(const struct telling *telling, const struct map_mark *mark)
{
    const struct voice *voice = telling->voice;
    if (mark->kind == MARK_RESERVED)
        return SAY(voice, "held for %s",
                   phrase_reservation(voice, &telling->episode->scene.verdict));
    return SAY(voice, mark->kind == MARK_KEPT ? "kept for job %s" : "job %s",
               phrase_job(voice, mark->job));
}

static void add_marks(const struct canvas *canvas)
{
    const struct telling *telling = canvas->telling;
    const char *colour = cause_name(telling->episode->main->longest->verdict.ruling.cause);
    uint64_t labelled = 0;
    ARRAY_FOREACH (const struct map_mark, mark, canvas->map->marks) {
        bool self = mark->kind == MARK_SELF;
        const char *classes = SAY(telling->voice, "marked c-%s", self ? "d" : colour);
        for (int first = 0, end = 0; first < canvas->map->row_count; first = end) {
            bool in = mark->rows >> first & 1;
            while (end < canvas->map->row_count && (mark->rows >> end & 1) == in)
                end++;
            int top = LANES_TOP + first * canvas->lane;
            int height = (end - first) * canvas->lane - 1;
            if (in)
                add_box(canvas, classes, mark->period, top, height, mark_text(telling, mark));
            if (!in || height < LABEL_HEIGHT || (!self && labelled >> first & 1))
                continue;
            labelled |= UINT64_C(1) << first;
            add_label(canvas, "mark", percent_at(canvas->map, mark->period.start) + 0.6,
                      top + LABEL_HEIGHT, mark_text(telling, mark));
        }
    }
}

static void add_time_axis(const struct canvas *canvas, int baseline)
{
    struct period period = canvas->map->period;
    const char *format = same_local_day(period.start, period.end) ? "%H:%M:%S" : "%b %-d %H:%M";
    for (int tick = 0; tick <= TICKS; tick++) {
        int64_t time = period.start + period_seconds(period) * tick / TICKS;
        add_label(canvas,
                  !tick           ? ""
                  : tick == TICKS ? "end"
                                  : "tick wide",
                  percent_at(canvas->map, time), baseline,
                  phrase_date(canvas->telling->voice, format, time));
    }
}

static void add_legend(const struct canvas *canvas)
{
    g_string_append(canvas->page, "<div class=\"legend\">");
    for (int cause = 0; cause < CAUSES; cause++)
        if (canvas->causes[cause])
            html_swatch(canvas->page, cause_name(cause), phrase_cause(cause));
    if (canvas->map->row_count)
        html_swatch(canvas->page, "allocated", "in use: CPUs or memory, whichever is fuller");
    if (canvas->down)
        html_swatch(canvas->page, "down", "out of service");
    if (canvas->map->marks->len)
        html_element(canvas->page, "span", "Outlined: the blockers, and the job once it ran");
    g_string_append(canvas->page, "</div>");
}

void node_chart_add(GString *page, const struct telling *telling, const struct node_map *map)
{
    const struct voice *voice = telling->voice;
    struct canvas canvas = {page, telling, map,
                            .lane = MIN(TALLEST_LANE, LANES_HEIGHT / MAX(1, map->row_count))};
    int bottom = LANES_TOP + map->row_count * canvas.lane;
    const char *title = map->row_count
                            ? SAY(voice, "The wait of job %s, above the %s of partition %s",
                                  telling->name, phrase_count(voice, map->node_count, "node"),
                                  history_partition_name(voice->history, map->partition))
                            : SAY(voice, "The wait of job %s", telling->name);
    g_string_append(page, "<figure>");
    html_element(page, "figcaption", "%s", title);
    g_string_append_printf(
        page, "<div class=\"plot lanes\"><svg role=\"img\" height=\"%d\" aria-label=\"",
        bottom + AXIS_ROOM);
    html_text(page, "%s", title);
    g_string_append(page, "\">\n");
    add_strip(&canvas);
    add_lanes(&canvas);
    add_marks(&canvas);
    add_time_axis(&canvas, bottom + LABEL_HEIGHT + 2);
    g_string_append(page, "</svg></div>");
    add_legend(&canvas);
    g_string_append(page, "</figure>\n");
}
