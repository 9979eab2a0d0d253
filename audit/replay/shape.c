#include "audit/replay/shape.h"

#include "audit/infer/runs.h"
#include "audit/model/slurm_text.h"

#include <string.h>

static int64_t round_up(int64_t count, int64_t grain)
{
    return (count + grain - 1) / grain * grain;
}

/* With one thread to a core, each CPU that is asked for takes a whole core. */
static int cpus_taken_for_one(const struct shape *shape, const struct kind *kind)
{
    return shape->request.one_thread ? MAX(1, kind->hardware->cpus_per_core) : 1;
}

static int32_t free_in_counter(const struct room *room, const struct kind *kind, int counter,
                               int32_t otherwise)
{
    int slot = counter == NONE ? NONE : kind_slot(kind, counter);
    return slot == NONE ? otherwise : room->free[slot];
}

static int64_t cpus_within_memory(const struct shape *shape, const struct room *room,
                                  const struct kind *kind, int64_t cpus)
{
    int64_t free = room->free[RESOURCE_MEM];
    int64_t each = shape->request.memory;
    if (shape->request.memory_form == MEMORY_PER_NODE)
        return free >= each ? cpus : 0;
    if (shape->request.memory_form != MEMORY_PER_CPU || free >= each * cpus)
        return cpus;
    /* Memory per CPU is charged for every CPU received, after rounding to cores or to the node. */
    int64_t covered = free / each;
    return shape->whole & WHOLE_CPUS
               ? 0
               : covered - covered % kind_cpu_grain(kind, shape->site->cluster);
}

static bool user_may_join(const struct shape *shape, const struct room *room)
{
    return !(room->owned || shape->needs_own_nodes) || !room->user || room->user == shape->user;
}

struct offer shape_offer(const struct shape *shape, const struct room *room)
{
    const struct request *request = &shape->request;
    const struct kind *kind = &shape->site->kinds[room->kind];
    struct offer offer = {0, 0};
    int64_t cpus = room->free[RESOURCE_CPU];
    if (cpus < request->min_cpus || shape->whole & ~room_whole(shape->site, room) ||
        !user_may_join(shape, room))
        return offer;
    /* What is left of a core, or of a socket, cannot be handed out. */
    if (kind->hardware->cpus_per_core > 1 || shape->site->cluster->select_unit == SELECT_SOCKET)
        cpus -=
            cpus < kind->size[RESOURCE_CPU] ? cpus % kind_cpu_grain(kind, shape->site->cluster) : 0;
    cpus = MIN(cpus, free_in_counter(room, kind, shape->partition_counter, INT32_MAX));
    cpus = cpus_within_memory(shape, room, kind, cpus);
    if (request->one_thread)
        cpus /= cpus_taken_for_one(shape, kind);

    int64_t gpus_left = room->free[RESOURCE_GPU];
    if (request->memory_form == MEMORY_PER_GPU && request->memory)
        gpus_left = MIN(gpus_left, room->free[RESOURCE_MEM] / request->memory);
    for (const struct shape_gres *ask = shape->gres; ask < shape->gres + shape->gres_count; ask++) {
        int64_t have = ask->is_gpu ? gpus_left : free_in_counter(room, kind, ask->of_name, 0);
        have = MIN(have, free_in_counter(room, kind, ask->of_type, INT32_MAX));
        if (ask->form == GRES_PER_TASK)
            cpus = MIN(cpus, have / ask->count * request->cpus_per_task);
        else if (have < (ask->form == GRES_PER_NODE ? ask->count : 1))
            cpus = 0;
        if (ask->form == GRES_PER_JOB)
            offer.gres = (int32_t)have;
        else if (ask->is_gpu)
            gpus_left -= ask->count;
    }

    cpus = MIN(cpus, shape->is_flexible ? request->cpus : request->min_cpus);
    if (request->max_cpus)
        cpus = MIN(cpus, request->max_cpus);
    if (shape->is_flexible && request->cpus_per_task > 1)
        cpus -= cpus % request->cpus_per_task;
    return cpus < request->min_cpus ? (struct offer){0, 0}
                                    : (struct offer){(int32_t)cpus, offer.gres};
}

void shape_take(const struct shape *shape, const struct kind *kind, struct offer offer,
                int32_t amounts[RESOURCES])
{
    const struct request *request = &shape->request;
    int64_t asked = (int64_t)offer.cpus * cpus_taken_for_one(shape, kind);
    /* Specialised cores can leave the last socket smaller than the others. */
    int64_t cpus = MIN(round_up(asked, kind_cpu_grain(kind, shape->site->cluster)),
                       MAX(asked, kind->size[RESOURCE_CPU]));
    int64_t gpus = 0;
    for (const struct shape_gres *ask = shape->gres; ask < shape->gres + shape->gres_count; ask++)
        if (ask->is_gpu)
            gpus += ask->form == GRES_PER_JOB ? offer.gres
                    : ask->form == GRES_PER_NODE
                        ? ask->count
                        : (int64_t)ask->count * (offer.cpus / request->cpus_per_task);
    int64_t for_gpus = MIN(gpus, UINT16_MAX) * request->memory;
    /* An exclusive job takes every CPU and GRES, but only the memory that it asked for. */
    if (shape->whole & WHOLE_CPUS) {
        cpus = MAX(cpus, kind->size[RESOURCE_CPU]);
        gpus = MAX(gpus, kind->size[RESOURCE_GPU]);
    }
    int64_t memory = request->memory_form == MEMORY_WHOLE_NODE ? kind->size[RESOURCE_MEM]
                     : request->memory_form == MEMORY_PER_CPU
                         ? MIN(cpus, INT32_MAX) * request->memory
                     : request->memory_form == MEMORY_PER_GPU ? for_gpus
                                                              : request->memory;
    amounts[RESOURCE_CPU] = (int32_t)MIN(cpus, INT32_MAX);
    amounts[RESOURCE_MEM] = (int32_t)MIN(memory, INT32_MAX);
    amounts[RESOURCE_GPU] = (int32_t)MIN(gpus, INT32_MAX);
}

static bool is_never_consumed(const struct site *site, const char *name)
{
    for (int k = 0; k < site->kind_count; k++)
        for (int i = 0; i < site->kinds[k].hardware->gres_count; i++)
            if (site->kinds[k].hardware->gres[i].no_consume &&
                g_str_equal(site->kinds[k].hardware->gres[i].name, name))
                return true;
    return false;
}

static void bind_gres(struct shape *shape)
{
    const struct history *history = shape->history;
    const struct request *request = &shape->request;
    for (const struct gres_ask *ask = request->gres;
         ask < request->gres + MAX_GRES_ASKS && ask->count; ask++) {
        const char *name = history_word(history, ask->name);
        struct shape_gres gres = {
            ask->count, ask->form, g_str_equal(name, "gpu"), counter_find(history, name, "", NONE),
            ask->type ? counter_find(history, name, history_word(history, ask->type), NONE) : NONE};
        if (!gres.is_gpu && is_never_consumed(shape->site, name))
            continue;
        bool even = ask->form == GRES_PER_TASK ? !shape->is_flexible
                                               : request->max_nodes == 1 || shape->total_gres ||
                                                     ask->count <= request->min_nodes;
        if (ask->form != GRES_PER_NODE && even) {
            gres.count = (int32_t)MIN(
                INT32_MAX, round_up(request_gres_total(request, ask), request->min_nodes) /
                               request->min_nodes);
            gres.form = GRES_PER_NODE;
        }
        if (gres.form == GRES_PER_JOB)
            shape->total_gres = gres.count;
        shape->uses_counters |= !gres.is_gpu || gres.of_type != NONE;
        shape->gres[shape->gres_count++] = gres;
    }
}

/* Whether some node may have a resource that the job asks for, but no slot left to count it in. */
static bool may_be_uncounted(const struct shape *shape)
{
    bool uncounted = false;
    BITSET_FOREACH (k, shape->domain->kinds, shape->uses_counters ? shape->site->kind_count : 0) {
        const struct kind *kind = &shape->site->kinds[k];
        if (kind_slot(kind, NONE) != NONE)
            continue;
        uncounted |=
            kind_slot(kind, shape->partition_counter) == NONE && shape->partition_counter != NONE;
        for (const struct shape_gres *ask = shape->gres; ask < shape->gres + shape->gres_count;
             ask++)
            uncounted |= (ask->of_type != NONE && kind_slot(kind, ask->of_type) == NONE) ||
                         (!ask->is_gpu && kind_slot(kind, ask->of_name) == NONE);
    }
    return uncounted;
}

static int64_t nodes_needed_on(const struct shape *shape, struct offer offer)
{
    int64_t nodes = shape->request.min_nodes;
    if (shape->is_flexible && offer.cpus)
        nodes = MAX(nodes, round_up(shape->request.cpus, offer.cpus) / offer.cpus);
    if (shape->total_gres && offer.gres)
        nodes = MAX(nodes, round_up(shape->total_gres, offer.gres) / offer.gres);
    return nodes;
}

/* What the job would be given if all its nodes were of this kind. */
static struct demand demand_on(const struct shape *shape, const struct kind *kind,
                               struct offer offer)
{
    const struct request *request = &shape->request;
    struct demand demand = shape->demand;
    int32_t each[RESOURCES];
    demand.nodes = nodes_needed_on(shape, offer);
    shape_take(shape, kind, (struct offer){request->min_cpus, 1}, each);
    demand.cpus = MAX(demand.nodes * each[RESOURCE_CPU],
                      (int64_t)request->cpus * cpus_taken_for_one(shape, kind));
    demand.gpus = MAX(demand.nodes * each[RESOURCE_GPU], request->gpus);
    demand.memory = request->memory_form == MEMORY_PER_CPU
                        ? MIN(demand.cpus, INT32_MAX) * request->memory
                    : request->memory_form == MEMORY_PER_GPU ? demand.memory
                                                             : demand.nodes * each[RESOURCE_MEM];
    return demand;
}

static const char *only_gpu_type(const struct kind *kind, const char *so_far)
{
    for (int i = 0; i < kind->hardware->gres_count; i++) {
        const struct gres *gres = &kind->hardware->gres[i];
        if (g_str_equal(gres->name, "gpu"))
            so_far = !so_far || g_str_equal(so_far, gres->type) ? gres->type : "";
    }
    return so_far;
}

/* Goes through the kinds that could hold it when empty. */
static void survey_kinds(struct shape *shape)
{
    const struct site *site = shape->site;
    const char *gpu_type = NULL;
    struct demand smallest = shape->demand;
    bool first = true;
    bool has_gpus = false;
    BITSET_FOREACH (k, shape->domain->kinds, site->kind_count) {
        const struct kind *kind = &site->kinds[k];
        struct room room;
        int32_t least[RESOURCES];
        room_of_kind(site, k, &room);
        struct offer offer = shape_offer(shape, &room);
        shape_take(shape, kind, (struct offer){shape->request.min_cpus, 0}, least);
        if (shape->whole & WHOLE_CPUS) {
            least[RESOURCE_CPU] = (int32_t)MIN(INT32_MAX, (int64_t)shape->request.min_cpus *
                                                              cpus_taken_for_one(shape, kind));
            least[RESOURCE_GPU] = shape->request.gpus / shape->request.min_nodes;
        }
        if (shape->whole & WHOLE_MEMORY)
            least[RESOURCE_MEM] = 0;
        shape->is_plain &= k == bitset_next(shape->domain->kinds, site->kind_count, 0) ||
                           memcmp(least, shape->least, sizeof least) == 0;
        memcpy(shape->least, least, sizeof least);
        shape->is_tasks &=
            least[RESOURCE_CPU] == shape->request.min_cpus && !shape->request.one_thread;
        has_gpus |= kind->size[RESOURCE_GPU] > 0;
        if (!offer.cpus)
            continue;
        struct demand demand = demand_on(shape, kind, offer);
        smallest.cpus = first ? demand.cpus : MIN(smallest.cpus, demand.cpus);
        smallest.memory = first ? demand.memory : MIN(smallest.memory, demand.memory);
        smallest.gpus = first ? demand.gpus : MIN(smallest.gpus, demand.gpus);
        smallest.nodes = first ? demand.nodes : MIN(smallest.nodes, demand.nodes);
        gpu_type = only_gpu_type(kind, gpu_type);
        first = false;
    }
    shape->demand = smallest;
    shape->demand.gpu_type = gpu_type ? gpu_type : "";
    /* GPUs that are not a tracked TRES show only where a job's options are on record. */
    shape->estimated |= has_gpus && !shape->history->tracks_gpus;
}

static bool takes_whole_nodes(const struct shape *shape)
{
    enum oversubscribe mode = shape->partition->oversubscribe;
    enum exclusive exclusive = shape->request.exclusive;
    return shape->site->cluster->select_unit == SELECT_NODE || mode == OVERSUBSCRIBE_EXCLUSIVE ||
           shape->partition->exclusive_topo ||
           (mode != OVERSUBSCRIBE_FORCE &&
            (exclusive == EXCLUSIVE_NODE || exclusive == EXCLUSIVE_TOPO));
}

static void set_demand(struct shape *shape)
{
    const struct request *request = &shape->request;
    const char *tres = records_text(shape->history->records, request->tres);
    int64_t limit = run_planned_length(request->time_limit, shape->partition);
    shape->seconds = request->time_min ? MIN(limit, (int64_t)request->time_min * MINUTE) : limit;
    shape->demand = (struct demand){
        .tres = tres,
        .cpus = request->cpus,
        .memory = request->memory_form == MEMORY_WHOLE_NODE ? tres_count(tres, TRES_MEM)
                                                            : request_memory(request, 0),
        .nodes = request->min_nodes,
        .gpus = request->gpus,
        .gpu_type = "",
        .minutes = shape->seconds / MINUTE,
        .minutes_given = request->time_limit != UNSET,
    };
}

static void set_floor(struct shape *shape)
{
    const struct request *request = &shape->request;
    shape->least[RESOURCE_CPU] = request->min_cpus;
    shape->least[RESOURCE_MEM] = request->memory_form == MEMORY_PER_NODE ? request->memory : 0;
    shape->least[RESOURCE_GPU] = 0;
    for (const struct shape_gres *ask = shape->gres; ask < shape->gres + shape->gres_count; ask++)
        shape->least[RESOURCE_GPU] |= ask->is_gpu;
}

void shape_init(struct shape *shape, const struct occupancy *occupancy,
                const struct request *request, int partition, const struct domain *domain, int view,
                text_id user)
{
    const struct site *site = occupancy->site;
    *shape = (struct shape){
        .request = *request,
        .history = occupancy->history,
        .site = site,
        .partition = site->described ? site->partitions[partition].config : NULL,
        .domain = domain,
        .view = view,
        .user = user,
        .partition_counter = counter_find(occupancy->history, NULL, "", partition),
        .is_flexible = request_is_flexible(request),
        .is_tasks = request_is_flexible(request),
        .estimated = request->estimated || site->cluster->gaps,
    };
    set_demand(shape);
    if (!shape->partition)
        return;
    shape->needs_own_nodes = run_flags(request, shape->partition) & RUN_OWNS_NODES;
    shape->whole = (takes_whole_nodes(shape) ? WHOLE_CPUS : 0) |
                   (request->memory_form == MEMORY_WHOLE_NODE ? WHOLE_MEMORY : 0);
    shape->uses_counters = shape->partition_counter != NONE;
    bind_gres(shape);
    shape->is_plain = !shape->is_flexible && !shape->total_gres && !shape->uses_counters && !user &&
                      !shape->needs_own_nodes;
    shape->needs_placing = (shape->is_flexible && (request->min_nodes > 1 || request->max_nodes)) ||
                           shape->total_gres || domain->required || domain->quota_count ||
                           (domain->alike_count && request->max_nodes != 1);
    /* Which cores are shared, and who else a label or a topology unit admits, is not stored. */
    shape->estimated |= views_get(&occupancy->views, view)->jobs_per_core > 1 ||
                        request->exclusive == EXCLUSIVE_MCS ||
                        request->exclusive == EXCLUSIVE_TOPO || shape->partition->exclusive_topo;
    shape->estimated |= may_be_uncounted(shape);
    shape->has_layout =
        request->max_nodes != 1 &&
        (request->contiguous || (domain->topology && (request->switches || domain->several_trees ||
                                                      domain->topology->kind == TOPOLOGY_BLOCK)));
    survey_kinds(shape);
    shape->has_odd_totals =
        shape->uses_counters || MAX(shape->demand.cpus, shape->demand.memory) >= INT32_MAX;
    shape->is_tasks &= request->memory_form == MEMORY_PER_CPU &&
                       request->min_cpus == request->cpus_per_task && !shape->gres_count &&
                       !shape->whole && !shape->uses_counters && !user && !request->max_cpus &&
                       request->cpus % request->min_cpus == 0;
    if (!shape->is_plain && !shape->is_tasks)
        set_floor(shape);
}
