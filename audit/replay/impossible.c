#include "audit/replay/impossible.h"

#include "audit/replay/layout.h"

#include <string.h>

static bool fits_by_kinds(const struct shape *shape, const struct occupancy *occupancy)
{
    int64_t weight = 0;
    BITSET_FOREACH (k, shape->domain->kinds, shape->site->kind_count) {
        struct room room;
        room_of_kind(shape->site, k, &room);
        weight += (int64_t)occupancy->present[k] * shape_weight(shape, shape_offer(shape, &room));
    }
    return weight >= shape_quorum(shape);
}

static bool fits_when_empty(const struct shape *shape, const struct occupancy *occupancy)
{
    enum layout layout = layout_required(shape);
    if (!fits_by_kinds(shape, occupancy))
        return false;
    if (!shape->needs_placing && layout == LAYOUT_ANY)
        return true;
    g_autofree struct candidate *candidates = g_new(struct candidate, shape->domain->node_count);
    int count = 0;
    SPAN_FOREACH (const struct node_range, range, shape->domain->ranges,
                  shape->domain->range_count) {
        for (int node = range->first; node < range->first + range->count; node++) {
            struct room room;
            room_of_kind(shape->site, shape->site->kind_of[node], &room);
            candidates[count] = (struct candidate){node, shape_offer(shape, &room)};
            count += candidates[count].offer.cpus && occupancy->nodes[node].status < NODE_FUTURE;
        }
    }
    return layout_find(shape, layout, candidates, count, NULL, NULL);
}

/* The request with its conditions up to `flaw`, in the order in which they are named. */
static struct request up_to(const struct request *whole, enum flaw flaw)
{
    struct request request = *whole;
    if (flaw < FLAW_FEATURES)
        request.constraint = 0;
    if (flaw < FLAW_NODES) {
        request.nodelist = request.exclude = 0;
        request.contiguous = false;
    }
    if (flaw < FLAW_GRES) {
        memset(request.gres, 0, sizeof request.gres);
        request.gpus = 0;
    }
    if (flaw < FLAW_MEM) {
        request.memory_form = MEMORY_PER_NODE;
        request.memory = 0;
    }
    return request;
}

static int64_t memory_on_one_node(const struct request *request)
{
    if (request->memory_form == MEMORY_PER_GPU)
        return (int64_t)request->memory * (request->gpus / request->min_nodes);
    return (int64_t)request->memory *
           (request->memory_form == MEMORY_PER_CPU ? request->min_cpus : 1);
}

static struct impossibility measure(const struct shape *shape, const uint64_t *kinds,
                                    const struct occupancy *occupancy, enum flaw flaw)
{
    const struct request *request = &shape->request;
    int resource = flaw == FLAW_CPU ? RESOURCE_CPU : flaw == FLAW_MEM ? RESOURCE_MEM : RESOURCE_GPU;
    int64_t each[RESOURCES] = {request->min_cpus, memory_on_one_node(request),
                               request->gpus / request->min_nodes};
    int64_t totals[RESOURCES] = {request->cpus, request_memory(request, 0), request->gpus};
    int64_t largest = 0;
    int64_t sum = 0;
    BITSET_FOREACH (k, kinds, shape->site->kind_count) {
        int64_t size = occupancy->present[k] ? shape->site->kinds[k].size[resource] : 0;
        largest = MAX(largest, size);
        sum += size * occupancy->present[k];
    }
    if (each[resource] > largest)
        return (struct impossibility){flaw, each[resource], largest, true, false};
    return (struct impossibility){flaw, totals[resource], sum, false, false};
}

struct impossibility impossible_on_hardware(const struct shape *shape, int partition,
                                            const struct occupancy *occupancy,
                                            struct domains *domains)
{
    if (!shape->partition || fits_when_empty(shape, occupancy))
        return (struct impossibility){FLAW_NONE, 0, 0, false, false};
    const uint64_t *kinds = shape->site->partitions[partition].kinds;
    struct impossibility nodes = {FLAW_NODES, shape->request.min_nodes, 0, false, false};
    BITSET_FOREACH (k, kinds, shape->site->kind_count)
        nodes.most += occupancy->present[k];
    if (nodes.asked > nodes.most)
        return nodes;

    enum flaw flaw = FLAW_CPU;
    for (; flaw < FLAW_FEATURES; flaw++) {
        struct request request = up_to(&shape->request, flaw);
        struct shape partial;
        shape_init(&partial, occupancy, &request, partition,
                   domains_get(domains, &request, partition), PLAIN_VIEW, shape->user);
        if (!(flaw < FLAW_NODES && !partial.needs_placing ? fits_by_kinds
                                                          : fits_when_empty)(&partial, occupancy))
            break;
    }
    /* Memory for each GPU shows only once the GPUs are counted. */
    struct impossibility memory = measure(shape, kinds, occupancy, FLAW_MEM);
    if (flaw == FLAW_GRES && memory.asked > memory.most)
        return memory;
    if (flaw < FLAW_NODES)
        return measure(shape, kinds, occupancy, flaw);
    nodes.flaw = flaw;
    return nodes;
}

static bool is_listed(const char *const *list, const char *name)
{
    for (; *list; list++)
        if (g_ascii_strcasecmp(*list, name) == 0 || g_ascii_strcasecmp(*list, "ALL") == 0)
            return true;
    return false;
}

/* An account stands for those below it too. Where there is an Allow list, Deny is ignored. */
static bool admits(const struct history *history, const char *const *allow, const char *const *deny,
                   int owner)
{
    const char *const *list = allow ? allow : deny;
    if (!list || owner == NONE)
        return true;
    for (; owner != NONE; owner = history_owner(history, owner)->parent)
        if (!history_owner(history, owner)->is_user &&
            is_listed(list, records_text(history->records, history_owner(history, owner)->name)))
            return allow != NULL;
    return !allow;
}

struct impossibility impossible_in_partition(const struct shape *shape, const struct payer *payer,
                                             unsigned qos_flags)
{
    const struct partition *partition = shape->partition;
    const struct request *request = &shape->request;
    uint32_t minutes = request->time_min ? request->time_min : request->time_limit;
    struct impossibility none = {FLAW_NONE, 0, 0, false, false};
    if (!partition)
        return none;
    if (partition->max_mem_per_node && memory_on_one_node(request) > partition->max_mem_per_node)
        return (struct impossibility){FLAW_MEM, memory_on_one_node(request),
                                      partition->max_mem_per_node, true, true};
    if (partition->max_nodes && shape->demand.nodes > partition->max_nodes &&
        !(qos_flags & QOS_PARTITION_MAX_NODES))
        return (struct impossibility){FLAW_NODES, shape->demand.nodes, partition->max_nodes, false,
                                      true};
    if (request->max_nodes && request->max_nodes < partition->min_nodes &&
        !(qos_flags & QOS_PARTITION_MIN_NODES))
        return (struct impossibility){FLAW_NODES, request->max_nodes, partition->min_nodes, false,
                                      true};
    if (minutes != UNSET && minutes > partition->max_time &&
        !(qos_flags & QOS_PARTITION_TIME_LIMIT))
        return (struct impossibility){FLAW_TIME_LIMIT, minutes, partition->max_time, false, true};
    if (!admits(shape->history, partition->allow_accounts, partition->deny_accounts,
                payer->assoc) ||
        !admits(shape->history, partition->allow_qos, partition->deny_qos, payer->qos))
        none.flaw = FLAW_ACCESS;
    return none;
}
