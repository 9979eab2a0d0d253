#include "reports/csv_writer.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { FLUSH_BYTES = 1 << 18, CACHED_DAYS = 512, DATE_BYTES = 10, ZONE_BYTES = 6 };
#define YEAR_10000 INT64_C(253402300800)

/* A stretch of one UTC day with one offset. localtime_r() for every cell would triple the cost. */
struct day {
    struct period period;
    int64_t midnight; /* the local one at or before period.start */
    char dates[2][DATE_BYTES + 1];
    char zone[ZONE_BYTES + 1];
};

struct csv_writer {
    char *bytes; /* every cell is followed by a comma, which ending the row replaces */
    size_t length, capacity;
    FILE *file;
    char *path;
    int failure; /* the first errno */
    struct day days[CACHED_DAYS];
};

struct csv_writer *csv_writer_create(void)
{
    return g_new0(struct csv_writer, 1);
}

struct csv_writer *csv_writer_open(const char *path, GError **error)
{
    FILE *file = fopen(path, "we");
    if (!file) {
        set_error(error, "cannot write %s: %s", path, g_strerror(errno));
        return NULL;
    }
    struct csv_writer *writer = csv_writer_create();
    writer->file = file;
    writer->path = g_strdup(path);
    return writer;
}

static void flush(struct csv_writer *writer, struct csv_writer *from)
{
    if (from->length && !writer->failure && fwrite(from->bytes, from->length, 1, writer->file) != 1)
        writer->failure = errno;
    from->length = 0;
}

bool csv_writer_close(struct csv_writer *writer, GError **error)
{
    if (!writer)
        return true;
    if (writer->file) {
        flush(writer, writer);
        if (fclose(writer->file) != 0 && !writer->failure)
            writer->failure = errno;
    }
    bool written = !writer->failure || set_error(error, "cannot write %s: %s", writer->path,
                                                 g_strerror(writer->failure));
    g_free(writer->path);
    g_free(writer->bytes);
    g_free(writer);
    return written;
}

/* Where `size` more bytes and a separator can go. */
static inline char *reserve(struct csv_writer *writer, size_t size)
{
    if (writer->length + size >= writer->capacity) {
        writer->capacity = 2 * (writer->length + size + 1);
        writer->bytes = g_realloc(writer->bytes, writer->capacity);
    }
    return writer->bytes + writer->length;
}

static inline void end_cell(struct csv_writer *writer, size_t size)
{
    writer->length += size;
    writer->bytes[writer->length++] = ',';
}

static void add_plain(struct csv_writer *writer, const char *text, size_t length)
{
    memcpy(reserve(writer, length), text, length);
    end_cell(writer, length);
}

void csv_writer_empty(struct csv_writer *writer)
{
    add_plain(writer, "", 0);
}

void csv_writer_end_row(struct csv_writer *writer)
{
    writer->bytes[writer->length - 1] = '\n';
    if (writer->file && writer->length >= FLUSH_BYTES)
        flush(writer, writer);
}

void csv_writer_header(struct csv_writer *writer, const char *names)
{
    add_plain(writer, names, strlen(names));
    csv_writer_end_row(writer);
}

static void add_valid_text(struct csv_writer *writer, const char *text, size_t length)
{
    /* Spreadsheets may also split at ; and tab, and CSV readers may trim spaces. */
    if (!text[strcspn(text, ",\"\n\r;\t")] && text[0] != ' ' && text[length - 1] != ' ') {
        add_plain(writer, text, length);
        return;
    }
    size_t room = 2 * length + 2;
    end_cell(writer, csv_write(reserve(writer, room), room, text, length));
}

static bool needs_apostrophe(char first)
{
    return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' ||
           first == '\r' || first == '\'';
}

void csv_writer_text(struct csv_writer *writer, const char *text)
{
    if (!text || !*text) {
        csv_writer_empty(writer);
        return;
    }
    size_t length = strlen(text);
    unsigned char bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= (unsigned char)text[i];
    if (bits < 0x80 && !needs_apostrophe(*text)) {
        add_valid_text(writer, text, length);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *safe = g_strconcat(needs_apostrophe(*text) ? "'" : "", valid, NULL);
    add_valid_text(writer, safe, strlen(safe));
}

static void add_number(struct csv_writer *writer, uint64_t magnitude, bool negative)
{
    enum { LONGEST = 24 };
    char digits[2 * LONGEST] = {0};
    char *first = digits + LONGEST;
    do
        *--first = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (negative)
        *--first = '-';
    memcpy(reserve(writer, LONGEST), first, LONGEST); /* a fixed size needs no call */
    end_cell(writer, (size_t)(digits + LONGEST - first));
}

void csv_writer_uint(struct csv_writer *writer, uint64_t value)
{
    add_number(writer, value, false);
}

void csv_writer_int(struct csv_writer *writer, int64_t value)
{
    add_number(writer, value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0);
}

void csv_writer_real(struct csv_writer *writer, double value, int decimals)
{
    char format[16];
    char text[400] = "";
    snprintf(format, sizeof format, "%%.%df", decimals);
    if (isfinite(value))
        g_ascii_formatd(text, sizeof text, format, value);
    size_t length = strlen(text);
    while (memchr(text, '.', length) && (text[length - 1] == '0' || text[length - 1] == '.'))
        length--;
    add_plain(writer, text, length);
}

static long offset_at(int64_t time)
{
    struct tm local;
    return localtime_r(&(time_t){time}, &local) ? local.tm_gmtoff / MINUTE * MINUTE : 0;
}

static void put_two_digits(char *out, long value)
{
    out[0] = (char)('0' + value / 10);
    out[1] = (char)('0' + value % 10);
}

static void fill_day(struct day *day, int64_t time)
{
    int64_t start = time - time % DAY;
    long offset = offset_at(time);
    bool steady = offset_at(start) == offset && offset_at(start + DAY - 1) == offset;
    day->period = steady ? (struct period){start, start + DAY} : (struct period){time, time + 1};
    day->midnight = day->period.start - (day->period.start + offset + DAY) % DAY;
    for (int i = 0; i < 2; i++) {
        struct tm date;
        gmtime_r(&(time_t){day->midnight + offset + i * DAY}, &date);
        strftime(day->dates[i], sizeof day->dates[i], "%Y-%m-%d", &date);
    }
    strcpy(day->zone, offset < 0 ? "-00:00" : "+00:00"); /* NOLINT: both fit */
    put_two_digits(day->zone + 1, labs(offset) / HOUR);
    put_two_digits(day->zone + 4, labs(offset) % HOUR / MINUTE);
}

void csv_writer_time(struct csv_writer *writer, int64_t time)
{
    if (time <= 0 || time >= YEAR_10000 - 2 * DAY) {
        csv_writer_empty(writer);
        return;
    }
    struct day *day = &writer->days[time / DAY % CACHED_DAYS];
    if (time < day->period.start || time >= day->period.end)
        fill_day(day, time);
    long seconds = time - day->midnight;
    char text[] = "YYYY-MM-DDThh:mm:ss+hh:mm";
    memcpy(text, day->dates[seconds / DAY], DATE_BYTES);
    put_two_digits(text + 11, seconds % DAY / HOUR);
    put_two_digits(text + 14, seconds % HOUR / MINUTE);
    put_two_digits(text + 17, seconds % MINUTE);
    memcpy(text + 19, day->zone, ZONE_BYTES);
    add_plain(writer, text, sizeof text - 1);
}

void csv_writer_take(struct csv_writer *writer, struct csv_writer *chunk)
{
    if (writer->file) {
        flush(writer, writer);
        flush(writer, chunk);
    } else if (chunk->length) {
        memcpy(reserve(writer, chunk->length), chunk->bytes, chunk->length);
        writer->length += chunk->length;
        chunk->length = 0;
    }
}

const char *csv_writer_bytes(struct csv_writer *writer)
{
    *reserve(writer, 0) = '\0';
    return writer->bytes;
}
