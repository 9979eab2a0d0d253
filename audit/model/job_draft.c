#include "audit/model/job_draft.h"

#include <string.h>

#include "audit/model/slurm_text.h"

enum { DEFAULT_NICE = 100, KIBI = 1024 };

void job_draft_start(struct job_draft *draft, const struct job_options *options)
{
    draft->options = *options;
    draft->deferred = (struct deferred_options){0};
}

void job_draft_next_component(struct job_draft *draft)
{
    const struct job_options *last = &draft->options;
    struct job_options kept = JOB_OPTIONS_EMPTY;
    kept.mem = last->mem;
    kept.time_limit = last->time_limit;
    kept.time_min = last->time_min;
    kept.nice = last->nice;
    kept.hold = last->hold;
    kept.dependency = last->dependency;
    kept.begin = last->begin;
    kept.qos = last->qos;
    kept.reservation = last->reservation;
    kept.exclude = last->exclude;
    job_draft_start(draft, &kept);
}

/* Names, and lists and expressions made of names. A path or a sentence is none of these. */
static bool is_names(const char *value, const char *extra)
{
    for (const char *at = value; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr(",-_[]:.&|()*!@+=", *at) && !strchr(extra, *at))
            return false;
    return *value;
}

static void set_names(char **field, const char *value)
{
    if (is_names(value, ""))
        *field = (char *)value;
}

static void set_gres(const char **field, const char *value)
{
    if (is_names(value, "/"))
        *field = value;
}

/* Reads "4" or "2k", and moves past it. 0 if there is no such count. */
static int read_count(const char **cursor)
{
    uint64_t count = 0;
    if (!digits_read(cursor, &count) || count > INT32_MAX)
        return 0;
    if (**cursor == 'k' || **cursor == 'K') {
        ++*cursor;
        count *= KIBI;
    }
    return count > INT32_MAX ? 0 : (int)count;
}

static void set_count(int *field, const char *value)
{
    int count = read_count(&value);
    if (count && !*value)
        *field = count;
}

/* "2", "2-4", or a list of sizes such as "2,4,8" or "2-8:2", of which the bounds are kept. */
static void set_nodes(struct job_options *options, const char *value)
{
    int least = read_count(&value);
    int most = least;
    while (*value == '-' || *value == ',' || *value == ':') {
        bool is_step = *value++ == ':';
        int count = read_count(&value);
        if (count && !is_step) {
            least = MIN(least, count);
            most = MAX(most, count);
        }
    }
    if (least && !*value) {
        options->min_nodes = least;
        options->max_nodes = most;
    }
}

/* The three ways to ask for memory exclude each other. */
static void set_memory(struct job_options *options, int64_t *field, const char *value)
{
    int64_t mib = 0;
    if (!memory_parse(value, &mib))
        return;
    options->mem = NONE;
    options->mem_per_cpu = options->mem_per_gpu = 0;
    /* To Slurm, 0 of any of them is all of the node. */
    *(mib ? field : &options->mem) = mib;
}

static void set_time(uint32_t *field, const char *value)
{
    uint32_t minutes = 0;
    if (time_limit_parse(value, &minutes))
        *field = minutes ? minutes : UNLIMITED;
}

static void set_switches(struct job_options *options, const char *value)
{
    int switches = read_count(&value);
    int64_t wait = NONE;
    if (switches && (!*value || (*value == '@' && duration_parse(value + 1, &wait)))) {
        options->switches = switches;
        options->switch_wait = (int)MIN(wait, INT32_MAX);
    }
}

static void set_nice(struct job_options *options, const char *value)
{
    bool negative = *value == '-';
    const char *digits = value + negative;
    int size = *value ? read_count(&digits) : DEFAULT_NICE;
    if (!*digits)
        options->nice = negative ? -size : size;
}

static void set_exclusive(struct job_options *options, const char *value)
{
    if (g_ascii_strcasecmp(value, "user") == 0) {
        options->exclusive = EXCLUSIVE_USER;
    } else if (g_ascii_strcasecmp(value, "mcs") == 0) {
        options->exclusive = EXCLUSIVE_MCS;
    } else if (g_ascii_strcasecmp(value, "topo") == 0) {
        options->exclusive = EXCLUSIVE_TOPO;
    } else if (!*value || g_ascii_strcasecmp(value, "exclusive") == 0) {
        options->exclusive = EXCLUSIVE_NODE;
    } else {
        return;
    }
    options->oversubscribe = false;
}

static void set_hint(struct job_options *options, const char *value)
{
    if (strstr(value, "nomultithread") || strstr(value, "_bound"))
        options->threads_per_core = 1;
    else if (strstr(value, "multithread"))
        options->threads_per_core = 0;
}

static void set_throttle(struct job_options *options, const char *value)
{
    const char *percent = strchr(value, '%');
    options->array_throttle = 0;
    if (percent)
        set_count(&options->array_throttle, percent + 1);
}

void job_draft_set(struct job_draft *draft, enum submit_option option, const char *value)
{
    struct job_options *options = &draft->options;
    struct deferred_options *deferred = &draft->deferred;
    value = value ? value : "";
    /* clang-format off */
    switch (option) {
    case OPTION_ARRAY: set_throttle(options, value); break;
    case OPTION_BEGIN: options->begin = *value && g_ascii_strcasecmp(value, "now") != 0; break;
    case OPTION_CONSTRAINT: set_names(&options->constraint, value); break;
    case OPTION_CONTIGUOUS: options->contiguous = true; break;
    case OPTION_CPUS_PER_GPU: set_count(&options->cpus_per_gpu, value); break;
    case OPTION_CPUS_PER_TASK: set_count(&options->cpus_per_task, value); break;
    case OPTION_DEPENDENCY: options->dependency = *value && !g_str_equal(value, "0"); break;
    case OPTION_EXCLUDE: set_names(&options->exclude, value); break;
    case OPTION_EXCLUSIVE: set_exclusive(options, value); break;
    case OPTION_GPUS: set_gres(&deferred->gpus, value); break;
    case OPTION_GPUS_PER_NODE: set_gres(&deferred->gpus_per_node, value); break;
    case OPTION_GPUS_PER_SOCKET: set_gres(&deferred->gpus_per_socket, value); break;
    case OPTION_GPUS_PER_TASK: set_gres(&deferred->gpus_per_task, value); break;
    case OPTION_GRES: set_gres(&deferred->gres, value); break;
    case OPTION_HINT: set_hint(options, value); break;
    case OPTION_HOLD: options->hold = true; break;
    case OPTION_LICENSES: set_names(&options->licenses, value); break;
    case OPTION_MEM: set_memory(options, &options->mem, value); break;
    case OPTION_MEM_PER_CPU: set_memory(options, &options->mem_per_cpu, value); break;
    case OPTION_MEM_PER_GPU: set_memory(options, &options->mem_per_gpu, value); break;
    case OPTION_MIN_CPUS: set_count(&options->min_cpus, value); break;
    case OPTION_NICE: set_nice(options, value); break;
    case OPTION_NODELIST: set_names(&options->nodelist, value); break;
    case OPTION_NODES: set_nodes(options, value); break;
    case OPTION_OVERCOMMIT: options->overcommit = true; break;
    case OPTION_PARTITION: set_names(&options->partition, value); break;
    case OPTION_QOS: set_names(&options->qos, value); break;
    case OPTION_RESERVATION: set_names(&options->reservation, value); break;
    case OPTION_SEGMENT: set_count(&options->segment_size, value); break;
    case OPTION_SOCKETS_PER_NODE: set_count(&deferred->sockets_per_node, value); break;
    case OPTION_SPREAD: options->spread = true; break;
    case OPTION_SWITCHES: set_switches(options, value); break;
    case OPTION_TASKS: set_count(&options->tasks, value); break;
    case OPTION_TASKS_PER_GPU: set_count(&options->tasks_per_gpu, value); break;
    case OPTION_TASKS_PER_NODE: set_count(&options->tasks_per_node, value); break;
    case OPTION_TASKS_PER_SOCKET: set_count(&deferred->tasks_per_socket, value); break;
    case OPTION_THREADS_PER_CORE: set_count(&options->threads_per_core, value); break;
    case OPTION_TIME: set_time(&options->time_limit, value); break;
    case OPTION_TIME_MIN: set_time(&options->time_min, value); break;
    case OPTION_TRES_PER_TASK: set_gres(&deferred->tres_per_task, value); break;
    case OPTION_OVERSUBSCRIBE:
        options->oversubscribe = true;
        options->exclusive = EXCLUSIVE_UNKNOWN;
        break;
    case OPTION_TASKS_PER_CORE:
        if (g_str_equal(value, "1"))
            options->threads_per_core = 1;
        break;
    case OPTION_OTHER:
    case OPTION_WRAP:
        break;
    }
    /* clang-format on */
}

/* One item of a GRES option, without its count. */
struct gres_item {
    char name[GRES_LIST_SIZE / 4];
    int64_t count;
    bool marked; /* it began with "gres/" */
};

/* Reads "gpu", "gres/gpu:a100=2", or (after --gpus) "a100:2" or "2". */
static bool next_gres_item(const char **cursor, struct gres_item *item)
{
    const char *at = *cursor;
    if (!at || !*at)
        return false;
    item->marked = strncmp(at, "gres", 4) == 0 && (at[4] == '/' || at[4] == ':');
    at += item->marked ? 5 : 0;
    size_t length = 0;
    size_t last_part = 0;
    for (; *at && *at != ',' && length < sizeof item->name - 1; at++) {
        item->name[length++] = *at == '=' ? ':' : *at;
        last_part = item->name[length - 1] == ':' ? length : last_part;
    }
    item->name[length] = '\0';
    item->count = 1;
    if (count_parse(item->name + last_part, &item->count))
        item->name[last_part ? last_part - 1 : 0] = '\0';
    *cursor = *at ? at + 1 : at;
    return !*at || *at == ',';
}

static void append_gres(char *list, const char *kind, const char *name, int64_t count)
{
    size_t used = strlen(list);
    if (!count || !(*kind || *name) || strchr(name, '/') ||
        used + strlen(kind) + strlen(name) + SHORT_TEXT > GRES_LIST_SIZE)
        return;
    char *end = g_stpcpy(g_stpcpy(list + used, used ? "," : ""), kind);
    end = g_stpcpy(g_stpcpy(end, *kind && *name ? ":" : ""), name);
    *end++ = ':';
    *digits_write(end, (uint64_t)count, 1) = '\0';
}

/* `kind` is "gpu" where the items name only a type. */
static void append_items(char *list, const char *kind, const char *items, int factor)
{
    struct gres_item item;
    while (next_gres_item(&items, &item))
        append_gres(list, kind, item.name,
                    item.count <= TRES_COUNT_MAX / factor ? item.count * factor : 0);
}

static void append_tres_per_task(struct job_draft *draft)
{
    const char *items = draft->deferred.tres_per_task;
    struct gres_item item;
    while (next_gres_item(&items, &item)) {
        if (item.marked)
            append_gres(draft->per_task, "", item.name, item.count);
        else if (g_str_equal(item.name, "cpu"))
            draft->options.cpus_per_task = (int)MIN(item.count, INT32_MAX);
    }
}

void job_draft_finish(struct job_draft *draft)
{
    struct job_options *options = &draft->options;
    const struct deferred_options *deferred = &draft->deferred;
    bool no_gres = deferred->gres && g_ascii_strcasecmp(deferred->gres, "none") == 0;
    *draft->per_node = *draft->per_job = *draft->per_task = '\0';
    if (deferred->gres && !no_gres)
        append_items(draft->per_node, "", deferred->gres, 1);
    if (deferred->gpus_per_node)
        append_items(draft->per_node, "gpu", deferred->gpus_per_node, 1);
    if (deferred->gpus_per_socket)
        append_items(draft->per_node, "gpu", deferred->gpus_per_socket,
                     MAX(deferred->sockets_per_node, 1));
    if (deferred->gpus)
        append_items(draft->per_job, "gpu", deferred->gpus, 1);
    if (deferred->tres_per_task)
        append_tres_per_task(draft);
    if (deferred->gpus_per_task && !*draft->per_task)
        append_items(draft->per_task, "gpu", deferred->gpus_per_task, 1);

    if (*draft->per_node || no_gres)
        options->gres_per_node = draft->per_node;
    if (*draft->per_job)
        options->gres_per_job = draft->per_job;
    if (*draft->per_task)
        options->gres_per_task = draft->per_task;
    if (!options->tasks_per_node)
        options->tasks_per_node =
            (int)MIN((int64_t)deferred->tasks_per_socket * deferred->sockets_per_node, INT32_MAX);
}
