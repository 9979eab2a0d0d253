#include "audit/input/listing.h"

#include <csv.h>
#include <string.h>

#include "audit/input/listing/repair.h"

enum {
    MAX_TITLE_LINES = 50,
    MAX_ROW_LINES = 2000,
    MAX_ROW_BYTES = 1 << 20, /* of a row that goes on over several lines */
    MAX_LOST_LINES = 1000,   /* beyond this, the table is not what its header says */
    MAX_NAMED_LINES = 10,
    MAX_SHOWN_BYTES = 60,
};

/* Lines that were not read, for one note. */
struct omission {
    GString *lines;
    long count;
};

struct listing {
    struct line_reader *reader;
    const struct listing_format *format;
    struct layout layout; /* no columns until the header is found */
    struct listing_row row;
    struct span cells[LAYOUT_MAX_COLUMNS];
    GArray *pieces;
    GString *unquoted;
    GString *open; /* lines that are not yet a whole row */
    long open_first, open_last;
    int open_values; /* on the first of them */
    long rows, lost_lines;
    struct omission fragments, prose;
};

bool listing_bad_value(const struct listing_row *row, const char *name, const char *value,
                       const char *expected, GError **error)
{
    g_autofree char *start = g_strndup(value, MAX_SHOWN_BYTES);
    g_autofree char *shown = g_strescape(start, NULL);
    return set_error(error, "%s:%ld: %s is '%s', which is not %s", row->file, row->line, name,
                     shown, expected);
}

bool listing_number(const char *text, uint32_t *number)
{
    uint64_t value = 0;
    for (; g_ascii_isdigit(*text) && value <= UINT32_MAX; text++)
        value = value * 10 + (uint64_t)(*text - '0');
    *number = (uint32_t)value;
    return value <= UINT32_MAX && (!*text || g_str_equal(text, ".0"));
}

static void clear_cells(struct listing_row *row)
{
    row->present = 0;
    for (int id = 0; id < LISTING_IDS; id++)
        row->cells[id] = (struct cell){"", 0};
}

void listing_row_from_json(struct listing_row *row, const json_t *item,
                           const struct listing_path *paths, size_t count, GString *storage)
{
    size_t starts[LISTING_IDS] = {0};
    clear_cells(row);
    g_string_truncate(storage, 0);
    for (const struct listing_path *path = paths; path < paths + count; path++) {
        const json_t *value = json_item_find(item, path->path);
        if (!value || row->cells[path->id].length)
            continue;
        row->present |= LISTING_BIT(path->id);
        starts[path->id] = storage->len;
        json_item_format(value, storage);
        row->cells[path->id].length = storage->len - starts[path->id];
        g_string_append_c(storage, '\0');
    }
    for (int id = 0; id < LISTING_IDS; id++)
        if (row->cells[id].length)
            row->cells[id].text = storage->str + starts[id];
}

static bool begin_table(struct listing *listing, GError **error)
{
    clear_cells(&listing->row);
    listing->row.line = line_reader_number(listing->reader);
    listing->row.width = listing->layout.count;
    for (int i = 0; i < listing->layout.count; i++)
        listing->row.present |= LISTING_BIT(listing->layout.columns[i]->id) & ~LISTING_BIT(0);
    return listing->format->visit_header(&listing->row, listing->format->context, error);
}

/* The cells lie in a buffer that may be changed, and the byte after each is not needed again. */
static bool visit(struct listing *listing, const struct span *cells, long line, GError **error)
{
    for (int i = 0; i < listing->layout.count; i++) {
        int id = listing->layout.columns[i]->id;
        if (!id)
            continue;
        struct span cell = span_trim(cells[i]);
        *(char *)cell.end = '\0';
        listing->row.cells[id] = (struct cell){cell.start, (size_t)(cell.end - cell.start)};
    }
    listing->row.line = line;
    listing->rows++;
    return listing->format->visit_row(&listing->row, listing->format->context, error);
}

/* The first column in use whose value is plainly not its own, or NONE. Lists are left to those who
 * parse them, because this runs for every row. */
static int misfit(const struct layout *layout, const struct span *cells)
{
    for (int i = 0; i < layout->count; i++) {
        const struct listing_column *column = layout->columns[i];
        bool tested = column->id && column->shape > SHAPE_WORD && column->shape < SHAPE_LIST;
        if ((tested || column->shape == SHAPE_NOTHING) && !shape_fits(column->shape, cells[i]))
            return i;
    }
    return NONE;
}

static void add_unquoted(void *text, size_t length, void *context)
{
    g_string_append_len(context, text, (gssize)(text ? strnlen(text, length) : 0));
    g_string_append_c(context, '\0');
}

/* Slurm never quotes, but a spreadsheet does. */
static bool cut_as_csv(struct listing *listing, struct span text)
{
    size_t length = (size_t)(text.end - text.start);
    struct csv_parser parser;
    if (!memchr(text.start, '"', length) || csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI))
        return false;
    csv_set_delim(&parser, (unsigned char)*listing->layout.delimiter);
    GString *values = g_string_truncate(listing->unquoted, 0);
    bool parsed = csv_parse(&parser, text.start, length, add_unquoted, NULL, values) == length &&
                  csv_fini(&parser, add_unquoted, NULL, values) == 0;
    csv_free(&parser);
    const char *at = values->str;
    for (int i = 0; parsed && i < listing->layout.count; i++) {
        if (at == values->str + values->len)
            return false;
        listing->cells[i] = (struct span){at, at + strlen(at)};
        at = listing->cells[i].end + 1;
    }
    return parsed && at == values->str + values->len;
}

static bool cut_at_edges(struct listing *listing, struct span text)
{
    const struct layout *layout = &listing->layout;
    size_t length = (size_t)(text.end - text.start);
    for (int i = 0; i < layout->count; i++) {
        size_t end = layout->edges[i + 1] - 1;
        if (end < length && text.start[end] != ' ')
            return false;
        listing->cells[i] = (struct span){text.start + MIN(layout->edges[i], length),
                                          text.start + MIN(end, length)};
    }
    return true;
}

/* One value for each column, whatever they are; or NULL. */
static const struct span *cut_plainly(struct listing *listing, struct span text, int *count)
{
    *count = 0;
    if (!*listing->layout.delimiter)
        return cut_at_edges(listing, text) ? listing->cells : NULL;
    if (listing->layout.quoted && cut_as_csv(listing, text))
        return listing->cells;
    *count = layout_split(&listing->layout, text, listing->pieces);
    return *count == listing->layout.count ? ARRAY_DATA(listing->pieces, struct span) : NULL;
}

/* The values of `text` if it is a whole row; otherwise NULL. */
static const struct span *cut(struct listing *listing, struct span text, bool several_lines)
{
    int count = 0;
    const struct span *cells = cut_plainly(listing, text, &count);
    listing->row.ambiguous = false;
    if (cells && !(several_lines && count))
        return misfit(&listing->layout, cells) == NONE ? cells : NULL;
    return listing_repair(&listing->layout, ARRAY_DATA(listing->pieces, struct span), count,
                          listing->cells, &listing->row.ambiguous)
               ? listing->cells
               : NULL;
}

static bool refuse(const struct listing *listing, long line, const char *cause, GError **error)
{
    return set_error(error, "%s:%ld: %s; %s", listing->row.file, line, cause,
                     listing->format->advice);
}

static bool check_widths(const struct listing *listing, const struct span *cells, GError **error)
{
    const struct layout *layout = &listing->layout;
    for (int i = 0; !*layout->delimiter && i < layout->count; i++) {
        size_t width = layout->edges[i + 1] - 1 - layout->edges[i];
        if (layout->columns[i]->id && (size_t)(cells[i].end - cells[i].start) == width &&
            cells[i].end[-1] == '+') {
            g_autofree char *cause = g_strdup_printf(
                "%s is cut off, because the columns have fixed widths", layout->columns[i]->name);
            return refuse(listing, line_reader_number(listing->reader), cause, error);
        }
    }
    return true;
}

static void omit(struct omission *omission, long first, long last)
{
    if (omission->count++ >= MAX_NAMED_LINES)
        return;
    g_string_append_printf(omission->lines, "%s%ld", omission->lines->len ? ", " : "", first);
    if (last > first)
        g_string_append_printf(omission->lines, "-%ld", last);
}

/* Whether lines that make no row can be the rest of the previous row's last value. */
static bool continues_last_value(const struct listing *listing, int count)
{
    const struct layout *layout = &listing->layout;
    const struct span *pieces = ARRAY_DATA(listing->pieces, struct span);
    if (!listing->rows || !shape_is_free(layout->columns[layout->count - 1]->shape))
        return false;
    bool begins_like_row = true;
    int on_line = 0;
    bool first_line = true;
    for (int i = 0; i < count; i++) {
        bool breaks = memchr(pieces[i].start, '\n', (size_t)(pieces[i].end - pieces[i].start));
        on_line = breaks ? 1 : on_line + 1;
        if (on_line * 2 > layout->count)
            return false;
        first_line &= !breaks && i < count - 1;
        if (first_line ? !shape_fits(layout->columns[i]->shape, pieces[i]) : i == 0)
            begins_like_row = false;
    }
    return !begins_like_row;
}

/* Gives up on the open lines. */
static bool close_open_lines(struct listing *listing, GError **error)
{
    if (!listing->open->len)
        return true;
    const char *text = listing->open->str;
    struct span all = {text, text + listing->open->len};
    const char *line_end = memchr(text, '\n', listing->open->len);
    int count = 0;
    const struct span *cells =
        cut_plainly(listing, (struct span){text, line_end ? line_end : all.end}, &count);
    int column = cells ? misfit(&listing->layout, cells) : NONE;
    if (column != NONE) {
        const struct listing_column *kind = listing->layout.columns[column];
        g_autofree char *value =
            g_strndup(cells[column].start, (size_t)(cells[column].end - cells[column].start));
        listing->row.line = listing->open_first;
        return listing_bad_value(&listing->row, kind->name, value, shape_description(kind->shape),
                                 error);
    }
    if (!*listing->layout.delimiter)
        return refuse(listing, listing->open_first, "the row does not fit its columns", error);
    count = layout_split(&listing->layout, all, listing->pieces);
    if (!continues_last_value(listing, count)) {
        omit(count > 1 ? &listing->fragments : &listing->prose, listing->open_first,
             listing->open_last);
        listing->lost_lines += listing->open_last - listing->open_first + 1;
    }
    g_string_truncate(listing->open, 0);
    return listing->lost_lines <= MAX_LOST_LINES ||
           refuse(listing, listing->open_first,
                  "over 1000 lines do not fit the columns that are named", error);
}

/* Only a delimiter or a closing quote can complete the open row. A line as long as its first, where
 * both have most of the columns, is another short row, which a name must not swallow. */
static bool may_complete(struct listing *listing, struct span line, bool first)
{
    if (!*listing->layout.delimiter)
        return false;
    int count = layout_split(&listing->layout, line, listing->pieces);
    if (first)
        listing->open_values = count;
    bool sibling = count == listing->open_values && count * 2 > listing->layout.count + 1;
    return !first && !sibling && (count > 1 || listing->layout.quoted);
}

/* A line that is no row alone may be part of one whose text holds line breaks. */
static bool add_open_line(struct listing *listing, struct span line, GError **error)
{
    GString *open = listing->open;
    long number = line_reader_number(listing->reader);
    if ((open->len > MAX_ROW_BYTES || number - listing->open_first > MAX_ROW_LINES) &&
        !close_open_lines(listing, error))
        return false;
    bool first = !open->len;
    if (first)
        listing->open_first = number;
    else
        g_string_append_c(open, '\n');
    listing->open_last = number;
    g_string_append_len(open, line.start, line.end - line.start);
    if (!may_complete(listing, line, first))
        return true;
    const struct span *cells = cut(listing, (struct span){open->str, open->str + open->len}, true);
    if (!cells)
        return true;
    bool ok = visit(listing, cells, listing->open_first, error);
    g_string_truncate(open, 0);
    return ok;
}

static bool is_blank(const struct listing *listing, struct span line)
{
    for (const char *at = line.start; at < line.end; at++)
        if (!g_ascii_isspace(*at) && *at != '"' && !strchr(listing->layout.delimiter, *at))
            return false;
    return true;
}

static bool read_row(struct listing *listing, struct span line, GError **error)
{
    if (!listing->open->len && is_blank(listing, line))
        return true;
    const struct span *cells = cut(listing, line, false);
    if (cells && listing->open->len) {
        if (!close_open_lines(listing, error))
            return false;
        cells = cut(listing, line, false);
    }
    if (cells)
        return check_widths(listing, cells, error) &&
               visit(listing, cells, line_reader_number(listing->reader), error);

    /* Several exports are often joined into one file. */
    struct layout next;
    if (!layout_from_header(&next, listing->format, line.start) ||
        !g_str_equal(next.delimiter, listing->layout.delimiter))
        return add_open_line(listing, line, error);
    if (!close_open_lines(listing, error))
        return false;
    listing->layout = next;
    return begin_table(listing, error);
}

static bool read_header(struct listing *listing, GError **error)
{
    const struct listing_format *format = listing->format;
    g_autofree char *previous = g_strdup("");
    size_t length = 0;
    bool empty = true;
    for (char *line; line_reader_number(listing->reader) < MAX_TITLE_LINES &&
                     (line = line_reader_next(listing->reader, &length));) {
        struct span text = {line, line + length};
        if (is_blank(listing, text))
            continue;
        if (memchr(line, '\r', length))
            return refuse(listing, 1, "the lines end in CR alone", error);
        if (layout_from_ruler(&listing->layout, format, previous, line) ||
            layout_from_header(&listing->layout, format, line))
            return begin_table(listing, error);
        if (format->headerless)
            return layout_from_names(&listing->layout, format, text, error) &&
                   begin_table(listing, error) && read_row(listing, text, error);
        g_free(previous);
        previous = g_strdup(line);
        empty = false;
    }
    if (!line_reader_check(listing->reader, error))
        return false;
    if (empty)
        return set_error(error, "%s is empty; %s", listing->row.file, format->advice);
    return set_error(error, "%s has no header that names %s's columns; %s", listing->row.file,
                     format->command,
                     format->without_header ? format->without_header : format->advice);
}

static bool read_rows(struct listing *listing, GError **error)
{
    size_t length = 0;
    for (char *line; (line = line_reader_next(listing->reader, &length));) {
        if (g_strcmp0(line, listing->format->last_line) == 0)
            break;
        if (!read_row(listing, (struct span){line, line + length}, error))
            return false;
    }
    if (!line_reader_check(listing->reader, error) || !close_open_lines(listing, error))
        return false;
    if (listing->rows || !(listing->fragments.count + listing->prose.count))
        return true;
    return set_error(error, "%s:%ld: no row has the %d columns that are named; %s",
                     listing->row.file, listing->open_first, listing->layout.count,
                     listing->format->advice);
}

static void note_omission(const struct listing *listing, const struct omission *omission,
                          const char *why, struct records *records)
{
    if (omission->count)
        records_note(records, "%s: line %s%s was left out: %s.", listing->row.file,
                     omission->lines->str, omission->count > MAX_NAMED_LINES ? " and others" : "",
                     why);
}

bool listing_read(struct line_reader *reader, const struct listing_format *format,
                  struct records *records, long *lost, GError **error)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_autoptr(GString) unquoted = g_string_new("");
    g_autoptr(GString) open = g_string_new("");
    g_autoptr(GString) fragments = g_string_new("");
    g_autoptr(GString) prose = g_string_new("");
    struct listing listing = {.reader = reader,
                              .format = format,
                              .row.file = line_reader_name(reader),
                              .pieces = pieces,
                              .unquoted = unquoted,
                              .open = open,
                              .fragments.lines = fragments,
                              .prose.lines = prose};
    if (!read_header(&listing, error) || !read_rows(&listing, error))
        return false;
    note_omission(&listing, &listing.fragments, "its values do not fit the columns", records);
    note_omission(&listing, &listing.prose, "it is not a row of the table", records);
    *lost += listing.fragments.count;
    return true;
}
