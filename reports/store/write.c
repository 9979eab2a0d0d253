#include "reports/recap_json.h"
#include "reports/store.h"
#include "reports/store/schema.h"

#include <string.h>

enum { COPY_CHUNK = 1 << 16 };

/* One table's COPY. */
struct copying {
    const char *report; /* its id */
    int64_t first_hour;
    const struct journal *journal;
    enum grain grain;
    enum book book; /* of hours; coarser journals share one table */
    guint next;
    struct period dated; /* that of the last row */
    struct figure start, end;
};

static void append_text(GString *rows, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\\t\n\r", *text))
            g_string_append_printf(rows, "\\%03o", (unsigned)*text);
        else
            g_string_append_c(rows, *text);
    }
    g_string_append_c(rows, '\t');
}

static void date_rows(struct copying *copying, struct period period)
{
    if (period.start == copying->dated.start && period.end == copying->dated.end)
        return;
    int64_t into_hour =
        copying->grain != GRAIN_HOURS ? 0 : (period.start - copying->first_hour) % HOUR;
    copying->dated = period;
    copying->start = figure_time(period.start - into_hour, "%FT%T%:z");
    copying->end = figure_time(period.end, "%FT%T%:z");
}

static void append_total(GString *rows, const struct copying *copying,
                         const struct posting *posting)
{
    append_text(rows, copying->end.text);
    append_text(rows, copying->grain == GRAIN_DAYS ? "yes" : "no");
    append_text(rows, book_forms[posting->book].name);
    for (int key = 0; key < MOST_KEYS; key++)
        append_text(rows, posting->keys[key]);
    posting_print_amounts(posting, posting->count, ' ', rows);
}

static void append_hour(GString *rows, const struct posting *posting)
{
    const struct book_form *form = &book_forms[posting->book];
    for (int key = 0; key < form->keys; key++)
        append_text(rows, posting->keys[key]);
    if (posting->book == BOOK_WAITS) {
        posting_print_amounts(posting, posting->count, ',', g_string_append_c(rows, '{'));
        g_string_append_c(rows, '}');
    } else {
        posting_print_amounts(posting, form->amounts, '\t', rows);
    }
}

static void fill_rows(GString *rows, void *context)
{
    struct copying *copying = context;
    const GArray *postings = copying->journal->postings;
    while (copying->next < postings->len && rows->len < COPY_CHUNK) {
        const struct posting *posting = &g_array_index(postings, struct posting, copying->next++);
        if (copying->grain == GRAIN_HOURS && copying->book != posting->book)
            continue;
        date_rows(copying, posting->period);
        append_text(rows, copying->report);
        append_text(rows, copying->start.text);
        if (copying->grain != GRAIN_HOURS)
            append_total(rows, copying, posting);
        else
            append_hour(rows, posting);
        g_string_append_c(rows, '\n');
    }
}

static bool copy_all(PGconn *link, const char *report, int64_t first_hour,
                     struct journal *const journals[GRAINS], GError **error)
{
    for (enum book book = 0; book < BOOKS; book++) {
        g_autofree char *table = g_strdup_printf("swhy.%s_hour (report,start,%s)",
                                                 book_forms[book].name, book_forms[book].columns);
        struct copying copying = {report, first_hour, journals[GRAIN_HOURS], GRAIN_HOURS,
                                  .book = book};
        if (!link_copy(link, table, fill_rows, &copying, error))
            return false;
    }
    for (enum grain grain = 0; grain < GRAIN_HOURS; grain++) {
        struct copying copying = {report, first_hour, journals[grain], .grain = grain};
        if (!link_copy(link, "swhy.total", fill_rows, &copying, error))
            return false;
    }
    return true;
}

static bool check_whole_hours(PGconn *link, const char *report, GError **error)
{
    g_autoptr(PGresult) cut = link_query(link, "cut_hour", LINK_VALUES(report), error);
    if (!cut || !PQntuples(cut))
        return cut != NULL;
    return set_error(error,
                     "the window would replace only part of a stored hour, %s to %s; "
                     "begin and end it on the hour",
                     figure_time(link_integer(cut, 0, 0), "%FT%T").text,
                     figure_time(link_integer(cut, 0, 1), "%FT%T").text);
}

static bool check_nothing_lost(PGconn *link, const char *report, GError **error)
{
    g_autoptr(PGresult) lost = link_query(link, "lost_hour", LINK_VALUES(report), error);
    if (!lost || !PQntuples(lost))
        return lost != NULL;
    return set_error(
        error,
        "the store has over twice as much work for the hour from %s: were jobs purged, "
        "or is the cluster's description missing? --overwrite replaces it all the same",
        figure_time(link_integer(lost, 0, 0), "%FT%T").text);
}

static bool store_report(PGconn *link, const struct recap *recap,
                         struct journal *const journals[GRAINS], bool overwrite, GError **error)
{
    int64_t first_hour = calendar_hour(recap->window.start);
    g_autoptr(GString) json = recap_json_format(recap);
    struct figure times[] = {link_value(recap->window.start), link_value(recap->window.end),
                             link_value(first_hour)};
    g_autoptr(PGresult) added = link_query(link, "add_report",
                                           LINK_VALUES(recap->cluster, times[0].text, times[1].text,
                                                       times[2].text, SWHY_VERSION, json->str),
                                           error);
    const char *id = added ? PQgetvalue(added, 0, 0) : NULL;
    return id && copy_all(link, id, first_hour, journals, error) &&
           link_run(link, "lock_cluster", LINK_VALUES(id), error) &&
           check_whole_hours(link, id, error) &&
           (overwrite || check_nothing_lost(link, id, error)) &&
           link_run(link, "replace", LINK_VALUES(id), error) &&
           link_run(link, "forget", LINK_VALUES(id), error);
}

bool store_write(const char *conninfo, const struct recap *recap,
                 struct journal *const journals[GRAINS], bool overwrite, GError **error)
{
    if (trend_objection(recap))
        return set_error(error, "%s", trend_objection(recap));
    g_autoptr(PGconn) link = link_open(conninfo, error);
    return link && schema_migrate(link, error) && link_run(link, "begin", NULL, error) &&
           link_run(link, "share_schema", NULL, error) && schema_check(link, error) &&
           store_report(link, recap, journals, overwrite, error) &&
           link_script(link, "COMMIT", error);
}
