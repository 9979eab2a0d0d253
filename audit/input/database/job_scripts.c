#include "audit/input/database/job_scripts.h"

#include "audit/input/database/tables.h"
#include "audit/model/job_options.h"

#include <string.h>

/* Slurm allows 128 components in a heterogeneous job. */
enum { MAX_COMPONENTS = 128 };

struct script {
    int components;
    size_t first_options; /* index into mining.options */
};

struct mining {
    struct job_rows *rows;
    struct script *scripts; /* by id in rows->scripts */
    text_id *options;
};

/* A heterogeneous job's whole script is stored with its first component, and 21.08 stores an
 * array's with one of its tasks. */
static void share_scripts(GArray *jobs)
{
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    for (int pass = 0; pass < 2; pass++) {
        ARRAY_FOREACH (struct job_record, job, jobs) {
            void *group = GUINT_TO_POINTER(job->het_job_id ? job->het_job_id : job->array_job_id);
            if (group && job->script_options && !job->het_offset)
                g_hash_table_insert(shared, group, GUINT_TO_POINTER(job->script_options));
            else if (group && pass == 1)
                job->script_options = GPOINTER_TO_UINT(g_hash_table_lookup(shared, group));
        }
    }
}

/* Returns the keys of the scripts that are in use. */
static GArray *plan_mining(struct mining *mining)
{
    const struct texts *scripts = mining->rows->scripts;
    mining->scripts = g_new0(struct script, texts_count(scripts));
    ARRAY_FOREACH (struct job_record, job, mining->rows->records->jobs) {
        if (job->het_offset >= MAX_COMPONENTS)
            job->script_options = 0;
        struct script *script = &mining->scripts[job->script_options];
        script->components = MAX(script->components, job->het_offset + 1);
    }

    GArray *keys = ARRAY_NEW(uint64_t);
    size_t options = 0;
    for (text_id id = 1; id < texts_count(scripts); id++) {
        mining->scripts[id].first_options = options;
        options += (size_t)mining->scripts[id].components;
        if (mining->scripts[id].components)
            g_array_append_vals(keys, texts_get(scripts, id), 1);
    }
    mining->options = g_new0(text_id, options + 1);
    return keys;
}

static void mine(struct row *row, void *context)
{
    struct mining *mining = context;
    uint64_t key = row_number(row, 0);
    uint32_t known = texts_count(mining->rows->scripts);
    text_id id = texts_add_bytes(mining->rows->scripts, &key, sizeof key);
    g_return_if_fail(id < known);
    const struct script *script = &mining->scripts[id];
    for (int i = 0; i < script->components; i++)
        mining->options[script->first_options + (size_t)i] = job_options_mine_script(
            mining->rows->records->texts, row_text(row, 1), row_length(row, 1), i);
}

bool job_scripts_read(struct session *session, struct job_rows *rows, GError **error)
{
    struct records *records = rows->records;
    if (texts_count(rows->scripts) == 1) {
        records->gaps |= GAP_SCRIPTS;
        return true;
    }
    share_scripts(records->jobs);
    struct mining mining = {.rows = rows};
    g_autoptr(GArray) keys = plan_mining(&mining);
    bool in_jobs = session_has(session, "CLUSTER_job_table", "batch_script");
    struct query query = {in_jobs ? "scripts_in_jobs" : "scripts", .ids = keys};

    bool read = true;
    if (tables_granted(session, records, query.name, "options in batch scripts are unknown"))
        read = session_select(session, query, mine, &mining, error);
    else
        records->gaps |= GAP_SCRIPTS;
    ARRAY_FOREACH (struct job_record, job, records->jobs)
        if (job->script_options)
            job->script_options =
                mining.options[mining.scripts[job->script_options].first_options + job->het_offset];
    g_free(mining.scripts);
    g_free(mining.options);
    return read;
}
