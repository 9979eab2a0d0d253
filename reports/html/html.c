#include "reports/html/html.h"

#include "audit/model/embedded.h"
#include "reports/terminal.h"

#include <string.h>

G_GNUC_PRINTF(2, 0) static void append_text(GString *page, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *printable = terminal_safe(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(page, escaped);
}

void html_text(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_text(page, format, arguments);
    va_end(arguments);
}

void html_element(GString *page, const char *tag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_printf(page, "<%s>", tag);
    append_text(page, format, arguments);
    g_string_append_printf(page, "</%.*s>", (int)strcspn(tag, " "), tag);
    va_end(arguments);
}

GString *html_begin(const char *title, const char *subtitle)
{
    GString *page =
        g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                     "<link rel=\"icon\" href=\"data:,\">\n");
    html_element(page, "title", "%s", title);
    g_string_append_printf(page, "\n<style>\n%s</style>\n</head>\n<body>\n<header>",
                           embedded_text("reports/html/page.css"));
    html_element(page, "h1", "%s", title);
    html_element(page, "p", "%s", subtitle);
    return g_string_append(page, "</header>\n<main>\n");
}

void html_end(GString *page)
{
    g_string_append_printf(page,
                           "</main>\n<footer>Made by swhy " SWHY_VERSION
                           "</footer>\n<script>\n%s</script>\n</body>\n</html>\n",
                           embedded_text("reports/html/page.js"));
}

void html_section_begin(GString *page, const char *id, const char *title, const char *question)
{
    g_string_append_printf(page, "<section id=\"%s\">\n<h2>", id);
    html_text(page, "%s ", title);
    if (question)
        html_element(page, "small", "%s", question);
    g_string_append(page, "</h2>\n");
}

void html_section_end(GString *page)
{
    g_string_append(page, "\n</section>\n");
}

void html_file_links(GString *page, const char *files)
{
    g_auto(GStrv) names = g_strsplit(files ? files : "", " ", -1);
    for (char **name = names; *name; name++)
        g_string_append_printf(page, " <a class=\"file\" href=\"%s\">%s</a>", *name, *name);
}

void html_swatch(GString *page, const char *colour, const char *name)
{
    g_string_append_printf(page, "<span class=\"swatch c-%s\">", colour);
    html_text(page, "%s", name);
    g_string_append(page, "</span>");
}

const char *html_label(const char *name)
{
    static const char *const labels[][2] = {
        {"not_eligible", "not eligible"},
        {"impossible_request", "impossible request"},
        {"license", "licence"},
        {"resources", "too little free"},
        {"priority_reservation", "kept for jobs ahead"},
        {"reservation", "reservation ahead"},
        {"allocated", "used"},
        {"powered_down", "powered down"},
        {"no_access", "no access"},
        {"no_demand", "no demand"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (g_str_equal(name, labels[i][0]))
            return labels[i][1];
    return name;
}

void html_card(GString *page, const char *value, const char *label, const char *note)
{
    g_string_append(page, "<div class=\"card\">");
    html_element(page, "b", "%s", value);
    html_element(page, "span", "%s", label);
    if (note)
        html_element(page, "small", "%s", note);
    g_string_append(page, "</div>\n");
}
