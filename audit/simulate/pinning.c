#include "audit/simulate/pinning.h"

#include "audit/infer/options.h"
#include "audit/model/slurm_text.h"

struct pinned {
    text_id options, tres, partition;
    bool default_memory, default_time;
};

static void spell_layout(const struct request *request, struct job_options *options)
{
    int tasks = request->cpus / request->cpus_per_task;
    options->cpus_per_task = request->cpus_per_task;
    options->cpus_per_gpu = 0;
    options->min_cpus = request->min_cpus;
    options->min_nodes = request->max_nodes ? request->min_nodes : 0;
    options->max_nodes = request->max_nodes;
    options->tasks = request_is_flexible(request) ? tasks : 0;
    /* Beside --ntasks, a ceiling that never binds leaves the number of nodes open. */
    options->tasks_per_node = !options->tasks     ? MAX(1, tasks / request->min_nodes)
                              : request->max_cpus ? request->max_cpus / request->cpus_per_task
                              : !request->max_nodes && request->min_nodes > 1 ? tasks
                                                                              : 0;
}

static char *spell_gres(const struct history *history, const struct request *request,
                        enum gres_form form)
{
    GString *list = g_string_new(NULL);
    for (const struct gres_ask *ask = request->gres; ask < request->gres + MAX_GRES_ASKS; ask++)
        if (ask->count && ask->form == (int32_t)form)
            g_string_append_printf(list, "%s%s%s%s:%d", list->len ? "," : "",
                                   history_word(history, ask->name), ask->type ? ":" : "",
                                   history_word(history, ask->type), ask->count);
    return g_string_free(list, !list->len);
}

static text_id spell_options(struct texts *texts, const struct history *history,
                             const struct request *request, struct job_options options)
{
    g_autofree char *per_node = spell_gres(history, request, GRES_PER_NODE);
    g_autofree char *per_job = spell_gres(history, request, GRES_PER_JOB);
    g_autofree char *per_task = spell_gres(history, request, GRES_PER_TASK);
    g_autoptr(GString) text = g_string_new(NULL);
    spell_layout(request, &options);
    options.gres_per_node = per_node;
    options.gres_per_job = per_job;
    options.gres_per_task = per_task;
    options.exclusive = request->exclusive > EXCLUSIVE_NO ? request->exclusive : EXCLUSIVE_UNKNOWN;
    options.mem_per_gpu = request->memory_form == MEMORY_PER_GPU ? request->memory : 0;
    /* The row holds the rest, and an option that differed from it would read as an edit. */
    options.mem = NONE;
    options.mem_per_cpu = options.time_limit = 0;
    options.partition = options.qos = options.constraint = NULL;
    job_options_format(&options, text);
    return texts_add(texts, text->str);
}

static text_id spell_tres(struct texts *texts, const struct request *request)
{
    g_autoptr(GString) tres = g_string_new(texts_get(texts, request->tres));
    if (tres_count(tres->str, TRES_BILLING) == tres_count(tres->str, TRES_CPU))
        tres_set(tres, TRES_BILLING, request->cpus);
    tres_set(tres, TRES_CPU, request->cpus);
    tres_set(tres, TRES_NODE, request->min_nodes);
    if (request->memory_form != MEMORY_WHOLE_NODE)
        tres_set(tres, TRES_MEM, request_memory(request, 0));
    return texts_add(texts, tres->str);
}

static bool has_default_memory(const struct request *request, const struct job_options *options,
                               const struct partition *partition)
{
    if (options->mem != NONE || options->mem_per_cpu || options->mem_per_gpu)
        return false;
    int defaults[] = {[MEMORY_PER_NODE] = partition->def_mem_per_node,
                      [MEMORY_PER_CPU] = partition->def_mem_per_cpu,
                      [MEMORY_PER_GPU] = partition->def_mem_per_gpu};
    return request->memory_form == MEMORY_WHOLE_NODE
               ? request->no_memory_size
               : request->memory == defaults[request->memory_form];
}

static struct pinned pin(struct texts *texts, const struct history *history, uint32_t row)
{
    const struct job_record *job = records_job(history->records, row);
    const struct request *request = history_request(history, history->request_of[row]);
    const struct job_options *options = options_of(history, job);
    const char *stored = records_text(history->records, job->partition);
    struct pinned pinned = {.options = spell_options(texts, history, request, *options),
                            .tres = spell_tres(texts, request),
                            .partition = job->partition};
    /* Once a job starts, its row keeps only the partition that won. */
    g_auto(GStrv) typed = g_strsplit(options->partition ? options->partition : "", ",", 0);
    if (g_strv_contains((const char *const *)typed, stored))
        pinned.partition = texts_add(texts, options->partition);

    int number = history_find_partition(history, stored);
    const struct partition *partition =
        number == NONE ? NULL : history_site_at(history, job->submit)->partitions[number].config;
    if (partition) {
        uint32_t time =
            partition->default_time == UNSET ? partition->max_time : partition->default_time;
        pinned.default_memory = has_default_memory(request, options, partition);
        pinned.default_time = !options->time_limit &&
                              MIN(request->time_limit, YEAR / MINUTE) == MIN(time, YEAR / MINUTE);
    }
    return pinned;
}

static void rewrite_row(struct job_record *job, const struct request *request,
                        const struct pinned *pinned)
{
    job->submit_options = pinned->options;
    job->script_options = 0;
    job->tres_req = pinned->tres;
    job->time_limit = request->time_limit;
    job->exclusive = request->exclusive;
    job->flags &= ~JOB_MEM_FORM_UNKNOWN;
    job->mem_req = request->memory_form == MEMORY_PER_CPU ? MEM_PER_CPU | (uint64_t)request->memory
                   : request->memory_form == MEMORY_PER_NODE ? (uint64_t)request->memory
                                                             : 0;
}

void pinning_apply(struct workload *workload, const struct history *recorded)
{
    struct keyed known;
    keyed_init(&known, sizeof(struct pinned));
    for (uint32_t row = 0; row < workload->errands->len; row++) {
        struct job_record *job = workload_job(workload, row);
        uint32_t key[] = {recorded->request_of[row], job->submit_options, job->script_options,
                          job->partition};
        bool added = false;
        uint32_t number = keyed_number(&known, key, sizeof key, &added);
        struct pinned *pinned = KEYED_VALUE(&known, struct pinned, number);
        if (added)
            *pinned = pin(workload->records->texts, recorded, row);
        bool was_running = job_ran(job) && job->start < recorded->window.start;
        uint32_t granted = job->time_limit;
        rewrite_row(job, history_request(recorded, recorded->request_of[row]), pinned);
        if (was_running) {
            job->time_limit = granted ? granted : UNLIMITED;
            continue;
        }
        job->partition = pinned->partition;
        workload_errand(workload, row)->default_memory = pinned->default_memory;
        workload_errand(workload, row)->default_time = pinned->default_time;
    }
    keyed_clear(&known);
}
