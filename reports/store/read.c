#include "reports/recap_json.h"
#include "reports/store.h"
#include "reports/store/schema.h"

static bool read_reports(PGconn *link, struct trend *trend, GHashTable *by_id, GError **error)
{
    struct figure start = link_value(trend->range.start), end = link_value(trend->range.end);
    g_autoptr(PGresult) rows =
        link_query(link, "reports", LINK_VALUES(start.text, end.text), error);
    for (int row = 0; rows && row < PQntuples(rows); row++) {
        g_autofree char *name = g_strconcat("stored report ", PQgetvalue(rows, row, 0), NULL);
        struct recap *recap = recap_json_parse(PQgetvalue(rows, row, 1), name, error);
        if (!recap)
            return false;
        struct trend_report *report = trend_add_report(trend, recap, PQgetvalue(rows, row, 0));
        if (report)
            g_hash_table_insert(by_id, report->origin, report);
    }
    return rows != NULL;
}

static bool read_spans(PGconn *link, GHashTable *by_id, GError **error)
{
    g_autoptr(PGresult) rows = link_query(link, "spans", NULL, error);
    for (int row = 0; rows && row < PQntuples(rows); row++) {
        struct trend_report *report = g_hash_table_lookup(by_id, PQgetvalue(rows, row, 0));
        struct period span = {link_integer(rows, row, 1), link_integer(rows, row, 2)};
        if (report)
            g_array_append_val(report->spans, span);
    }
    return rows != NULL;
}

/* Takes over `result`, which is NULL if its query failed. */
static bool post_rows(PGresult *result, struct trend_report *report, enum grain grain,
                      GError **error)
{
    g_autoptr(PGresult) rows = result;
    int64_t amounts[MOST_AMOUNTS];
    for (int row = 0; rows && row < PQntuples(rows); row++) {
        struct posting posting = {{link_integer(rows, row, 0), link_integer(rows, row, 1)},
                                  .amounts = amounts};
        for (int key = 0; key < MOST_KEYS; key++)
            posting.keys[key] = PQgetvalue(rows, row, 3 + key);
        if (!posting_parse(&posting, PQgetvalue(rows, row, 2), PQgetvalue(rows, row, 6), error))
            return false;
        trend_post(report, grain, &posting);
    }
    return rows != NULL;
}

static bool read_postings(PGconn *link, struct trend_report *report, GError **error)
{
    for (enum grain grain = 0; grain < GRAIN_HOURS && report->unread->len; grain++) {
        const char *daily = grain == GRAIN_DAYS ? "yes" : "no";
        if (!post_rows(link_query(link, "totals", LINK_VALUES(report->origin, daily), error),
                       report, grain, error))
            return false;
        trend_end_journal(report);
    }
    ARRAY_FOREACH (const struct period, piece, report->unread) {
        struct figure start = link_value(piece->start), end = link_value(piece->end);
        if (!post_rows(
                link_query(link, "hours", LINK_VALUES(report->origin, start.text, end.text), error),
                report, GRAIN_HOURS, error))
            return false;
    }
    return true;
}

bool store_read(const char *conninfo, struct trend *trend, GError **error)
{
    g_autoptr(PGconn) link = link_open(conninfo, error);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = link && link_script(link, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", error) &&
              schema_check(link, error) && read_reports(link, trend, by_id, error) &&
              read_spans(link, by_id, error) && trend_lay_out(trend, error);
    for (guint i = 0; ok && i < trend->reports->len; i++)
        ok = read_postings(link, trend->reports->pdata[i], error);
    if (ok)
        trend_finish(trend);
    return ok;
}
