#include "audit/input/database/session.h"

#include "audit/input/database/connect.h"
#include "audit/model/embedded.h"

#include <errmsg.h>
#include <inttypes.h>
#include <string.h>

/* The server gets GRACE seconds to report its own timeout. MariaDB turns an IN list of 1,000 values
 * into a join, for which it may not use the index. */
enum { GRACE = 2, IDS_PER_BATCH = 900 };

#define CLUSTER_MARK "CLUSTER_"

struct statement {
    const struct session *session;
    const struct query *query;
    guint first_id;
    char *first_table;
    GString *sql;
};

static const char *query_text(const char *name)
{
    g_autofree char *path = g_strdup_printf("queries/%s.sql", name);
    return embedded_text(path);
}

static char *table_name(const struct session *session, const char *table)
{
    if (!g_str_has_prefix(table, CLUSTER_MARK))
        return g_strdup(table);
    return g_strconcat(session->cluster, "_", table + strlen(CLUSTER_MARK), NULL);
}

bool session_has(const struct session *session, const char *table, const char *column)
{
    g_autofree char *name = table_name(session, table);
    GHashTable *columns = g_hash_table_lookup(session->tables, name);
    return columns && (!column || g_hash_table_contains(columns, column));
}

/* The name in the backticks at `cursor`, which moves past them. */
static char *take_name(const char **cursor)
{
    size_t length = strcspn(*cursor + 1, "`");
    char *name = g_strndup(*cursor + 1, length);
    *cursor += length + 2;
    return name;
}

static char *next_table(const char **cursor)
{
    while ((*cursor = strchr(*cursor, '`'))) {
        char *name = take_name(cursor);
        if (g_str_has_suffix(name, "_table"))
            return name;
        g_free(name);
    }
    return NULL;
}

char *session_missing_table(const struct session *session, const char *query_name)
{
    const char *cursor = query_text(query_name);
    for (;;) {
        g_autofree char *table = next_table(&cursor);
        if (!table)
            return NULL;
        if (!session_has(session, table, NULL))
            return table_name(session, table);
    }
}

static void append_name(struct statement *statement, const char *name)
{
    if (!g_str_has_suffix(name, "_table") &&
        !session_has(statement->session, statement->first_table, name)) {
        g_string_append(statement->sql, "NULL");
        return;
    }
    g_autofree char *real = table_name(statement->session, name);
    g_auto(GStrv) parts = g_strsplit(real, "`", -1);
    g_autofree char *escaped = g_strjoinv("``", parts);
    g_string_append_printf(statement->sql, "`%s`", escaped);
}

static void append_cluster(struct statement *statement)
{
    const struct session *session = statement->session;
    g_assert(session->cluster);
    size_t length = strlen(session->cluster);
    g_autofree char *escaped = g_malloc(2 * length + 1);
    mysql_real_escape_string(session->mysql, escaped, session->cluster, length);
    g_string_append_printf(statement->sql, "'%s'", escaped);
}

static void append_ids(struct statement *statement)
{
    const GArray *ids = statement->query->ids;
    guint first = statement->first_id;
    g_assert(ids);
    for (guint i = first; i < ids->len && i - first < IDS_PER_BATCH; i++)
        g_string_append_printf(statement->sql, "%s%" PRIu64, i == first ? "" : ",",
                               g_array_index(ids, uint64_t, i));
}

static bool take(const char **cursor, const char *word)
{
    if (!g_str_has_prefix(*cursor, word))
        return false;
    *cursor += strlen(word);
    return true;
}

static bool append_number(struct statement *statement, const char **cursor)
{
    const struct query *query = statement->query;
    const struct {
        const char *name;
        uint64_t value;
    } numbers[] = {
        {"@start", (uint64_t)MAX(query->window.start, 0)},
        {"@end", (uint64_t)MAX(query->window.end, 0)},
        {"@low", query->low},
        {"@high", query->high},
        {"@limit", query->limit},
        {"@seconds", statement->session->timeout},
    };
    for (size_t i = 0; **cursor == '@' && i < G_N_ELEMENTS(numbers); i++) {
        if (take(cursor, numbers[i].name)) {
            g_string_append_printf(statement->sql, "%" PRIu64, numbers[i].value);
            return true;
        }
    }
    return false;
}

static void expand(struct statement *statement, const char *text)
{
    while (*text) {
        if (take(&text, "-- ")) {
            text += strcspn(text, "\n");
        } else if (*text == '`') {
            g_autofree char *name = take_name(&text);
            append_name(statement, name);
        } else if (take(&text, "job.*")) {
            expand(statement, query_text("job_columns"));
        } else if (take(&text, "@cluster")) {
            append_cluster(statement);
        } else if (take(&text, "@ids")) {
            append_ids(statement);
        } else if (!append_number(statement, &text)) {
            g_string_append_c(statement->sql, *text++);
        }
    }
}

static char *statement_text(const struct session *session, const struct query *query,
                            guint first_id)
{
    const char *text = query_text(query->name);
    const char *cursor = text;
    g_autofree char *first_table = next_table(&cursor);
    struct statement statement = {session, query, first_id, first_table, g_string_new("")};
    expand(&statement, text);
    return g_string_free(statement.sql, FALSE);
}

static bool fail(const struct session *session, const char *query_name, unsigned code,
                 const char *message, GError **error)
{
    if (code == CR_SERVER_LOST || code == CR_SERVER_GONE_ERROR)
        return set_error(error,
                         "database %s: the server went away or was silent for %u seconds "
                         "(in %s.sql)",
                         session->database, session->timeout, query_name);
    return set_error(error, "database %s: %s (in %s.sql)", session->database, message, query_name);
}

static bool execute(struct session *session, const char *name, GError **error)
{
    g_autofree char *sql = statement_text(session, &(struct query){.name = name}, 0);
    return mysql_query(session->mysql, sql) == 0 ||
           fail(session, name, mysql_errno(session->mysql), mysql_error(session->mysql), error);
}

static bool select_batch(struct session *session, const struct query *query, guint first_id,
                         row_visitor *visit, void *context, GError **error)
{
    g_autofree char *sql = statement_text(session, query, first_id);
    MYSQL_STMT *statement = mysql_stmt_init(session->mysql);
    if (!statement)
        return fail(session, query->name, 0, mysql_error(session->mysql), error);
    bool read = mysql_stmt_prepare(statement, sql, strlen(sql)) == 0 &&
                mysql_stmt_execute(statement) == 0 && rows_visit(statement, visit, context);
    /* An error among the rows is left on the connection. */
    if (mysql_errno(session->mysql))
        read = fail(session, query->name, mysql_errno(session->mysql), mysql_error(session->mysql),
                    error);
    else if (!read)
        fail(session, query->name, mysql_stmt_errno(statement), mysql_stmt_error(statement), error);
    mysql_stmt_close(statement);
    return read;
}

bool session_select(struct session *session, struct query query, row_visitor *visit, void *context,
                    GError **error)
{
    g_autofree char *missing = session_missing_table(session, query.name);
    if (missing)
        return set_error(error, "database %s: table %s is missing, or SELECT on it is not granted",
                         session->database, missing);
    for (guint first = 0; first < (query.ids ? query.ids->len : 1); first += IDS_PER_BATCH)
        if (!select_batch(session, &query, first, visit, context, error))
            return false;
    return true;
}

static void keep_pair(struct row *row, void *context)
{
    uint64_t *pair = context;
    for (unsigned i = 0; i < MIN(row->count, 2); i++)
        pair[i] = row_number(row, i);
}

bool session_select_pair(struct session *session, struct query query, uint64_t pair[2],
                         GError **error)
{
    pair[0] = pair[1] = 0;
    return session_select(session, query, keep_pair, pair, error);
}

static void add_column(struct row *row, void *tables)
{
    GHashTable *columns = g_hash_table_lookup(tables, row_text(row, 0));
    if (!columns) {
        columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_insert(tables, g_strdup(row_text(row, 0)), columns);
    }
    g_hash_table_add(columns, g_strdup(row_text(row, 1)));
}

static bool begin(struct session *session, GError **error)
{
    bool mariadb = mariadb_connection(session->mysql);
    return execute(session, mariadb ? "timeout_mariadb" : "timeout_mysql", error) &&
           execute(session, "session", error) && execute(session, "isolation", error) &&
           session_select(session, (struct query){.name = "columns"}, add_column, session->tables,
                          error) &&
           execute(session, "snapshot", error);
}

struct session *session_open(GHashTable *login, const char *database, unsigned timeout,
                             GError **error)
{
    struct session *session = g_new(struct session, 1);
    *session = (struct session){
        .mysql = connect_to_server(login, database, timeout + GRACE, error),
        .database = g_strdup(database),
        .timeout = timeout,
        .tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                        (GDestroyNotify)g_hash_table_unref),
    };
    if (session->mysql && begin(session, error))
        return session;
    session_close(session);
    return NULL;
}

void session_close(struct session *session)
{
    if (!session)
        return;
    if (session->mysql)
        mysql_close(session->mysql);
    g_hash_table_unref(session->tables);
    g_free(session->database);
    g_free(session);
}
