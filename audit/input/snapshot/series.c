#include "audit/input/snapshot/series.h"

#include <string.h>

bool snapshot_series_follows(const struct snapshot_series *series, guint index,
                             enum snapshot_part part)
{
    return index && *series->entries[index - 1].checksums[part] &&
           series->until[index - 1] == series->entries[index].time;
}

bool snapshot_series_repeats(const struct snapshot_series *series, guint index,
                             enum snapshot_part part)
{
    return snapshot_series_follows(series, index, part) &&
           g_str_equal(series->entries[index - 1].checksums[part],
                       series->entries[index].checksums[part]);
}

bool snapshot_series_visit(const struct snapshot_series *series, guint index,
                           enum snapshot_part part, snapshot_line_visitor *visit, void *context,
                           GError **error)
{
    if (!*series->entries[index].checksums[part])
        return true;
    g_autofree char *path = snapshot_index_part_path(series->folder, &series->entries[index], part);
    struct line_reader *reader = line_reader_open(path, error);
    size_t length = 0;
    bool ok = reader != NULL;
    for (char *line; ok && (line = line_reader_next(reader, &length));)
        ok = visit(line, context) ||
             set_error(error, "%s:%ld: the line is damaged", path, line_reader_number(reader));
    ok = ok && line_reader_check(reader, error);
    line_reader_close(reader);
    return ok;
}

bool snapshot_series_number(char **cursor, uint32_t *number)
{
    char *at = *cursor;
    uint64_t value = 0;
    for (; g_ascii_isdigit(*at) && value <= UINT32_MAX; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    bool found = at > *cursor && value <= UINT32_MAX && (*at == ' ' || !*at);
    *number = (uint32_t)value;
    *cursor = at + (*at == ' ');
    return found;
}
