#include "audit/input/listing/layout.h"

#include <string.h>

#include "audit/input/listing/repair.h"

enum { MAX_HEADER_BYTES = 1 << 14, MAX_NAME = 40, MAX_PIECES = 8192 };

static const struct listing_column unknown_column = {"a column", SHAPE_WORD, 0};
static const struct listing_column final_delimiter = {"the end of the row", SHAPE_NOTHING, 0};

struct span span_trim(struct span span)
{
    while (span.start < span.end && g_ascii_isspace(*span.start))
        span.start++;
    while (span.start < span.end && g_ascii_isspace(span.end[-1]))
        span.end--;
    return span;
}

int layout_split(const struct layout *layout, struct span text, GArray *pieces)
{
    if (pieces->len < MAX_PIECES)
        g_array_set_size(pieces, MAX_PIECES);
    struct span *piece = ARRAY_DATA(pieces, struct span);
    size_t width = strlen(layout->delimiter);
    for (int count = 1;; count++, piece++) {
        size_t left = (size_t)(text.end - text.start);
        const char *end = width == 1 ? memchr(text.start, *layout->delimiter, left)
                                     : memmem(text.start, left, layout->delimiter, width);
        *piece = (struct span){text.start, end ? end : text.end};
        if (!end || count == MAX_PIECES)
            return count;
        text.start = end + width;
    }
}

/* With `abbreviated`, the first column that begins with `name` will do, as it does for -o. */
static const struct listing_column *find_column(const struct listing_format *format,
                                                struct span name, bool abbreviated)
{
    char plain[MAX_NAME + 1];
    size_t length = 0;
    for (const char *at = name.start; at < name.end; at++) {
        if (length == MAX_NAME)
            return &unknown_column;
        if (!strchr(" \t_\"", *at))
            plain[length++] = *at;
    }
    plain[length] = '\0';
    if (!length)
        return &unknown_column;
    for (size_t i = 0; i < format->column_count; i++)
        if (g_ascii_strcasecmp(format->columns[i].name, plain) == 0)
            return &format->columns[i];
    for (size_t i = 0; abbreviated && i < format->column_count; i++)
        if (g_ascii_strncasecmp(format->columns[i].name, plain, length) == 0)
            return &format->columns[i];
    return &unknown_column;
}

/* 0 if too few of the columns are known for this to be a header; otherwise more is better. */
static int score(const struct layout *layout)
{
    int known = 0;
    for (int i = 0; i < layout->count; i++)
        known += layout->columns[i] != &unknown_column && layout->columns[i] != &final_delimiter;
    return known >= 2 && known * 2 >= layout->count ? known * 4 - layout->count : 0;
}

static int try_delimiter(struct layout *layout, const struct listing_format *format,
                         struct span line, GArray *pieces)
{
    layout->count = layout_split(layout, line, pieces);
    if (layout->count > LAYOUT_MAX_COLUMNS)
        return 0;
    for (int i = 0; i < layout->count; i++) {
        struct span name = span_trim(g_array_index(pieces, struct span, i));
        bool closes = i == layout->count - 1 && name.start == name.end;
        layout->columns[i] = closes ? &final_delimiter : find_column(format, name, false);
    }
    return score(layout);
}

bool layout_from_header(struct layout *layout, const struct listing_format *format,
                        const char *line)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct span));
    size_t length = strlen(line);
    size_t first_name = 0;
    int best = 0;
    while (g_ascii_isalnum(line[first_name]) || line[first_name] == '"')
        first_name++;
    /* --delimiter may be any string, so try each that follows the first name. */
    for (size_t at = 0; length < MAX_HEADER_BYTES && at < MIN(length, MAX_NAME); at++) {
        if (at != first_name &&
            find_column(format, (struct span){line, line + at}, false) == &unknown_column)
            continue;
        for (size_t width = 1; width <= LAYOUT_MAX_DELIMITER && at + width <= length; width++) {
            struct layout trial = {0};
            memcpy(trial.delimiter, line + at, width);
            /* Values are trimmed and unquoted, so spaces and quotes are no part of it. */
            if (line[at] == ' ' || line[at + width - 1] == ' ' || strchr(trial.delimiter, '"'))
                continue;
            int points = try_delimiter(&trial, format, (struct span){line, line + length}, pieces);
            trial.quoted = width == 1 && (strchr(",;\t", line[at]) || *line == '"');
            if (points > best) {
                best = points;
                *layout = trial;
            }
        }
    }
    return best > 0;
}

bool layout_from_ruler(struct layout *layout, const struct listing_format *format,
                       const char *header, const char *ruler)
{
    struct layout trial = {0};
    size_t length = strlen(header);
    if (*ruler != '-' || ruler[strspn(ruler, "- ")])
        return false;
    for (size_t at = 0; ruler[at] && trial.count < LAYOUT_MAX_COLUMNS;) {
        size_t end = at + strspn(ruler + at, "-");
        struct span name = {header + MIN(at, length), header + MIN(end, length)};
        trial.columns[trial.count++] = find_column(format, name, true);
        trial.edges[trial.count] = end + 1;
        at = end + strspn(ruler + end, " ");
    }
    if (!score(&trial))
        return false;
    *layout = trial;
    return true;
}

/* Whether the layout's delimiter cuts `row` into its columns, or (as -p does) into one more. */
static bool suits(struct layout *layout, struct span row, GArray *pieces)
{
    struct span cells[LAYOUT_MAX_COLUMNS];
    bool ambiguous = false;
    int count = layout_split(layout, row, pieces);
    const struct span *last = &g_array_index(pieces, struct span, count - 1);
    bool closed = count > layout->count && last->start == last->end;
    if (!listing_repair(layout, ARRAY_DATA(pieces, struct span), count - closed, cells, &ambiguous))
        return false;
    if (closed)
        layout->columns[layout->count++] = &final_delimiter;
    return true;
}

static void choose_delimiter(struct layout *layout, struct span row)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct span));
    strcpy(layout->delimiter, "|");
    if (suits(layout, row, pieces))
        return;
    for (const char *at = row.start; at < row.end && at - row.start < 256; at++) {
        memset(layout->delimiter, 0, sizeof layout->delimiter);
        for (int i = 0; i < LAYOUT_MAX_DELIMITER && at + i < row.end; i++) {
            if (!at[i] || g_ascii_isalnum(at[i]))
                break;
            layout->delimiter[i] = at[i];
            if (suits(layout, row, pieces))
                return;
        }
    }
    strcpy(layout->delimiter, "|");
}

bool layout_from_names(struct layout *layout, const struct listing_format *format,
                       struct span first_row, GError **error)
{
    g_auto(GStrv) names = g_strsplit(format->headerless, ",", -1);
    *layout = (struct layout){0};
    for (char **name = names; *name; name++) {
        if (g_ascii_strcasecmp(g_strstrip(*name), "ALL") == 0)
            return set_usage_error(error, "what ALL stands for depends on the release: name each "
                                          "column, as sacct --helpformat lists them");
        if (layout->count == LAYOUT_MAX_COLUMNS - 1)
            return set_usage_error(error, "more than %d columns are named", layout->count);
        struct span without_width = {*name, *name + strcspn(*name, "%")};
        if (**name)
            layout->columns[layout->count++] = find_column(format, without_width, true);
    }
    if (!layout->count)
        return set_usage_error(error, "the list of columns is empty");
    choose_delimiter(layout, span_trim(first_row));
    return true;
}
