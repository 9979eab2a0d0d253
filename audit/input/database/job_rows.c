#include "audit/input/database/job_rows.h"

#include "audit/model/job_options.h"
#include "audit/model/slurm_text.h"

#include <string.h>

/* The order of queries/job_columns.sql. */
enum job_column {
    KEY,
    JOB_ID,
    ARRAY_JOB_ID,
    ARRAY_TASK_ID,
    ARRAY_THROTTLE,
    HET_JOB_ID,
    HET_OFFSET,
    ASSOC_ID,
    UID,
    QOS_ID,
    RESERVATION_ID,
    PRIORITY,
    TIME_LIMIT,
    CPUS_REQ,
    MEM_REQ,
    STATE,
    REASON,
    FLAGS,
    SUBMIT,
    ELIGIBLE,
    START,
    END,
    MODIFIED,
    ARRAY_TASK_MASK,
    NAME,
    ACCOUNT,
    PARTITION,
    NODELIST,
    CONSTRAINTS,
    TRES_REQ,
    TRES_ALLOC,
    LICENSES,
    SUBMIT_LINE,
    SCRIPT_KEY,
    HAS_SCRIPT_IN_ROW,
    SEGMENT_SIZE,
    EXCLUSIVE,
    OVERSUBSCRIBE,
};

enum { SLURM_JOB_FLAGS = 0xff, PROGRESS_ROWS = 1 << 14 };

struct stray {
    uint64_t key;
    struct job_record job;
};

struct job_rows *job_rows_create(struct records *records, database_progress *progress,
                                 void *progress_context)
{
    struct job_rows *rows = g_new(struct job_rows, 1);
    *rows = (struct job_rows){
        .records = records,
        .keys = ARRAY_NEW(uint64_t),
        .scripts = texts_create(),
        .strays = ARRAY_NEW(struct stray),
        .users = g_hash_table_new(NULL, NULL),
        .scratch = g_string_new(""),
        .last_line = g_string_new(""),
        .progress = progress,
        .progress_context = progress_context,
    };
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs)
        g_hash_table_insert(rows->users, GUINT_TO_POINTER(assoc->id),
                            GUINT_TO_POINTER(assoc->user));
    return rows;
}

void job_rows_destroy(struct job_rows *rows)
{
    g_array_unref(rows->keys);
    g_array_unref(rows->strays);
    texts_destroy(rows->scripts);
    g_hash_table_unref(rows->users);
    g_string_free(rows->scratch, TRUE);
    g_string_free(rows->last_line, TRUE);
    g_free(rows);
}

static uint16_t read_uint16(const struct row *row, enum job_column column)
{
    uint64_t number = row_number(row, column);
    return number < UINT16_MAX - 1 ? (uint16_t)number : 0; /* the last two are Slurm's "none" */
}

static text_id read_user(struct job_rows *rows, struct row *row)
{
    void *user = g_hash_table_lookup(rows->users, GUINT_TO_POINTER(row_uint32(row, ASSOC_ID)));
    return user ? GPOINTER_TO_UINT(user) : texts_add(rows->records->texts, row_text(row, UID));
}

/* Energy differs from job to job, which would make every string a new one. */
static text_id read_tres(struct job_rows *rows, struct row *row, enum job_column column)
{
    const char *tres = row_text(row, column);
    const char *energy = strstr(tres, ",3=");
    if (!energy)
        return row_intern(row, column, rows->records->texts);
    g_string_append_len(g_string_truncate(rows->scratch, 0), tres, energy - tres);
    g_string_append(rows->scratch, energy + 1 + strcspn(energy + 1, ","));
    return texts_add(rows->records->texts, rows->scratch->str);
}

static text_id read_array_tasks(struct job_rows *rows, struct row *row)
{
    size_t length = row_length(row, ARRAY_TASK_MASK);
    if (!length || row_uint32(row, ARRAY_TASK_ID) < UNSET)
        return 0;
    task_list_from_mask(row_text(row, ARRAY_TASK_MASK), length,
                        g_string_truncate(rows->scratch, 0));
    return texts_add(rows->records->texts, rows->scratch->str);
}

static text_id read_submit_options(struct job_rows *rows, struct row *row, int component)
{
    size_t length = row_length(row, SUBMIT_LINE);
    const char *line = row->cells[SUBMIT_LINE].bytes;
    if (!length)
        return 0;
    if (length != rows->last_line->len || component != rows->last_component ||
        memcmp(line, rows->last_line->str, length) != 0) {
        g_string_append_len(g_string_truncate(rows->last_line, 0), line, (gssize)length);
        rows->last_component = component;
        rows->last_options = job_options_mine_line(rows->records->texts, line, length, component);
    }
    return rows->last_options;
}

static text_id read_script_key(struct job_rows *rows, const struct row *row)
{
    uint64_t key = row_number(row, row_number(row, HAS_SCRIPT_IN_ROW) ? KEY : SCRIPT_KEY);
    return key ? texts_add_bytes(rows->scripts, &key, sizeof key) : 0;
}

static enum exclusive read_exclusive(struct row *row)
{
    static const char *const NAMES[] = {
        [EXCLUSIVE_NO] = "NO",   [EXCLUSIVE_NODE] = "NODE", [EXCLUSIVE_USER] = "USER",
        [EXCLUSIVE_MCS] = "MCS", [EXCLUSIVE_TOPO] = "TOPO",
    };
    const char *name = row_text(row, EXCLUSIVE);
    for (enum exclusive i = EXCLUSIVE_NO; *name && i < G_N_ELEMENTS(NAMES); i++)
        if (g_ascii_strcasecmp(name, NAMES[i]) == 0)
            return i;
    return EXCLUSIVE_UNKNOWN;
}

static struct job_record read_job(struct job_rows *rows, struct row *row)
{
    struct texts *texts = rows->records->texts;
    uint32_t array = row_uint32(row, ARRAY_JOB_ID);
    uint32_t task = row_uint32(row, ARRAY_TASK_ID);
    uint32_t het = row_uint32(row, HET_JOB_ID) < UNSET ? row_uint32(row, HET_JOB_ID) : 0;
    struct job_record job = {
        .mem_req = row_number(row, MEM_REQ),
        .submit = row_uint32(row, SUBMIT),
        .eligible = row_uint32(row, ELIGIBLE),
        .start = row_uint32(row, START),
        .end = row_uint32(row, END),
        .modified = row_uint32(row, MODIFIED),
        .job_id = row_uint32(row, JOB_ID),
        .array_job_id = array,
        .array_task_id = array ? MIN(task, UNSET) : UNSET,
        .array_throttle = row_uint32(row, ARRAY_THROTTLE),
        .het_job_id = het,
        .assoc_id = row_uint32(row, ASSOC_ID),
        .qos_id = row_uint32(row, QOS_ID),
        .reservation_id = row_uint32(row, RESERVATION_ID),
        .priority = row_uint32(row, PRIORITY),
        .time_limit = row_uint32(row, TIME_LIMIT),
        .cpus_req = row_uint32(row, CPUS_REQ),
        .state = row_uint32(row, STATE),
        .het_offset = het ? read_uint16(row, HET_OFFSET) : 0,
        .reason = read_uint16(row, REASON),
        .flags = row_number(row, FLAGS) & SLURM_JOB_FLAGS,
        .segment_size = read_uint16(row, SEGMENT_SIZE),
        .exclusive = read_exclusive(row),
        .oversubscribe = g_str_equal(row_text(row, OVERSUBSCRIBE), "YES"),
    };
    /* One at a time, since the order in which texts are added decides their ids. */
    job.array_tasks = read_array_tasks(rows, row);
    job.name = row_intern(row, NAME, texts);
    job.user = read_user(rows, row);
    job.account = row_intern(row, ACCOUNT, texts);
    job.partition = row_intern(row, PARTITION, texts);
    if (!g_str_equal(row_text(row, NODELIST), "None assigned"))
        job.nodelist = row_intern(row, NODELIST, texts);
    job.constraints = row_intern(row, CONSTRAINTS, texts);
    job.licenses = row_intern(row, LICENSES, texts);
    job.tres_req = read_tres(rows, row, TRES_REQ);
    job.tres_alloc = read_tres(rows, row, TRES_ALLOC);
    job.submit_options = read_submit_options(rows, row, job.het_offset);
    job.script_options = read_script_key(rows, row);
    return job;
}

void job_rows_add(struct row *row, void *context)
{
    struct job_rows *rows = context;
    GArray *keys = rows->keys;
    struct stray read = {row_number(row, KEY), read_job(rows, row)};
    if (keys->len && read.key <= g_array_index(keys, uint64_t, keys->len - 1)) {
        g_array_append_val(rows->strays, read);
    } else {
        g_array_append_val(keys, read.key);
        g_array_append_val(rows->records->jobs, read.job);
    }
    size_t count = (size_t)keys->len + rows->strays->len;
    if (rows->progress && count % PROGRESS_ROWS == 0)
        rows->progress(count, rows->progress_context);
}

static int compare_keys(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

int job_rows_find(const struct job_rows *rows, uint64_t key)
{
    const uint64_t *keys = ARRAY_DATA(rows->keys, uint64_t);
    const uint64_t *found =
        keys ? bsearch(&key, keys, rows->keys->len, sizeof key, compare_keys) : NULL;
    return found ? (int)(found - keys) : NONE;
}

static void sort_new_strays(struct job_rows *rows)
{
    struct stray *strays = ARRAY_DATA(rows->strays, struct stray);
    guint kept = 0;
    g_array_sort(rows->strays, compare_keys);
    for (guint i = 0; i < rows->strays->len; i++)
        if ((!kept || strays[i].key != strays[kept - 1].key) &&
            job_rows_find(rows, strays[i].key) == NONE)
            strays[kept++] = strays[i];
    g_array_set_size(rows->strays, kept);
}

void job_rows_settle(struct job_rows *rows)
{
    sort_new_strays(rows);
    guint placed = rows->keys->len;
    guint total = placed + rows->strays->len;
    uint64_t *keys = ARRAY_DATA(g_array_set_size(rows->keys, total), uint64_t);
    struct job_record *jobs =
        ARRAY_DATA(g_array_set_size(rows->records->jobs, total), struct job_record);

    /* Merged from the back, so that no second copy of the jobs is needed. */
    for (guint left = rows->strays->len; left; left--) {
        const struct stray *stray = &g_array_index(rows->strays, struct stray, left - 1);
        for (; placed && keys[placed - 1] > stray->key; placed--) {
            keys[placed + left - 1] = keys[placed - 1];
            jobs[placed + left - 1] = jobs[placed - 1];
        }
        keys[placed + left - 1] = stray->key;
        jobs[placed + left - 1] = stray->job;
    }
    g_array_set_size(rows->strays, 0);
}
