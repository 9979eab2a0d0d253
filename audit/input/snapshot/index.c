#include "audit/input/snapshot/index.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "audit/input/line_reader.h"
#include "audit/input/printed_time.h"
#include "audit/model/slurm_text.h"

#define HEADING "swhy snapshots "
#define HEX_DIGITS "0123456789abcdef"

char *snapshot_index_path(const char *folder, int64_t time, const char *name)
{
    time_t moment = time;
    struct tm utc;
    char day[32];
    strftime(day, sizeof day, "%Y-%m-%d", gmtime_r(&moment, &utc));
    return g_build_filename(folder, day, name, NULL);
}

char *snapshot_index_part_path(const char *folder, const struct snapshot_entry *entry,
                               enum snapshot_part part)
{
    g_autofree char *name = g_strconcat(entry->checksums[part], ".gz", NULL);
    return snapshot_index_path(folder, entry->time, name);
}

bool snapshot_index_names_part(const char *name)
{
    return strspn(name, HEX_DIGITS) == SNAPSHOT_CHECKSUM_DIGITS &&
           g_str_equal(name + SNAPSHOT_CHECKSUM_DIGITS, ".gz");
}

static int compare_days(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

GArray *snapshot_index_days(const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    GArray *days = ARRAY_NEW(int64_t);
    struct printed_zone zone = {.utc = true};
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *midnight = g_strconcat(name, "T00:00:00", NULL);
        int64_t day = printed_time_or_zero(&zone, midnight);
        g_autofree char *index = g_build_filename(folder, name, SNAPSHOT_INDEX_NAME, NULL);
        if (day && g_file_test(index, G_FILE_TEST_EXISTS))
            g_array_append_val(days, day);
    }
    g_array_sort(days, compare_days);
    return days;
}

static bool read_heading(const char *path, const char *line, char **cluster, GError **error)
{
    uint64_t format = 0;
    const char *at = line && g_str_has_prefix(line, HEADING) ? line + strlen(HEADING) : "";
    if (!digits_read(&at, &format) || *at++ != ' ')
        return set_error(error, "%s was not written by swhy snapshot", path);
    if (format != SNAPSHOT_FORMAT)
        return set_error(error, "%s has format %" PRIu64 ", and this swhy knows only format %d",
                         path, format, SNAPSHOT_FORMAT);
    if (!*cluster)
        *cluster = g_strdup(at);
    return g_str_equal(*cluster, at) ||
           set_error(error, "%s holds snapshots of cluster %s, not %s", path, at, *cluster);
}

static bool read_entry(const char *line, int64_t day, struct snapshot_entry *entry)
{
    uint64_t time = 0;
    if (!digits_read(&line, &time) || time / DAY != (uint64_t)day / DAY)
        return false;
    entry->time = (int64_t)time;
    for (int part = 0; part < SNAPSHOT_PARTS; part++) {
        if (*line++ != ' ')
            return false;
        size_t length = strspn(line, HEX_DIGITS);
        if (length != SNAPSHOT_CHECKSUM_DIGITS && *line != '-')
            return false;
        memcpy(entry->checksums[part], line, length);
        line += MAX(length, 1);
    }
    return !*line;
}

bool snapshot_index_read(const char *folder, int64_t day, char **cluster, GArray *entries,
                         GError **error)
{
    g_autofree char *path = snapshot_index_path(folder, day, SNAPSHOT_INDEX_NAME);
    struct line_reader *reader = line_reader_open(path, error);
    size_t length = 0;
    bool ok = reader && read_heading(path, line_reader_next(reader, &length), cluster, error);
    for (const char *line; ok && (line = line_reader_next(reader, &length));) {
        struct snapshot_entry entry = {0};
        if (read_entry(line, day, &entry))
            g_array_append_val(entries, entry);
        else
            ok = set_error(error, "%s:%ld: the line is damaged; delete it to go on", path,
                           line_reader_number(reader));
    }
    ok = ok && line_reader_check(reader, error);
    line_reader_close(reader);
    return ok;
}

GString *snapshot_index_format(const char *cluster, const GArray *entries)
{
    GString *out = g_string_new("");
    g_string_printf(out, HEADING "%d %s\n", SNAPSHOT_FORMAT, cluster);
    ARRAY_FOREACH (struct snapshot_entry, entry, entries) {
        g_string_append_printf(out, "%" PRId64, entry->time);
        for (int part = 0; part < SNAPSHOT_PARTS; part++)
            g_string_append_printf(out, " %s",
                                   *entry->checksums[part] ? entry->checksums[part] : "-");
        g_string_append_c(out, '\n');
    }
    return out;
}
