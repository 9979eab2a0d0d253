#include "audit/model/job_selection.h"

struct period job_selection_reach(struct period window)
{
    return (struct period){MAX(window.start - MARGIN_BEFORE, 0),
                           MIN(window.end, NEVER - MARGIN_AFTER) + MARGIN_AFTER};
}

static bool touches(const struct job_record *job, struct period period)
{
    return job->submit < period.end && (!job->end || job->end >= period.start);
}

bool job_selection_in_margin(const struct records *records, const struct job_record *job)
{
    return !touches(job, records->window) && touches(job, job_selection_reach(records->window));
}

uint32_t job_selection_count(const struct records *records)
{
    uint32_t count = 0;
    ARRAY_FOREACH (const struct job_record, job, records->jobs)
        count += !job_selection_in_margin(records, job);
    return count;
}

static bool dates_array_better(const struct job_record *job, const struct job_record *other,
                               struct period window)
{
    return job->eligible < other->eligible ||
           (job->eligible == other->eligible && touches(job, window));
}

/* For each array (by id) with a task in the window, the task that became eligible first. */
static GHashTable *find_first_tasks(const struct records *records, struct period window)
{
    GHashTable *first_tasks = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (const struct job_record, job, records->jobs)
        if (job->array_job_id && touches(job, window))
            g_hash_table_insert(first_tasks, GUINT_TO_POINTER(job->array_job_id), NULL);
    ARRAY_FOREACH (struct job_record, job, records->jobs) {
        void *array = GUINT_TO_POINTER(job->array_job_id), *first = NULL;
        if (job->eligible && job->submit < window.end &&
            g_hash_table_lookup_extended(first_tasks, array, NULL, &first) &&
            (!first || dates_array_better(job, first, window)))
            g_hash_table_insert(first_tasks, array, job);
    }
    return first_tasks;
}

void job_selection_narrow(struct records *records, struct period window)
{
    bool keeps_all = window.start <= records->window.start && window.end >= records->window.end;
    records->window = window;
    if (keeps_all)
        return;

    struct job_record *jobs = ARRAY_DATA(records->jobs, struct job_record);
    g_autofree uint32_t *new_index = g_new(uint32_t, records->jobs->len);
    struct period reach = job_selection_reach(window);
    g_autoptr(GHashTable) first_tasks = find_first_tasks(records, reach);
    uint32_t kept = 0;
    for (guint i = 0; i < records->jobs->len; i++) {
        bool dates_its_array =
            g_hash_table_lookup(first_tasks, GUINT_TO_POINTER(jobs[i].array_job_id)) == &jobs[i];
        new_index[i] = touches(&jobs[i], reach) || dates_its_array ? kept++ : UNSET;
        if (new_index[i] != UNSET)
            jobs[new_index[i]] = jobs[i];
    }
    g_array_set_size(records->jobs, kept);

    kept = 0;
    ARRAY_FOREACH (struct suspension_record, suspension, records->suspensions) {
        suspension->job = new_index[suspension->job];
        if (suspension->job != UNSET)
            ARRAY_DATA(records->suspensions, struct suspension_record)[kept++] = *suspension;
    }
    g_array_set_size(records->suspensions, kept);
}

static void copy_job(struct records *to, const struct records *from, struct job_record job)
{
    text_id *texts[] = {&job.array_tasks, &job.name,       &job.user,           &job.account,
                        &job.partition,   &job.nodelist,   &job.constraints,    &job.licenses,
                        &job.tres_req,    &job.tres_alloc, &job.submit_options, &job.script_options,
                        &job.node_shares};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = texts_add(to->texts, records_text(from, *texts[i]));
    g_array_append_val(to->jobs, job);
}

struct records *job_selection_by_id(const struct records *records, const uint32_t *ids,
                                    size_t count)
{
    struct records *found = records_create();
    ARRAY_FOREACH (const struct job_record, job, records->jobs) {
        for (size_t i = 0; i < count; i++) {
            if (ids[i] && (job->job_id == ids[i] || job->array_job_id == ids[i] ||
                           job->het_job_id == ids[i])) {
                copy_job(found, records, *job);
                break;
            }
        }
    }
    return found;
}
