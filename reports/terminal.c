#include "reports/terminal.h"

#include <string.h>
#include <unistd.h>

static bool breaks_or_turns_the_line(gunichar c)
{
    return c == 0x61c || c == 0x200e || c == 0x200f || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

char *terminal_safe(const char *text)
{
    GString *safe = g_string_sized_new(strlen(text));
    while (*text) {
        gunichar c = g_utf8_get_char_validated(text, -1);
        if (!g_unichar_validate(c)) {
            g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        if (c == '\n' || c == '\r' || c == '\t')
            g_string_append(safe, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
        else if (g_unichar_iscntrl(c) || breaks_or_turns_the_line(c))
            g_string_append_printf(safe, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
        else
            g_string_append_unichar(safe, c);
        text = g_utf8_next_char(text);
    }
    return g_string_free(safe, FALSE);
}

static int character_width(const char *at)
{
    gunichar c = g_utf8_get_char(at);
    return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

int terminal_width(const char *text)
{
    int width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const char *style_end = *at == '\033' ? strchr(at, 'm') : NULL;
        if (style_end)
            at = style_end;
        else
            width += character_width(at);
    }
    return width;
}

/* Where a line of `room` columns ends: at a space, else after a comma, else where it is full. */
static const char *line_end(const char *text, int room)
{
    const char *space = NULL, *comma = NULL, *at = text;
    for (; *at; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at != text)
            space = at;
        room -= character_width(at);
        if (room < 0 && at != text)
            return space ? space : comma ? comma + 1 : at;
        if (*at == ',')
            comma = at;
    }
    return at;
}

void terminal_wrap(GString *out, const char *label, int indent, const char *text)
{
    g_autofree char *safe = terminal_safe(text);
    const char *rest = safe;
    int column = terminal_width(label);
    g_string_append(out, label);
    while (*rest) {
        g_string_append_printf(out, "%*s", MAX(0, indent - column), "");
        const char *end = line_end(rest, TERMINAL_COLUMNS - MAX(column, indent));
        g_string_append_len(out, rest, end - rest);
        rest = end + strspn(end, " ");
        if (*rest)
            g_string_append_c(out, '\n');
        column = 0;
    }
    g_string_append_c(out, '\n');
}

void terminal_print_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = terminal_safe(text);
    fprintf(stream, "%s\n", safe);
}

bool terminal_is_interactive(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

const char *terminal_style(FILE *stream, enum terminal_style style)
{
    static const char *const sequences[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m",   [STYLE_DIM] = "\033[2m",
        [STYLE_RED] = "\033[31m",  [STYLE_GREEN] = "\033[32m", [STYLE_YELLOW] = "\033[33m",
    };
    const char *no_color = g_getenv("NO_COLOR");
    return terminal_is_interactive(stream) && !(no_color && *no_color) ? sequences[style] : "";
}
