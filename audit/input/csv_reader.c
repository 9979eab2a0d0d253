#include "audit/input/csv_reader.h"

#include "audit/input/line_reader.h"

#include <csv.h>
#include <string.h>

#define SEPARATORS ",;\t|"

struct csv_reader {
    const char *const *names;
    size_t count;
    csv_visitor *visit;
    void *context;
    GError *error;

    GArray *places; /* int: for each column of the file, an index into `names` or NONE */
    bool past_header;
    size_t column; /* in the current row */
    bool row_has_text;
    struct csv_cell *cells;
    GString **buffers;
};

static int find_name(const struct csv_reader *reader, const char *heading, size_t length)
{
    g_autofree char *name = g_strndup(heading, length);
    g_strdelimit(g_strstrip(g_strdelimit(name, "\"", ' ')), " -", '_');
    for (size_t i = 0; i < reader->count; i++)
        if (g_ascii_strcasecmp(name, reader->names[i]) == 0)
            return (int)i;
    return NONE;
}

static bool is_header(const struct csv_reader *reader, const char *line)
{
    size_t known = 0;
    while (*line && known < MIN(reader->count, 2)) {
        size_t length = strcspn(line, SEPARATORS);
        known += length && find_name(reader, line, length) != NONE;
        line += length + (line[length] != '\0');
    }
    return known == MIN(reader->count, 2);
}

static void add_heading(struct csv_reader *reader, const char *text, size_t length)
{
    int place = length ? find_name(reader, text, length) : NONE;
    if (place != NONE && reader->cells[place].text && !reader->error)
        set_error(&reader->error, "there are two columns named %s", reader->names[place]);
    if (place != NONE)
        reader->cells[place].text = "";
    g_array_append_val(reader->places, place);
}

static bool is_guarded_formula(const char *text, size_t length)
{
    return length > 1 && text[0] == '\'' && strchr("=+-@\t\r'", text[1]);
}

static void add_cell(void *bytes, size_t length, void *context)
{
    struct csv_reader *reader = context;
    const char *text = bytes;
    if (!reader->past_header) {
        add_heading(reader, text, length);
        return;
    }
    size_t column = reader->column++;
    reader->row_has_text |= length > 0;
    int place = column < reader->places->len ? g_array_index(reader->places, int, column) : NONE;
    if (place == NONE)
        return;
    if (is_guarded_formula(text, length)) {
        text++;
        length--;
    }
    GString *buffer = reader->buffers[place];
    if (length >= buffer->allocated_len)
        g_string_set_size(buffer, length);
    if (length)
        memcpy(buffer->str, text, length);
    buffer->str[length] = '\0';
    reader->cells[place] = (struct csv_cell){buffer->str, length};
}

static void end_row(int terminator G_GNUC_UNUSED, void *context)
{
    struct csv_reader *reader = context;
    size_t columns = reader->places->len;
    if (reader->row_has_text && !reader->error) {
        if (reader->column != columns)
            set_error(&reader->error, "this row has %zu cells, and the header has %zu",
                      reader->column, columns);
        else
            reader->visit(reader->cells, reader->context, &reader->error);
    }
    reader->past_header = true;
    reader->column = 0;
    reader->row_has_text = false;
}

static void parse_from_header(struct csv_reader *reader, struct line_reader *lines, char *line,
                              size_t length)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_blk_size(&parser, 1 << 16);
    const char *separator = strpbrk(line, SEPARATORS);
    csv_set_delim(&parser, separator ? (unsigned char)*separator : ',');
    bool valid = true;
    while (line) {
        line[length++] = '\n'; /* in place of its NUL */
        valid = csv_parse(&parser, line, length, add_cell, end_row, reader) == length;
        line = valid && !reader->error ? line_reader_next(lines, &length) : NULL;
    }
    if (!reader->error && (!valid || csv_fini(&parser, add_cell, end_row, reader) != 0))
        set_error(&reader->error, "a quotation mark is out of place, or the file is cut short");
    csv_free(&parser);
}

static bool read_lines(struct csv_reader *reader, struct line_reader *lines, GError **error)
{
    size_t length = 0;
    char *line = line_reader_next(lines, &length);
    while (line && !is_header(reader, line))
        line = line_reader_next(lines, &length);
    if (line)
        parse_from_header(reader, lines, line, length);
    if (reader->error) {
        g_propagate_prefixed_error(error, reader->error, "%s:%ld: ", line_reader_name(lines),
                                   line_reader_number(lines));
        return false;
    }
    return line_reader_check(lines, error) &&
           (line || set_error(error, "%s has no header row with a column %s",
                              line_reader_name(lines), reader->names[0]));
}

bool csv_reader_read(const char *path, const char *const *names, size_t count, csv_visitor *visit,
                     void *context, GError **error)
{
    struct line_reader *lines = line_reader_open(path, error);
    if (!lines)
        return false;
    g_autoptr(GArray) places = ARRAY_NEW(int);
    g_autofree struct csv_cell *cells = g_new0(struct csv_cell, count);
    g_autofree GString **buffers = g_new(GString *, count);
    for (size_t i = 0; i < count; i++)
        buffers[i] = g_string_new("");
    struct csv_reader reader = {
        names, count, visit, context, .places = places, .cells = cells, .buffers = buffers};
    bool read = read_lines(&reader, lines, error);
    for (size_t i = 0; i < count; i++)
        g_string_free(buffers[i], TRUE);
    line_reader_close(lines);
    return read;
}
