#include "audit/advice/request_changes.h"

#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"

#include <inttypes.h>

enum {
    GIB = 1024,
    DEEPEST_CUT = 8, /* below this part of what was asked for, it is another job */
    LEAST_MEMORY = GIB / 2,
    LEAST_MINUTES = 5,
    MOST_SWITCHES = 64,
};

/* Values to try, from the one nearest to the request to the furthest that is still advice. */
struct span {
    int64_t near, far;
};

struct search {
    const struct subject *subject;
    const struct request *asked;
    int64_t needed_seconds;
};

static int64_t floor_for(const struct search *search, int64_t asked)
{
    bool must_change = search->subject->verdict.ruling.cause == CAUSE_IMPOSSIBLE_REQUEST;
    return must_change ? 1 : (asked + DEEPEST_CUT - 1) / DEEPEST_CUT;
}

static bool shrinking(const struct search *search, int64_t asked, struct span *span)
{
    *span = (struct span){asked - 1, floor_for(search, asked)};
    return span->near >= span->far;
}

static int64_t largest_memory(const struct search *search)
{
    const struct site *site = search->subject->replay->site;
    int64_t largest = 0;
    BITSET_FOREACH (k, search->subject->entry->shape->domain->kinds, site->kind_count)
        largest = MAX(largest, site->kinds[k].size[RESOURCE_MEM]);
    return largest;
}

static int task_count(const struct request *request)
{
    return request->cpus / MAX(1, request->cpus_per_task);
}

static bool span_of_time(const struct search *search, struct span *span)
{
    int64_t planned = search->subject->entry->shape->seconds / MINUTE;
    int64_t needed = (search->needed_seconds + MINUTE - 1) / MINUTE;
    bool given = search->asked->time_limit < UNSET;
    span->near = (search->asked->time_min ? search->asked->time_min : planned) - 1;
    if (given && search->subject->verdict.ruling.cause == CAUSE_IMPOSSIBLE_REQUEST)
        span->near = MAX(span->near, search->asked->time_limit - 1);
    span->far = MAX(MIN(LEAST_MINUTES, planned / DEEPEST_CUT + 1), needed);
    return span->near >= span->far;
}

/* False where this kind of change does not apply to the request. */
static bool span_of(const struct search *search, enum remedy_kind kind, struct span *span)
{
    const struct request *asked = search->asked;
    bool flexible = request_is_flexible(asked);
    *span = (struct span){0, 0};
    switch (kind) {
    case REMEDY_TIME_LIMIT:
        return span_of_time(search, span);
    case REMEDY_MEMORY:
        if (asked->memory_form != MEMORY_WHOLE_NODE)
            return shrinking(search, asked->memory, span);
        *span = (struct span){largest_memory(search) - 1, LEAST_MEMORY};
        return span->near >= span->far;
    case REMEDY_SWITCHES:
        *span = (struct span){asked->switches + 1, MIN(asked->min_nodes, MOST_SWITCHES)};
        span->far = flexible ? MOST_SWITCHES : span->far;
        return asked->switches && span->near <= span->far;
    case REMEDY_SWITCH_WAIT:
        return asked->switches;
    case REMEDY_NOT_CONTIGUOUS:
        return asked->contiguous;
    case REMEDY_NOT_EXCLUSIVE:
        return asked->exclusive > EXCLUSIVE_NO;
    case REMEDY_ANY_FEATURES:
        return asked->constraint;
    case REMEDY_ANY_NODES:
        return asked->nodelist || asked->exclude;
    case REMEDY_NODES:
        return !asked->nodelist && shrinking(search, asked->min_nodes, span);
    case REMEDY_TASKS:
        return (flexible || asked->min_nodes == 1) && shrinking(search, task_count(asked), span) &&
               (span->far = MAX(span->far, asked->min_nodes)) <= span->near;
    case REMEDY_CPUS_PER_TASK:
        return shrinking(search, asked->cpus_per_task, span);
    case REMEDY_GPUS:
        return asked->gpus && !asked->gres[1].count && asked->gres->form != GRES_PER_TASK &&
               shrinking(search, asked->gres->count, span);
    default:
        return false;
    }
}

static void set_cpus(struct request *request, int tasks, int cpus_per_task, bool flexible)
{
    request->max_cpus = request->max_cpus / request->cpus_per_task * cpus_per_task;
    request->cpus_per_task = cpus_per_task;
    request->cpus = tasks * cpus_per_task;
    request->min_cpus =
        flexible ? cpus_per_task : (request->cpus + request->min_nodes - 1) / request->min_nodes;
}

static void set_nodes(struct request *request, int nodes)
{
    if (!request_is_flexible(request))
        request->cpus = request->min_cpus * nodes;
    request->min_nodes = request->max_nodes = nodes;
}

/* Limits read the GPUs of each type from the TRES string, so it must follow. */
static void recount_gpus(const struct history *history, struct request *request)
{
    const struct records *records = history->records;
    int64_t before = request->gpus;
    g_autoptr(GString) tres = g_string_new(NULL);
    uint32_t id = 0;
    int64_t count = 0;
    if (!before || request->gres[1].count)
        return;
    request->gpus = (int32_t)request_gres_total(request, request->gres);
    for (const char *cursor = records_text(records, request->tres);
         tres_next(&cursor, &id, &count);)
        g_string_append_printf(tres, "%s%u=%" PRId64, tres->len ? "," : "", id,
                               tres_gres_name(records, id) && count == before ? request->gpus
                                                                              : count);
    request->tres = texts_add(records->texts, tres->str);
}

static struct request altered(const struct search *search, enum remedy_kind kind, int32_t value)
{
    struct request request = *search->asked;
    switch (kind) {
    case REMEDY_TIME_LIMIT:
        request.time_limit = (uint32_t)value;
        request.time_min = 0;
        break;
    case REMEDY_MEMORY:
        if (request.memory_form == MEMORY_WHOLE_NODE)
            request.memory_form = MEMORY_PER_NODE;
        request.memory = value;
        break;
    case REMEDY_SWITCHES:
    case REMEDY_SWITCH_WAIT:
        request.switches = value;
        break;
    case REMEDY_NOT_CONTIGUOUS:
        request.contiguous = false;
        break;
    case REMEDY_NOT_EXCLUSIVE:
        request.exclusive = EXCLUSIVE_NO;
        break;
    case REMEDY_ANY_FEATURES:
        request.constraint = 0;
        break;
    case REMEDY_ANY_NODES:
        request.nodelist = request.exclude = 0;
        break;
    case REMEDY_NODES:
        set_nodes(&request, value);
        break;
    case REMEDY_TASKS:
        set_cpus(&request, value, request.cpus_per_task, request_is_flexible(&request));
        break;
    case REMEDY_CPUS_PER_TASK:
        set_cpus(&request, task_count(&request), value, request_is_flexible(&request));
        break;
    default:
        request.gres->count = value;
    }
    recount_gpus(search->subject->history, &request);
    return request;
}

static bool try_value(const struct search *search, int64_t value, struct remedy *remedy)
{
    struct request request = altered(search, remedy->kind, (int32_t)value);
    struct outcome outcome = probe_request(search->subject, &request);
    if (outcome.starts) {
        remedy->value = value;
        remedy->request = request;
        remedy->outcome = outcome;
        remedy->partition = outcome.verdict.facts.partition;
    }
    return outcome.starts;
}

/* A figure that a person would type. A time limit also leaves room for the scheduler's next pass,
 * since the gap that it fits into is closing. */
static int64_t rounded(const struct search *search, const struct remedy *remedy)
{
    int64_t value = remedy->value;
    if (remedy->kind == REMEDY_MEMORY)
        return value >= 10 * GIB ? value - value % GIB : value;
    if (remedy->kind != REMEDY_TIME_LIMIT ||
        search->subject->verdict.ruling.cause == CAUSE_IMPOSSIBLE_REQUEST)
        return value;
    value -= cycle_allowance(search->subject->replay->site->cluster) / MINUTE + 1;
    int64_t step = value >= 4 * 60 ? 60 : value >= 60 ? 15 : value >= 15 ? 5 : 1;
    return value - value % step;
}

static bool find_nearest(const struct search *search, struct span span, struct remedy *remedy)
{
    int64_t good = span.far;
    int64_t bad = span.near + (span.near >= span.far ? 1 : -1);
    if (!try_value(search, good, remedy))
        return false;
    while (ABS(good - bad) > 1) {
        int64_t middle = (good + bad) / 2;
        *(try_value(search, middle, remedy) ? &good : &bad) = middle;
    }
    int64_t round = rounded(search, remedy);
    if (round != good && round >= span.far)
        try_value(search, round, remedy);
    return true;
}

void request_changes_find(const struct subject *subject, int64_t needed_seconds, GArray *remedies)
{
    struct request asked = subject->entry->shape->request;
    struct search search = {subject, &asked, needed_seconds};
    for (enum remedy_kind kind = 0; kind < REMEDY_PARTITION; kind++) {
        struct remedy remedy = remedy_for(subject, kind);
        struct span span;
        if (span_of(&search, kind, &span) && find_nearest(&search, span, &remedy))
            g_array_append_val(remedies, remedy);
    }
}
