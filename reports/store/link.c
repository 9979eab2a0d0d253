#include "reports/store/link.h"

#include "audit/model/embedded.h"

#include <inttypes.h>
#include <string.h>

#define CONNECT_TIMEOUT "20"

/* libpq's messages run over several lines. */
static bool fail(PGconn *link, const PGresult *result, GError **error)
{
    const char *primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    const char *text = primary ? primary : PQerrorMessage(link);
    return set_error(error, "PostgreSQL: %.*s%s%s", (int)strcspn(text, "\n"), text,
                     hint ? ". " : "", hint ? hint : "");
}

/* With a bare @ or / in a URI's password, libpq takes the rest of it for a host, port or database,
 * and names that in its error. */
static bool has_ambiguous_password(const char *uri)
{
    g_autofree char *rest = g_strdup(strstr(uri, "://") + strlen("://"));
    char *query = strchr(rest, '?');
    if (query && query[strcspn(query, "=@")] == '=')
        *query = '\0';
    const char *last_at = strrchr(rest, '@');
    return last_at && rest + strcspn(rest, ":") < last_at && rest + strcspn(rest, "@/") < last_at;
}

/* libpq's own complaint would quote the string. One without = is the name of a database. */
static bool check_spelling(const char *conninfo, GError **error)
{
    bool uri =
        g_str_has_prefix(conninfo, "postgresql://") || g_str_has_prefix(conninfo, "postgres://");
    PQconninfoOption *options = PQconninfoParse(conninfo, NULL);
    bool valid = options || (!uri && !strpbrk(conninfo, "=:"));
    PQconninfoFree(options);
    if (uri && has_ambiguous_password(conninfo))
        return set_error(error, "in the password of a URI, write %%40 for @ and %%2F for /");
    return valid || set_error(error, "--store is not a connection string such as "
                                     "'host=db dbname=hpc' or postgresql://db/hpc");
}

static void ignore_notice(void *context G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

PGconn *link_open(const char *conninfo, GError **error)
{
    if (!check_spelling(conninfo, error))
        return NULL;
    /* Later settings win, and "dbname" stands for all that the string holds. */
    const char *const names[] = {"fallback_application_name", "connect_timeout", "dbname",
                                 "client_encoding", NULL};
    const char *const values[] = {"swhy", g_getenv("PGCONNECT_TIMEOUT") ? NULL : CONNECT_TIMEOUT,
                                  conninfo, "UTF8", NULL};
    g_autoptr(PGconn) link = PQconnectdbParams(names, values, true);
    if (PQstatus(link) != CONNECTION_OK) {
        fail(link, NULL, error);
        return NULL;
    }
    PQsetNoticeProcessor(link, ignore_notice, NULL);
    return g_steal_pointer(&link);
}

/* Frees a result that tells of a failure. */
static PGresult *checked(PGconn *link, PGresult *result, GError **error)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN)
        return result;
    fail(link, result, error);
    PQclear(result);
    return NULL;
}

PGresult *link_query(PGconn *link, const char *name, const char *const *values, GError **error)
{
    g_autofree char *path = g_strconcat("queries/store/", name, ".sql", NULL);
    const char *sql = embedded_text(path);
    return checked(link,
                   values ? PQexecParams(link, sql, (int)g_strv_length((char **)values), NULL,
                                         values, NULL, NULL, 0)
                          : PQexec(link, sql),
                   error);
}

bool link_run(PGconn *link, const char *name, const char *const *values, GError **error)
{
    g_autoptr(PGresult) result = link_query(link, name, values, error);
    return result != NULL;
}

bool link_script(PGconn *link, const char *sql, GError **error)
{
    g_autoptr(PGresult) result = checked(link, PQexec(link, sql), error);
    return result != NULL;
}

bool link_copy(PGconn *link, const char *target, void (*fill)(GString *rows, void *context),
               void *context, GError **error)
{
    g_autofree char *sql = g_strconcat("COPY ", target, " FROM STDIN", NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    if (!link_script(link, sql, error))
        return false;
    bool sent = true;
    do {
        fill(g_string_truncate(rows, 0), context);
        sent = PQputCopyData(link, rows->str, (int)rows->len) == 1;
    } while (sent && rows->len);
    if (PQputCopyEnd(link, sent ? NULL : "rows were lost") != 1)
        return fail(link, NULL, error);
    g_autoptr(PGresult) result = checked(link, PQgetResult(link), error);
    return result != NULL;
}

struct figure link_value(int64_t number)
{
    struct figure value;
    g_snprintf(value.text, sizeof value.text, "%" PRId64, number);
    return value;
}

int64_t link_integer(const PGresult *result, int row, int column)
{
    return g_ascii_strtoll(PQgetvalue(result, row, column), NULL, 10);
}
