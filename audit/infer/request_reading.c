#include "audit/infer/request_reading.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/options.h"
#include "audit/infer/request_reading/reading.h"
#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

#include <inttypes.h>
#include <string.h>

static int32_t divide_up(int64_t a, int64_t b)
{
    return bounded((a + b - 1) / MAX(b, 1));
}

static struct reading start_reading(struct history *history, const struct job_record *job)
{
    const struct records *records = history->records;
    struct reading reading = {
        .history = history,
        .job = job,
        .options = options_of(history, job),
        .site = history_site_at(history, job->submit),
        .asked = records_text(records, job->tres_req ? job->tres_req : job->tres_alloc),
        .received = records_text(records, job_ran(job) ? job->tres_alloc : 0),
        .smallest_memory = INT32_MAX,
    };
    const char *list = records_text(records, job->partition);
    g_autofree char *name = g_strndup(list, strcspn(list, ","));
    int first = history_find_partition(history, name);
    if (first == NONE)
        return reading;
    reading.partition = reading.site->partitions[first].config;
    BITSET_FOREACH (k, reading.site->partitions[first].kinds, reading.site->kind_count) {
        const int32_t *size = reading.site->kinds[k].size;
        reading.largest_cpus = MAX(reading.largest_cpus, size[RESOURCE_CPU]);
        reading.largest_memory = MAX(reading.largest_memory, size[RESOURCE_MEM]);
        reading.smallest_memory = MIN(reading.smallest_memory, size[RESOURCE_MEM]);
    }
    return reading;
}

static void lay_out_evenly(struct request *request, int32_t nodes)
{
    request->min_nodes = request->max_nodes = nodes;
    request->min_cpus = divide_up(request->cpus, nodes);
}

static void lay_out_freely(struct request *request, int32_t min_nodes, int32_t max_nodes)
{
    if (max_nodes == 1 || request->cpus <= request->cpus_per_task * (int64_t)min_nodes) {
        lay_out_evenly(request, min_nodes);
        return;
    }
    request->min_nodes = min_nodes;
    request->max_nodes = max_nodes;
    request->min_cpus = request->cpus_per_task;
}

/* The row's totals decide: MaxMemPerCPU, a plugin or an edit may have changed what was typed. */
static int32_t read_cpus_per_task(const struct job_options *options, int32_t cpus)
{
    if (options->tasks && cpus % options->tasks == 0)
        return cpus / options->tasks;
    return options->cpus_per_task && cpus % options->cpus_per_task == 0 ? options->cpus_per_task
                                                                        : 1;
}

static enum tasks_source read_layout(const struct reading *reading, struct request *request)
{
    const struct job_options *options = reading->options;
    int32_t nodes = bounded_positive(tres_count(reading->asked, TRES_NODE));
    int32_t received = bounded(tres_count(reading->received, TRES_NODE));
    int32_t most = options->min_nodes == nodes ? MAX(nodes, options->max_nodes) : nodes;
    bool nodes_given = options->min_nodes || nodes > 1;
    request->cpus = MAX(request->cpus, nodes);
    request->cpus_per_task = read_cpus_per_task(options, request->cpus);

    if (options->tasks_per_node) {
        /* Beside --ntasks, --ntasks-per-node is only a ceiling. */
        int32_t ceiling = bounded((int64_t)options->tasks_per_node * request->cpus_per_task);
        if (options->tasks)
            nodes = MAX(nodes, divide_up(request->cpus, ceiling));
        if (!options->tasks || request->cpus == (int64_t)ceiling * nodes) {
            lay_out_evenly(request, nodes);
        } else {
            lay_out_freely(request, nodes, options->min_nodes ? MAX(most, nodes) : 0);
            request->max_cpus = ceiling;
        }
        return TASKS_GIVEN;
    }
    if (options->tasks) {
        lay_out_freely(request, nodes, nodes_given ? MAX(most, received) : 0);
        return TASKS_GIVEN;
    }
    if (options->cpus_per_task && request->cpus == (int64_t)options->cpus_per_task * nodes) {
        lay_out_evenly(request, nodes);
        return TASKS_GIVEN;
    }
    /* More nodes than it asked for: tasks were placed freely, or it gave a range of nodes. */
    if (received > nodes) {
        bool grew = (int64_t)bounded(tres_count(reading->received, TRES_CPU)) * nodes >=
                    (int64_t)request->cpus * received;
        if (grew && request->cpus <= (int64_t)reading->largest_cpus * nodes)
            lay_out_evenly(request, nodes);
        else
            lay_out_freely(request, nodes, 0);
        return TASKS_GIVEN;
    }
    /* sbatch refuses a task that no node can hold, so these must be several. */
    if (!nodes_given && reading->largest_cpus && request->cpus > reading->largest_cpus)
        lay_out_freely(request, 1, 0);
    else if (request->cpus % nodes)
        lay_out_freely(request, nodes, nodes);
    else
        lay_out_evenly(request, nodes);
    return TASKS_ASSUMED;
}

static void set_memory(struct request *request, enum memory_form form, int64_t amount)
{
    request->memory_form = (uint8_t)form;
    request->memory = bounded(amount);
}

static bool read_memory_options(const struct job_options *options, struct request *request)
{
    if (options->mem != NONE)
        set_memory(request, options->mem ? MEMORY_PER_NODE : MEMORY_WHOLE_NODE, options->mem);
    else if (options->mem_per_cpu)
        set_memory(request, MEMORY_PER_CPU, options->mem_per_cpu);
    else if (options->mem_per_gpu && request->gpus)
        set_memory(request, MEMORY_PER_GPU, options->mem_per_gpu);
    else
        return false;
    return true;
}

/* The memory of the nodes that it ran on, or 0. */
static int64_t memory_of_its_nodes(const struct reading *reading)
{
    const struct site *site = reading->site;
    const struct node_list *list =
        job_ran(reading->job) ? node_list_of_text(reading->history, reading->job->nodelist) : NULL;
    int64_t memory = 0;
    for (uint32_t r = 0; list && r < list->range_count; r++) {
        const struct node_range *range = &node_list_ranges(reading->history, list)[r];
        for (int node = range->first; node < range->first + range->count; node++)
            if (site->kind_of[node] != NONE)
                memory += site->kinds[site->kind_of[node]].size[RESOURCE_MEM];
    }
    return memory;
}

/* sacct gives only the total. It scales with the CPUs if it was asked for per CPU. */
static void read_memory_total(const struct reading *reading, struct request *request, int64_t total)
{
    const struct partition *partition = reading->partition;
    int64_t cpus = bounded(tres_count(reading->received, TRES_CPU));
    int64_t nodes = bounded_positive(tres_count(reading->asked, TRES_NODE));
    bool has_default = partition && (partition->def_mem_per_cpu || partition->def_mem_per_node);
    if (read_memory_options(reading->options, request) &&
        (request->memory_form == MEMORY_WHOLE_NODE || request_memory(request, 0) == total))
        return;
    int64_t received = tres_count(reading->received, TRES_MEM);
    bool scaled = cpus && received == total / request->cpus * cpus;
    /* The total of a job that takes all memory is that of the nodes that it was first sent to. */
    bool took_all = received && received != total && !scaled &&
                    bounded(tres_count(reading->received, TRES_NODE)) == nodes &&
                    received == memory_of_its_nodes(reading);
    bool by_default = partition && total == (int64_t)partition->def_mem_per_cpu * request->cpus;
    if (!total || took_all || (!has_default && total == reading->smallest_memory * nodes))
        set_memory(request, MEMORY_WHOLE_NODE, 0);
    else if (total % request->cpus == 0 &&
             (by_default || (scaled && (cpus != request->cpus || request_is_flexible(request)))))
        set_memory(request, MEMORY_PER_CPU, total / request->cpus);
    else
        set_memory(request, MEMORY_PER_NODE, total / nodes);
}

static void read_memory(const struct reading *reading, struct request *request)
{
    const struct job_options *options = reading->options;
    uint64_t stored = MIN(reading->job->mem_req & ~MEM_PER_CPU, LARGEST_COUNT);
    int64_t total = MIN(tres_count(reading->asked, TRES_MEM), UINT32_MAX);
    /* With memory per GPU the row holds 0 or the default, and only the total tells. */
    bool per_gpu = request->gpus && total && total % request->gpus == 0;
    if (reading->job->flags & JOB_MEM_FORM_UNKNOWN)
        read_memory_total(reading, request, total);
    else if (stored)
        set_memory(request, reading->job->mem_req & MEM_PER_CPU ? MEMORY_PER_CPU : MEMORY_PER_NODE,
                   (int64_t)stored);
    else
        set_memory(request, MEMORY_WHOLE_NODE, 0);

    if (options->mem_per_gpu && request->gpus)
        set_memory(request, MEMORY_PER_GPU, options->mem_per_gpu);
    else if (per_gpu && options->mem == NONE && request_memory(request, 0) != total &&
             (stored || total < (int64_t)reading->smallest_memory * request->min_nodes))
        set_memory(request, MEMORY_PER_GPU, total / request->gpus);
    request->no_memory_size = request->memory_form == MEMORY_WHOLE_NODE && options->mem == NONE &&
                              reading->partition && !reading->partition->def_mem_per_cpu &&
                              !reading->partition->def_mem_per_node;
}

static text_id read_licenses(const struct reading *reading)
{
    const struct records *records = reading->history->records;
    const char *named = reading->job->licenses ? records_text(records, reading->job->licenses)
                                               : reading->options->licenses;
    if (named)
        return texts_add(reading->history->words, named);
    g_autoptr(GString) list = g_string_new(NULL);
    uint32_t id = 0;
    int64_t count = 0;
    for (const char *cursor = reading->asked; tres_next(&cursor, &id, &count);)
        if (g_str_equal(tres_type(records, id), "license"))
            g_string_append_printf(list, "%s%s:%" PRId64, list->len ? "," : "",
                                   records_text(records, tres_find(records, id)->name), count);
    return texts_add(reading->history->words, list->str);
}

/* MaxMemPerCPU gives a job more CPUs in place of more memory for each, and tres_req keeps the CPUs
 * that were typed. The stored memory per CPU shows by how much they were multiplied. */
static int32_t cpus_after_trade(const struct reading *reading, int32_t cpus)
{
    uint64_t per_cpu = reading->job->mem_req & ~MEM_PER_CPU;
    if (!reading->partition || !reading->partition->max_mem_per_cpu)
        return cpus;
    if (reading->job->flags & JOB_MEM_FORM_UNKNOWN && reading->options->mem_per_cpu)
        return bounded((int64_t)cpus * divide_up(bounded(reading->options->mem_per_cpu),
                                                 reading->partition->max_mem_per_cpu));
    if (!(reading->job->mem_req & MEM_PER_CPU) || !per_cpu)
        return cpus;
    int64_t total = MIN(tres_count(reading->asked, TRES_MEM), UINT32_MAX);
    return bounded(
        cpus * (int64_t)CLAMP(((uint64_t)(total / cpus) + per_cpu / 2) / per_cpu, 1, UINT16_MAX));
}

/* The CPUs on each node that its memory or its GPUs bring with them. */
static void raise_cpus(const struct reading *reading, struct request *request)
{
    const struct partition *partition = reading->partition;
    const struct job_options *options = reading->options;
    int64_t memory = request->memory_form == MEMORY_PER_NODE ? request->memory : 0;
    int64_t per_gpu = options->cpus_per_gpu                  ? options->cpus_per_gpu
                      : partition && !options->cpus_per_task ? partition->def_cpu_per_gpu
                                                             : 0;
    int64_t least = MAX(options->min_cpus, per_gpu * (request->gpus / request->min_nodes));
    if (partition && partition->max_mem_per_cpu && memory <= reading->largest_memory)
        least = MAX(least, divide_up(memory, partition->max_mem_per_cpu));
    request->min_cpus = MAX(request->min_cpus, bounded(least));
    request->cpus = MAX(request->cpus, bounded((int64_t)request->min_cpus * request->min_nodes));
    if (least > request->max_cpus)
        request->max_cpus = 0;
}

/* Whole nodes for a smaller request, beyond what rounding to cores explains. */
static bool received_more_than_asked(const struct reading *reading, int32_t cpus)
{
    const struct node_list *list = node_list_of_text(reading->history, reading->job->nodelist);
    int kind =
        list ? reading->site->kind_of[node_list_ranges(reading->history, list)->first] : NONE;
    if (kind == NONE)
        return false;
    int64_t grain = kind_cpu_grain(&reading->site->kinds[kind], reading->site->cluster);
    int64_t received = bounded(tres_count(reading->received, TRES_CPU));
    return received > cpus + (grain - 1) * list->node_count && received != cpus * grain;
}

static enum exclusive read_exclusive(const struct reading *reading, bool whole_nodes, int32_t cpus)
{
    if (reading->options->exclusive > EXCLUSIVE_NO)
        return reading->options->exclusive;
    if (reading->job->exclusive != EXCLUSIVE_UNKNOWN)
        return reading->job->exclusive;
    return whole_nodes && received_more_than_asked(reading, cpus) ? EXCLUSIVE_NODE : EXCLUSIVE_NO;
}

static void read_time_limit(const struct reading *reading, struct request *request)
{
    const struct job_record *job = reading->job;
    uint32_t typed = reading->options->time_limit;
    request->time_limit = job->time_limit ? job->time_limit : UNLIMITED;
    request->time_min = reading->options->time_min;
    /* Only an administrator can lengthen a limit, which mostly happens once the job runs; and
     * backfill shortens that of a job with --time-min as it starts it. */
    if (job_ran(job) && typed && (typed < job->time_limit || request->time_min))
        request->time_limit = typed;
}

/* A script may hold -n. That changes nothing for one CPU a node, for -N1, or for full nodes whose
 * number is given. */
static bool may_be_tasks(const struct reading *reading, const struct request *request)
{
    if (reading->job->script_options || request_is_flexible(request) ||
        request->cpus == request->min_nodes)
        return false;
    return request->min_nodes == 1 ? !reading->options->min_nodes
                                   : request->min_cpus < reading->largest_cpus;
}

enum tasks_source request_read(struct history *history, const struct job_record *job,
                               bool whole_nodes, struct request *request)
{
    struct reading reading = start_reading(history, job);
    const struct job_options *options = reading.options;
    int64_t cpus = tres_count(reading.asked, TRES_CPU);
    *request = (struct request){
        .cpus = cpus_after_trade(&reading, bounded_positive(cpus ? cpus : job->cpus_req)),
        .switches = options->switches,
        .switch_wait = options->switch_wait,
        .segment_size = job->segment_size ? job->segment_size : options->segment_size,
        .constraint = texts_add(history->words, records_text(history->records, job->constraints)),
        .nodelist = texts_add(history->words, options->nodelist),
        .exclude = texts_add(history->words, options->exclude),
        .licenses = read_licenses(&reading),
        .tres = job->tres_req ? job->tres_req : job->tres_alloc,
        .one_thread = options->threads_per_core == 1,
        .oversubscribe = job->oversubscribe || options->oversubscribe,
        .contiguous = options->contiguous,
        .spread = options->spread,
        .estimated = history->records->gaps & GAP_TRES,
    };
    request->exclusive = (uint8_t)read_exclusive(&reading, whole_nodes, request->cpus);
    enum tasks_source source = read_layout(&reading, request);
    reading_take_gres(&reading, request);
    read_memory(&reading, request);
    raise_cpus(&reading, request);
    read_time_limit(&reading, request);
    request->may_be_tasks = source == TASKS_ASSUMED && may_be_tasks(&reading, request);
    return source;
}

bool request_read_as_submitted(struct history *history, const struct job_record *job,
                               struct request *request)
{
    struct reading reading = start_reading(history, job);
    const struct job_options *options = reading.options;
    const struct partition *partition = reading.partition;
    struct request edited = *request;
    /* MaxMemPerCPU trades memory per CPU for more CPUs, which is no edit. */
    bool traded = partition && partition->max_mem_per_cpu;

    if (options->time_limit)
        request->time_limit = options->time_limit;
    if (options->constraint)
        request->constraint = texts_add(history->words, options->constraint);
    if (options->min_nodes > request->min_nodes && !request_is_flexible(request)) {
        request->cpus = bounded((int64_t)request->min_cpus * options->min_nodes);
        request->min_nodes = request->max_nodes = options->min_nodes;
    }
    if (!traded && request->max_nodes == 1 && options->cpus_per_task > request->cpus)
        request->cpus = request->min_cpus = request->cpus_per_task = options->cpus_per_task;
    /* Up to 21.08, --mem=0 is stored as the size of a node. */
    if (!(traded && options->mem_per_cpu) && options->mem != 0)
        read_memory_options(options, request);
    return memcmp(request, &edited, sizeof edited) != 0;
}
