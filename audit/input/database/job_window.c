#include "audit/input/database/job_window.h"

#include "audit/model/job_selection.h"

/* A job's row is made up to a sweep after its submission, and a busy controller sweeps late. */
enum { INSERT_LAG = 10 * MINUTE };
/* Passing over this many rows is cheaper than a second search through an index. */
enum { FEW_ROWS = 20000 };

/* Sets `low` and `high` to the keys between which the jobs submitted in the window lie. Only array
 * tasks get their rows later, when they split off. */
static bool find_keys(struct session *session, struct query *query, GError **error)
{
    uint64_t first[2];
    uint64_t after[2];
    uint64_t outside[2];
    struct period later = {.start = query->window.end + INSERT_LAG};
    if (!session_select_pair(session, (struct query){"job_key_at", .window = query->window}, first,
                             error) ||
        !session_select_pair(session, (struct query){"job_key_at", .window = later}, after, error))
        return false;
    query->low = first[0] ? first[0] : UINT64_MAX;
    query->high = after[0] ? MAX(after[0], query->low) : UINT64_MAX;

    query->name = "job_count_outside_keys";
    query->limit = FEW_ROWS;
    if (!session_select_pair(session, *query, outside, error))
        return false;
    if (outside[0] < FEW_ROWS) {
        query->low = 0;
        query->high = UINT64_MAX;
    }
    return true;
}

static bool add_jobs(struct session *session, struct query query, const char *name,
                     struct job_rows *rows, GError **error)
{
    query.name = name;
    if (!session_select(session, query, job_rows_add, rows, error))
        return false;
    job_rows_settle(rows);
    return true;
}

/* An array as the window shows it. The submit time tells reused ids apart. */
struct array {
    uint64_t id_and_submit;
    uint32_t eligible;
    uint64_t earlier_task; /* the key of one that was eligible before that, or 0 */
};

static uint64_t id_and_submit(uint32_t id, uint32_t submit)
{
    return (uint64_t)id << 32 | submit;
}

/* The arrays of the jobs read so far: a set of struct array. */
static GHashTable *collect_arrays(const GArray *jobs)
{
    GHashTable *arrays = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct array *array = NULL;
    ARRAY_FOREACH (struct job_record, job, jobs) {
        if (!job->array_job_id)
            continue;
        uint64_t key = id_and_submit(job->array_job_id, job->submit);
        if (!array || array->id_and_submit != key)
            array = g_hash_table_lookup(arrays, &key);
        if (!array) {
            array = g_new(struct array, 1);
            *array = (struct array){key, UNLIMITED, 0};
            g_hash_table_add(arrays, array);
        }
        if (job->eligible)
            array->eligible = MIN(array->eligible, job->eligible);
    }
    return arrays;
}

/* The ids of the arrays submitted before `time`, if need be only of those that were eligible late.
 */
static GArray *array_ids(GHashTable *arrays, int64_t time, bool only_late)
{
    GArray *ids = ARRAY_NEW(uint64_t);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, arrays);
    for (void *item; g_hash_table_iter_next(&iterator, &item, NULL);) {
        const struct array *array = item;
        uint64_t id = array->id_and_submit >> 32;
        uint32_t submit = (uint32_t)array->id_and_submit;
        if (submit < time && (!only_late || array->eligible > submit))
            g_array_append_val(ids, id);
    }
    return ids;
}

static void keep_earliest_task(struct row *row, void *arrays)
{
    uint64_t key = id_and_submit(row_uint32(row, 1), row_uint32(row, 2));
    struct array *array = g_hash_table_lookup(arrays, &key);
    if (array && row_uint32(row, 3) < array->eligible) {
        array->eligible = row_uint32(row, 3);
        array->earlier_task = row_number(row, 0);
    }
}

static void collect_earlier_task(void *item, void *value G_GNUC_UNUSED, void *keys)
{
    const struct array *array = item;
    if (array->earlier_task)
        g_array_append_val((GArray *)keys, array->earlier_task);
}

static bool add_other_tasks(struct session *session, struct query query, struct job_rows *rows,
                            GError **error)
{
    g_autoptr(GHashTable) arrays = collect_arrays(rows->records->jobs);
    g_autoptr(GArray) all = array_ids(arrays, query.window.end, false);
    query.ids = all;
    if (query.high != UINT64_MAX && !add_jobs(session, query, "tasks_after_keys", rows, error))
        return false;

    g_autoptr(GArray) older = array_ids(arrays, query.window.start, true);
    query.name = "tasks_before_window";
    query.ids = older;
    if (!session_select(session, query, keep_earliest_task, arrays, error))
        return false;
    g_autoptr(GArray) keys = ARRAY_NEW(uint64_t);
    g_hash_table_foreach(arrays, collect_earlier_task, keys);
    query.ids = keys;
    return add_jobs(session, query, "jobs_by_key", rows, error);
}

bool job_window_read(struct session *session, struct job_rows *rows, GError **error)
{
    struct query query = {.window = job_selection_reach(rows->records->window)};
    if (!find_keys(session, &query, error) ||
        !add_jobs(session, query, "jobs_between_keys", rows, error))
        return false;
    bool all_keys = query.low == 0 && query.high == UINT64_MAX;
    return (all_keys || add_jobs(session, query, "jobs_outside_keys", rows, error)) &&
           add_other_tasks(session, query, rows, error);
}
