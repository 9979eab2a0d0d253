#include "reports/journal_csv.h"

#include "audit/input/csv_reader.h"
#include "reports/csv_writer.h"

enum { START, END, BOOK, KEYS, AMOUNTS = KEYS + MOST_KEYS, COLUMNS };

static const char *const columns[COLUMNS + 1] = {"start", "end",  "book",   "key1",
                                                 "key2",  "key3", "amounts"};

static const char *const files[GRAINS] = {"trend-totals.csv", "trend-days.csv", "trend-hours.csv"};

bool journal_csv_write(const struct journal *journal, const char *folder, enum grain grain,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder, files[grain], NULL);
    g_autofree char *header = g_strjoinv(",", (char **)columns);
    g_autoptr(GString) amounts = g_string_new(NULL);
    struct csv_writer *writer = csv_writer_open(path, error);
    if (!writer)
        return false;
    csv_writer_header(writer, header);
    ARRAY_FOREACH (const struct posting, posting, journal->postings) {
        csv_writer_time(writer, posting->period.start);
        csv_writer_time(writer, posting->period.end);
        csv_writer_text(writer, book_forms[posting->book].name);
        for (int key = 0; key < MOST_KEYS; key++)
            csv_writer_text(writer, posting->keys[key]);
        posting_print_amounts(posting, posting->count, ' ', g_string_truncate(amounts, 0));
        csv_writer_text(writer, amounts->str);
        csv_writer_end_row(writer);
    }
    return csv_writer_close(writer, error);
}

/* Hundreds of rows in a row have the same times. */
struct known_time {
    char text[40];
    int64_t time;
};

struct reading {
    journal_visitor *visit;
    void *context;
    struct known_time start, end;
};

static bool read_time(struct known_time *known, const char *text, GError **error)
{
    if (*text && g_str_equal(text, known->text))
        return true;
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    if (!time)
        return set_error(error, "'%.40s' is not a time with an offset", text);
    g_strlcpy(known->text, text, sizeof known->text);
    known->time = g_date_time_to_unix(time);
    return true;
}

static bool read_row(const struct csv_cell *cells, void *context, GError **error)
{
    struct reading *reading = context;
    int64_t amounts[MOST_AMOUNTS];
    struct posting posting = {
        .keys = {cells[KEYS].text, cells[KEYS + 1].text, cells[KEYS + 2].text}, .amounts = amounts};
    for (int column = 0; column < COLUMNS; column++)
        if (!cells[column].text)
            return set_error(error, "there is no column %s", columns[column]);
    if (!read_time(&reading->start, cells[START].text, error) ||
        !read_time(&reading->end, cells[END].text, error) ||
        !posting_parse(&posting, cells[BOOK].text, cells[AMOUNTS].text, error))
        return false;
    posting.period = (struct period){reading->start.time, reading->end.time};
    reading->visit(&posting, reading->context);
    return true;
}

bool journal_csv_read(const char *folder, enum grain grain, journal_visitor *visit, void *context,
                      GError **error)
{
    g_autofree char *path = g_build_filename(folder, files[grain], NULL);
    return csv_reader_read(path, columns, COLUMNS, read_row,
                           &(struct reading){.visit = visit, .context = context}, error);
}
