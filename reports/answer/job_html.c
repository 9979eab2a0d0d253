#include "reports/answer/job_html.h"

#include "reports/answer/node_chart.h"
#include "reports/html/html.h"

static void add_line(GString *page, const struct line *line, bool labelled)
{
    g_string_append(page, labelled ? "<tr class=\"first\">" : "<tr>");
    html_element(page, "th", "%s", labelled ? line->label : "");
    g_string_append(page, line->kind == LINE_ITEM ? "<td class=\"item\">" : "<td>");
    for (int c = 0; c < LINE_CELLS && line->cells[c]; c++)
        html_element(page, "span class=\"cell\"", "%s", line->cells[c]);
    if (line->colour)
        html_swatch(page, line->colour, "");
    html_element(page, line->kind == LINE_COMMAND ? "code" : "span", "%s",
                 line->text ? line->text : "");
    g_string_append(page, "</td>");
    html_element(page, "td class=\"note n\"", "%s", line->mark ? line->mark : "");
    g_string_append(page, "</tr>\n");
}

/* A verdict and the lines under it. Returns where the next begins. */
static const struct line *add_part(GString *page, const struct line *verdict,
                                   const struct line *end, const struct telling *charted)
{
    const struct line *line = verdict + 1;
    g_string_append(page, "<section>");
    html_element(page, "p class=\"lead\"", "%s", verdict->text);
    struct node_map *map =
        charted ? node_map_create(charted->voice->history, charted->episode) : NULL;
    if (map)
        node_chart_add(page, charted, map);
    node_map_destroy(map);
    g_string_append(page, "<table class=\"story\">\n");
    for (; line < end && line->kind != LINE_VERDICT; line++)
        add_line(page, line, g_strcmp0(line->label, line[-1].label) != 0);
    g_string_append(page, "</table></section>\n");
    return line;
}

static void add_answer(GString *page, const struct post_mortem *answer, enum audience audience)
{
    struct passage passage;
    struct voice voice = {&passage, answer->history, audience, 0};
    passage_init(&passage);
    job_story_tell(&voice, answer);
    const struct line *line = ARRAY_DATA(passage.lines, struct line);
    const struct line *end = line + passage.lines->len;
    if (answer->is_array)
        line = add_part(page, line, end, NULL);
    ARRAY_FOREACH (const struct episode, episode, answer->episodes) {
        struct telling telling = telling_of(&voice, answer, episode);
        line = add_part(page, line, end, &telling);
    }
    passage_clear(&passage);
}

GString *job_html(const GPtrArray *answers, enum audience audience)
{
    const struct post_mortem *first = g_ptr_array_index(answers, 0);
    const struct records *records = first->history->records;
    g_autofree char *id = job_id_text(&first->id);
    g_autofree char *title = answers->len == 1
                                 ? g_strdup_printf("Why job %s waited", id)
                                 : g_strdup_printf("Why %u jobs waited", answers->len);
    g_autofree char *subtitle = g_strconcat(records->cluster_name ? "Cluster " : "",
                                            records_text(records, records->cluster_name), NULL);
    GString *page = html_begin(title, subtitle);
    for (guint i = 0; i < answers->len; i++)
        add_answer(page, g_ptr_array_index(answers, i), audience);
    html_end(page);
    return page;
}
