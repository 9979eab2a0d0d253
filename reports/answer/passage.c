#include "reports/answer/passage.h"

#include "reports/terminal.h"

#include <string.h>

enum { LABEL_COLUMNS = 10, GAP = 2, MARK_COLUMNS = 8, WIDEST_CELL = 28, LATEST_TEXT = 70 };

void passage_init(struct passage *passage)
{
    *passage = (struct passage){ARRAY_NEW(struct line), g_string_chunk_new(4096)};
}

void passage_clear(struct passage *passage)
{
    g_array_unref(passage->lines);
    g_string_chunk_free(passage->strings);
}

const char *passage_keep(struct passage *passage, GString *text)
{
    g_autofree char *bytes = g_string_free(text, FALSE);
    return g_string_chunk_insert(passage->strings, bytes);
}

G_GNUC_PRINTF(2, 0)
static const char *say_list(struct passage *passage, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_string_chunk_insert(passage->strings, text);
}

const char *passage_say(struct passage *passage, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = say_list(passage, format, arguments);
    va_end(arguments);
    return text;
}

void passage_add(struct passage *passage, struct line line)
{
    g_array_append_val(passage->lines, line);
}

void passage_text(struct passage *passage, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    passage_add(passage,
                (struct line){LINE_TEXT, label, .text = say_list(passage, format, arguments)});
    va_end(arguments);
}

static int safe_width(const char *text)
{
    g_autofree char *safe = terminal_safe(text);
    return terminal_width(safe);
}

static bool line_up(const struct line *a, const struct line *b)
{
    return a->kind == b->kind && g_strcmp0(a->label, b->label) == 0;
}

static void measure_cells(const struct line *first, const struct line *end, int widths[LINE_CELLS])
{
    memset(widths, 0, LINE_CELLS * sizeof *widths);
    for (const struct line *line = first; line < end && line_up(first, line); line++) {
        for (int c = 0; c < LINE_CELLS && line->cells[c]; c++) {
            int width = safe_width(line->cells[c]);
            widths[c] = MAX(widths[c], MIN(width, WIDEST_CELL));
        }
    }
}

/* Figures are set to the right. A cell that is too wide goes with those after it into `rest`. */
static void append_cells(GString *out, const struct line *line, const int *widths, GString *rest)
{
    for (int c = 0; c < LINE_CELLS && line->cells[c]; c++) {
        g_autofree char *safe = terminal_safe(line->cells[c]);
        int padding = widths[c] - terminal_width(safe);
        bool right = c > 0 && (g_ascii_isdigit(*safe) || *safe == '-');
        if (rest->len || padding < 0 || terminal_width(out->str) + widths[c] > LATEST_TEXT)
            g_string_append_printf(rest, "%s%*s", safe, GAP, "");
        else
            g_string_append_printf(out, "%*s%s%*s", right ? padding : 0, "", safe,
                                   (right ? 0 : padding) + GAP, "");
    }
}

static void append_mark(GString *out, const char *mark, FILE *stream)
{
    g_string_truncate(out, out->len - 1);
    const char *last = strrchr(out->str, '\n');
    int room = TERMINAL_COLUMNS - MARK_COLUMNS - terminal_width(last ? last + 1 : out->str);
    if (room < 1) {
        g_string_append_c(out, '\n');
        room = TERMINAL_COLUMNS - MARK_COLUMNS;
    }
    g_string_append_printf(
        out, "%*s%s%*s%s\n", room, "",
        terminal_style(stream, g_str_equal(mark, "certain") ? STYLE_GREEN : STYLE_YELLOW),
        MARK_COLUMNS, mark, terminal_style(stream, STYLE_PLAIN));
}

/* Breaks a command so that a shell still reads it as one. */
static void print_command(const char *command, FILE *stream)
{
    g_autofree char *safe = terminal_safe(command);
    g_auto(GStrv) words = g_strsplit(safe, " ", 0);
    int column = fprintf(stream, "%*s%s", LABEL_COLUMNS + GAP, "", words[0]);
    for (char **word = words + 1; *word; word++) {
        if (column + 3 + terminal_width(*word) > TERMINAL_COLUMNS && !strchr(safe, '\''))
            column = fprintf(stream, " \\\n%*s", LABEL_COLUMNS + GAP + 1, "") - 3;
        column += fprintf(stream, " %s", *word);
    }
    fputc('\n', stream);
}

static void print_line(const struct line *line, const char *label, const int *widths, FILE *stream)
{
    g_autoptr(GString) lead = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    if (*label)
        g_string_printf(lead, "%s%s%s", terminal_style(stream, STYLE_BOLD), label,
                        terminal_style(stream, STYLE_PLAIN));
    g_string_append_printf(
        lead, "%*s", LABEL_COLUMNS - (int)strlen(label) + (line->kind == LINE_ITEM ? GAP : 0), "");
    append_cells(lead, line, widths, text);
    g_string_append(text, line->text ? line->text : "");
    int indent = terminal_width(lead->str);
    terminal_wrap(out, *g_strchomp(text->str) ? lead->str : g_strchomp(lead->str), indent,
                  text->str);
    if (line->mark)
        append_mark(out, line->mark, stream);
    fputs(out->str, stream);
}

static void print_verdict(const struct line *line, FILE *stream)
{
    g_autoptr(GString) out = g_string_new(NULL);
    terminal_wrap(out, "", 0, line->text);
    fprintf(stream, "%s%.*s%s\n", terminal_style(stream, STYLE_BOLD), (int)out->len - 1, out->str,
            terminal_style(stream, STYLE_PLAIN));
}

void passage_print(const struct passage *passage, FILE *stream)
{
    const struct line *before = NULL;
    int widths[LINE_CELLS] = {0};
    ARRAY_FOREACH (const struct line, line, passage->lines) {
        if (before && (line->kind == LINE_VERDICT || before->kind == LINE_VERDICT))
            fputc('\n', stream);
        if (!before || !line_up(before, line))
            measure_cells(line, line_end, widths);
        if (line->kind == LINE_VERDICT)
            print_verdict(line, stream);
        else if (line->kind == LINE_COMMAND)
            print_command(line->text, stream);
        else
            print_line(line,
                       before && g_strcmp0(before->label, line->label) == 0 ? "" : line->label,
                       widths, stream);
        before = line;
    }
}
