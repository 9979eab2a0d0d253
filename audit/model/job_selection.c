#include "audit/model/job_selection.h"

static bool touches(const struct job_record *job, struct period window)
{
    return job->submit < window.end && (!job->end || job->end >= window.start);
}

void job_selection_narrow(struct records *records, struct period window)
{
    bool keeps_all = window.start <= records->window.start && window.end >= records->window.end;
    records->window = window;
    if (keeps_all)
        return;

    struct job_record *jobs = ARRAY_DATA(records->jobs, struct job_record);
    g_autofree uint32_t *new_index = g_new(uint32_t, records->jobs->len);
    uint32_t kept = 0;
    for (guint i = 0; i < records->jobs->len; i++) {
        new_index[i] = touches(&jobs[i], window) ? kept++ : UNSET;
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
    text_id *texts[] = {&job.array_tasks, &job.name,           &job.user,
                        &job.account,     &job.partition,      &job.nodelist,
                        &job.constraints, &job.licenses,       &job.tres_req,
                        &job.tres_alloc,  &job.submit_options, &job.script_options};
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
