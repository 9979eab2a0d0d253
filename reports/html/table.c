#include "reports/html/table.h"

void table_begin(GString *page, const char *headings)
{
    g_auto(GStrv) names = g_strsplit(headings, "|", -1);
    g_string_append(page, "<div class=\"table\"><table>\n<thead><tr>");
    for (char **name = names; *name; name++) {
        bool numeric = **name == '#';
        html_element(page, numeric ? "th scope=\"col\" class=\"n\"" : "th scope=\"col\"", "%s",
                     *name + numeric);
    }
    g_string_append(page, "</thead>\n<tbody>");
}

void table_row(GString *page)
{
    g_string_append(page, "\n<tr>");
}

void table_end(GString *page, const char *files, size_t left_out)
{
    g_string_append(page, "\n</tbody></table></div>\n");
    if (!files && !left_out)
        return;
    g_string_append(page, "<p class=\"source\">");
    if (left_out)
        html_text(page, "%s not shown.", figure_of(left_out, "more row").text);
    html_file_links(page, files);
    g_string_append(page, "</p>\n");
}

G_GNUC_PRINTF(3, 0)
static void add_cell(GString *page, const char *tag, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    html_element(page, tag, "%s", text);
}

void table_text(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(page, "td", format, arguments);
    va_end(arguments);
}

void table_code(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(page, "td class=\"code\"", format, arguments);
    va_end(arguments);
}

void table_cause(GString *page, const char *name)
{
    g_string_append(page, "<td>");
    html_swatch(page, name, html_label(name));
    g_string_append(page, "</td>");
}

void table_figure(GString *page, double value, struct figure shown)
{
    g_autofree char *tag = g_strdup_printf("td class=\"n\" data-value=\"%.15g\"", value);
    html_element(page, tag, "%s", shown.text);
}

void table_count(GString *page, uint64_t count)
{
    table_figure(page, (double)count, figure_count((double)count));
}

void table_duration(GString *page, double seconds)
{
    table_figure(page, seconds, figure_duration(seconds));
}

void table_percent(GString *page, double fraction)
{
    table_figure(page, fraction, figure_percent(fraction));
}

void table_hours(GString *page, double seconds)
{
    table_figure(page, seconds, figure_rounded(seconds / HOUR));
}
