#include "audit/input/database.h"

#include "audit/input/database/job_scripts.h"
#include "audit/input/database/job_window.h"
#include "audit/input/database/login.h"
#include "audit/input/database/tables.h"
#include "audit/input/database/usage.h"

#include <string.h>
#include <time.h>

#define JOB_TABLE "CLUSTER_job_table"

enum { DEFAULT_TIMEOUT = 10 * MINUTE };

/* Each with its protocol version and the job column that it brought, if any. */
static const struct {
    const char *name;
    uint64_t protocol;
    const char *new_column;
} RELEASES[] = {
    {"20.11", 36, "het_job_id"}, {"21.08", 37, "submit_line"},  {"22.05", 38, "script_hash_inx"},
    {"23.02", 39, "licenses"},   {"23.11", 40, NULL},           {"24.05", 41, "std_out"},
    {"24.11", 42, "qos_req"},    {"25.05", 43, "segment_size"}, {"25.11", 44, NULL},
    {"26.05", 45, "exclusive"},
};

struct database {
    struct session *session;
    GPtrArray *clusters; /* char *, ended by NULL */
    database_progress *progress;
    void *progress_context;
};

static GPtrArray *list_clusters(const struct session *session)
{
    static const char SUFFIX[] = "_job_table";
    GPtrArray *clusters = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter tables;
    g_hash_table_iter_init(&tables, session->tables);
    for (void *table; g_hash_table_iter_next(&tables, &table, NULL);)
        if (g_str_has_suffix(table, SUFFIX))
            g_ptr_array_add(clusters, g_strndup(table, strlen(table) - strlen(SUFFIX)));
    g_ptr_array_sort(clusters, compare_strings);
    g_ptr_array_add(clusters, NULL);
    return clusters;
}

struct database *database_open(const struct database_options *options, GError **error)
{
    g_autoptr(GHashTable) login = options->slurmdbd_conf
                                      ? login_from_slurmdbd_conf(options->slurmdbd_conf, error)
                                      : login_from_option_file(options->defaults_file, error);
    if (!login)
        return NULL;
    const char *name = options->name ? options->name : g_hash_table_lookup(login, "database");
    unsigned timeout = options->timeout ? MIN(options->timeout, DAY) : DEFAULT_TIMEOUT;
    struct session *session = session_open(login, name ? name : "slurm_acct_db", timeout, error);
    if (!session)
        return NULL;

    struct database *database = g_new(struct database, 1);
    *database = (struct database){session, list_clusters(session), options->progress,
                                  options->progress_context};
    if (database_clusters(database)[0])
        return database;
    set_error(error, "database %s has no job table, or SELECT on it is not granted",
              session->database);
    database_close(database);
    return NULL;
}

void database_close(struct database *database)
{
    if (!database)
        return;
    session_close(database->session);
    g_ptr_array_unref(database->clusters);
    g_free(database);
}

const char *const *database_clusters(const struct database *database)
{
    return (const char *const *)database->clusters->pdata;
}

/* 20.02 renamed pack jobs, and 20.11 dropped the GRES columns. */
static bool check_schema(const struct session *session, GError **error)
{
    static const char *const OLD_COLUMNS[] = {"cpus_alloc", "pack_job_id", "gres_req"};
    for (size_t i = 0; i < G_N_ELEMENTS(OLD_COLUMNS); i++)
        if (session_has(session, JOB_TABLE, OLD_COLUMNS[i]))
            return set_error(error,
                             "database %s is too old: %s_job_table was written by a Slurm before "
                             "20.11, the oldest release that swhy reads",
                             session->database, session->cluster);
    return true;
}

static bool choose_cluster(struct database *database, const char *cluster, GError **error)
{
    struct session *session = database->session;
    for (const char *const *known = database_clusters(database); *known; known++) {
        if (g_ascii_strcasecmp(*known, cluster) == 0) {
            session->cluster = *known;
            return check_schema(session, error);
        }
    }
    g_autofree char *assocs = g_strconcat(cluster, "_assoc_table", NULL);
    if (g_hash_table_contains(session->tables, assocs))
        return set_error(error, "database %s: SELECT on table %s_job_table is not granted",
                         session->database, cluster);
    g_autofree char *names = g_strjoinv(", ", (char **)database->clusters->pdata);
    return set_error(error, "database %s has no cluster %s; it has %s", session->database, cluster,
                     names);
}

struct span_reader {
    struct coverage coverage;
    int64_t latest_possible;
};

static void widen_span(struct row *row, void *context)
{
    struct span_reader *reader = context;
    struct coverage *coverage = &reader->coverage;
    for (unsigned i = 0; i < row->count; i++) {
        int64_t time = row_time(row, i);
        if (!time || time > reader->latest_possible)
            continue;
        coverage->first = coverage->first ? MIN(coverage->first, time) : time;
        coverage->last = MAX(coverage->last, time);
    }
}

static bool read_span(struct session *session, struct coverage *coverage, GError **error)
{
    struct span_reader reader = {{.available = true}, time(NULL) + DAY};
    struct query query = {"job_span", .window.end = reader.latest_possible};
    bool read = session_select(session, query, widen_span, &reader, error);
    *coverage = reader.coverage;
    return read;
}

bool database_span(struct database *database, const char *cluster, struct period *span,
                   GError **error)
{
    struct coverage jobs;
    if (!choose_cluster(database, cluster, error) || !read_span(database->session, &jobs, error))
        return false;
    uint64_t rollup[2] = {0, 0};
    if (session_has(database->session, "CLUSTER_last_ran_table", NULL) &&
        !session_select_pair(database->session, (struct query){.name = "last_rollup"}, rollup,
                             error))
        return false;
    int64_t rolled_up = rollup[0] <= (uint64_t)time(NULL) ? (int64_t)rollup[0] : 0;
    *span = (struct period){jobs.first, jobs.last ? MAX(jobs.last + 1, rolled_up) : 0};
    return true;
}

/* The controller's release if it has registered; else the oldest with these columns. */
static const char *release_name(const struct session *session, uint64_t protocol)
{
    const char *name = "";
    for (size_t i = 0; i < G_N_ELEMENTS(RELEASES); i++) {
        if (RELEASES[i].protocol == protocol)
            return RELEASES[i].name;
        if (RELEASES[i].new_column && session_has(session, JOB_TABLE, RELEASES[i].new_column))
            name = RELEASES[i].name;
    }
    return name;
}

static bool read_identity(struct session *session, struct records *records, GError **error)
{
    uint64_t registration[2] = {0, 0};
    if (tables_granted(session, records, "cluster", "the controller's last restart is unknown") &&
        !session_select_pair(session, (struct query){.name = "cluster"}, registration, error))
        return false;
    g_autofree char *source = g_strconcat("database ", session->database, NULL);
    records->cluster_name = texts_add(records->texts, session->cluster);
    records->source = texts_add(records->texts, source);
    records->release = texts_add(records->texts, release_name(session, registration[0]));
    records->registered = (int64_t)MIN(registration[1], UINT32_MAX);
    if (!session_has(session, JOB_TABLE, "submit_line"))
        records->gaps |= GAP_SUBMIT_LINES;
    return true;
}

/* Reads the jobs with these ids, or (NULL) everything about the window. */
static bool read_records(struct database *database, struct records *records, const GArray *ids,
                         GError **error)
{
    struct session *session = database->session;
    if (!read_identity(session, records, error) || !tables_read_assocs(session, records, error))
        return false;
    struct job_rows *rows =
        job_rows_create(records, database->progress, database->progress_context);
    bool read;
    if (ids) {
        read = session_select(session, (struct query){"jobs_by_id", .ids = ids}, job_rows_add, rows,
                              error);
        job_rows_settle(rows);
    } else {
        read =
            tables_read_context(session, records, error) && usage_read(session, records, error) &&
            read_span(session, &records->coverage[TABLE_JOBS], error) &&
            job_window_read(session, rows, error) && tables_read_suspensions(session, rows, error);
    }
    read = read && job_scripts_read(session, rows, error);
    job_rows_destroy(rows);
    return read;
}

static struct records *read_cluster(struct database *database, const char *cluster,
                                    struct period window, const GArray *ids, GError **error)
{
    struct records *records = records_create();
    records->window = window;
    if (choose_cluster(database, cluster, error) && read_records(database, records, ids, error))
        return records;
    records_destroy(records);
    return NULL;
}

struct records *database_read(struct database *database, const char *cluster, struct period window,
                              GError **error)
{
    return read_cluster(database, cluster, window, NULL, error);
}

struct records *database_find_jobs(struct database *database, const char *cluster,
                                   const uint32_t *ids, size_t count, GError **error)
{
    /* 0 and UNSET mark the jobs that are in no array and have no components. */
    g_autoptr(GArray) wanted = ARRAY_NEW(uint64_t);
    for (size_t i = 0; i < count; i++)
        if (ids[i] && ids[i] < UNSET)
            g_array_append_vals(wanted, &(uint64_t){ids[i]}, 1);
    return read_cluster(database, cluster, (struct period){0, 0}, wanted, error);
}
