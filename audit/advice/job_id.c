#include "audit/advice/job_id.h"

#include "audit/infer/cohorts.h"
#include "audit/infer/runs.h"
#include "audit/model/job_selection.h"
#include "audit/model/slurm_text.h"

/* A finished job can be requeued until the controller forgets it, by default after five minutes. */
enum { LATEST_REQUEUE = 10 * MINUTE };

bool job_id_parse(const char *text, struct job_id *id)
{
    *id = (struct job_id){0};
    if (!digits_read_id(&text, &id->number) || !id->number)
        return false;
    if (g_str_has_prefix(text, "_["))
        return g_str_has_suffix(text, "]");
    if (*text == '_' || *text == '+') {
        id->separator = *text++;
        if (!digits_read_id(&text, &id->index))
            return false;
    }
    return !*text || (*text == '.' && text[1]);
}

char *job_id_text(const struct job_id *id)
{
    return id->separator ? g_strdup_printf("%u%c%u", id->number, id->separator, id->index)
                         : g_strdup_printf("%u", id->number);
}

static bool lists_task(const char *tasks, uint32_t task)
{
    for (uint32_t first = 0, last = 0, step = 1; task_list_next(&tasks, &first, &last, &step);)
        if (task >= first && task <= last && (task - first) % step == 0)
            return true;
    return false;
}

static bool belongs(const struct job_id *id, const struct job_record *job)
{
    if (job_is_copy(job))
        return false;
    if (id->separator == '_')
        return job->array_job_id == id->number;
    if (id->separator == '+')
        return job->het_job_id == id->number && job->het_offset == id->index;
    return job->job_id == id->number || job->array_job_id == id->number ||
           job->het_job_id == id->number;
}

/* Every task of an array counts here, since they are all eligible from the earliest. */
static GArray *rows_by_submit(const struct job_id *id, const struct records *records)
{
    GArray *rows = ARRAY_NEW(struct timed);
    for (uint32_t j = 0; j < records->jobs->len; j++)
        if (belongs(id, records_job(records, j)))
            timed_add(rows, records_job(records, j)->submit, j);
    timed_sort(rows);
    return rows;
}

static bool is_named(const struct job_id *id, const struct records *records,
                     const struct job_record *job)
{
    return id->separator != '_' || job->array_task_id == id->index ||
           (job->array_task_id == UNSET &&
            lists_task(records_text(records, job->array_tasks), id->index));
}

static bool continues(const struct job_use *use, const struct job_record *job)
{
    return job->user == use->user && job->submit <= use->ended + LATEST_REQUEUE;
}

static void widen(struct job_use *use, const struct job_record *job, bool named)
{
    int64_t leave = job_leave(job) == UNLIMITED ? NEVER : job_leave(job);
    bool dated = job->eligible && job->eligible != UNLIMITED;
    int64_t eligible = job->array_job_id ? job->submit : dated ? job->eligible : NEVER;
    use->submitted.end = (int64_t)job->submit + 1;
    use->ended = MAX(use->ended, MAX(job->submit, job->end));
    use->open |= !job->end;
    if (!named)
        return;
    use->waited.start = MIN(use->waited.start, MIN(eligible, leave));
    use->waited.end = MAX(use->waited.end, leave);
}

GArray *job_id_uses(const struct job_id *id, const struct records *records)
{
    g_autoptr(GArray) rows = rows_by_submit(id, records);
    GArray *uses = ARRAY_NEW(struct job_use);
    struct job_use *use = NULL;
    ARRAY_FOREACH (const struct timed, row, rows) {
        const struct job_record *job = records_job(records, row->item);
        if (!use || !continues(use, job)) {
            struct job_use fresh = {{job->submit, 0}, {NEVER, 0}, 0, false, job->user};
            g_array_append_val(uses, fresh);
            use = &ARRAY_DATA(uses, struct job_use)[uses->len - 1];
        }
        widen(use, job, is_named(id, records, job));
    }
    for (guint i = uses->len; i-- > 0;)
        if (!ARRAY_DATA(uses, struct job_use)[i].waited.end)
            g_array_remove_index(uses, i);
    return uses;
}

GArray *job_id_rows(const struct job_id *id, const struct job_use *use,
                    const struct records *records)
{
    g_autoptr(GArray) all = rows_by_submit(id, records);
    GArray *rows = ARRAY_NEW(uint32_t);
    bool split_off = false;
    g_autoptr(GHashTable) resized = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (const struct timed, row, all) {
        const struct job_record *job = records_job(records, row->item);
        if (row->time < use->submitted.start || row->time >= use->submitted.end ||
            !is_named(id, records, job) || job_selection_in_margin(records, job))
            continue;
        /* The row that follows a resize is the same run, not another attempt. */
        bool same_run = g_hash_table_remove(resized, GUINT_TO_POINTER(job->job_id));
        if (job->state == JOB_RESIZING)
            g_hash_table_add(resized, GUINT_TO_POINTER(job->job_id));
        if (same_run)
            continue;
        /* The list of unsplit tasks can be stale, so a task's own row comes first. */
        bool own = id->separator == '_' && job->array_task_id != UNSET;
        if (own && !split_off)
            g_array_set_size(rows, 0);
        split_off |= own;
        if (own || !split_off)
            g_array_append_val(rows, row->item);
    }
    return rows;
}
