#include "audit/simulate/grant.h"

#include "audit/infer/extras.h"
#include "audit/infer/runs.h"
#include "audit/infer/tres.h"
#include "audit/model/slurm_text.h"
#include "audit/simulate/pending.h"

static int by_node(const void *a, const void *b)
{
    return COMPARE(((const struct candidate *)a)->node, ((const struct candidate *)b)->node);
}

/* How many of the piece's GPUs are of the type. Where a node mixes types, those asked for by name
 * come first, and the rest are taken as they are free. */
static int64_t gpus_of_type(const struct controller *controller, const struct shape *shape,
                            const struct piece *piece, const char *type)
{
    const struct history *history = controller->history;
    const struct kind *kind = occupancy_kind(&controller->occupancy, piece->first_node);
    const int32_t *used = controller->occupancy.nodes[piece->first_node].used;
    int64_t size = node_gres_count(kind->hardware, "gpu", type);
    if (!size || size == kind->size[RESOURCE_GPU] || piece->gpus == kind->size[RESOURCE_GPU])
        return MIN(size, piece->gpus);
    int wanted = counter_find(history, "gpu", type, NONE);
    int64_t named[SLOTS] = {0};
    int64_t left = piece->gpus;
    for (const struct shape_gres *ask = shape->gres; ask < shape->gres + shape->gres_count; ask++) {
        int slot = ask->is_gpu && ask->of_type != NONE ? kind_slot(kind, ask->of_type) : NONE;
        if (slot != NONE)
            left -= named[slot] = ask->form == GRES_PER_NODE ? MIN(left, ask->count) : left;
    }
    for (int slot = RESOURCES; slot < SLOTS && kind->counters[slot] != NONE; slot++) {
        const char *gres = ARRAY_DATA(history->counters, struct counter)[kind->counters[slot]].gres;
        int64_t more = g_strcmp0(gres, "gpu") == 0
                           ? CLAMP(kind->size[slot] - used[slot] - named[slot], 0, left)
                           : 0;
        if (kind->counters[slot] == wanted)
            return named[slot] + more;
        left -= more;
    }
    return 0;
}

static void count_gpus(const struct controller *controller, const struct shape *shape,
                       const struct allocation *allocation, GString *tres)
{
    const struct records *records = controller->history->records;
    ARRAY_FOREACH (const struct tres_record, record, records->tres) {
        const char *name = tres_gres_name(records, record->id);
        bool typed = name && g_str_has_prefix(name, "gpu:");
        int64_t count = 0;
        if (!typed && g_strcmp0(name, "gpu") != 0)
            continue;
        for (uint32_t p = 0; p < allocation->piece_count; p++)
            count += typed ? gpus_of_type(controller, shape, &allocation->pieces[p],
                                          name + strlen("gpu:"))
                           : allocation->pieces[p].gpus;
        tres_set(tres, record->id, count ? count : NONE);
    }
}

/* The billing weights are not known, so billing grows with the CPUs. */
static text_id total_tres(struct controller *controller, const struct shape *shape,
                          const struct allocation *allocation)
{
    GString *tres = g_string_assign(controller->text, shape->demand.tres);
    int64_t cpus = 0;
    int64_t memory = 0;
    int64_t gpus = 0;
    for (uint32_t p = 0; p < allocation->piece_count; p++) {
        cpus += allocation->pieces[p].cpus;
        memory += allocation->pieces[p].memory;
        gpus += allocation->pieces[p].gpus;
    }
    int64_t billing = MIN(tres_count(tres->str, TRES_BILLING), INT32_MAX);
    const int64_t totals[] = {[TRES_CPU] = cpus,
                              [TRES_MEM] = memory,
                              [TRES_NODE] = allocation->piece_count,
                              [TRES_BILLING] = billing * cpus / shape->request.cpus};
    for (uint32_t id = TRES_CPU; id <= TRES_BILLING; id++)
        if (tres_count(tres->str, id) != totals[id])
            tres_set(tres, id, totals[id] ? totals[id] : NONE);
    if (gpus)
        count_gpus(controller, shape, allocation, tres);
    return texts_add(controller->workload->records->texts, tres->str);
}

static void add_pieces(struct controller *controller, const struct ticket *ticket,
                       struct allocation *allocation)
{
    const struct shape *shape = &ticket->class->shape;
    g_array_sort(controller->chosen, by_node);
    allocation->pieces = g_new(struct piece, controller->chosen->len);
    ARRAY_FOREACH (const struct candidate, chosen, controller->chosen) {
        const struct kind *kind = occupancy_kind(&controller->occupancy, chosen->node);
        int32_t amounts[RESOURCES];
        struct room room;
        shape_take(shape, kind, chosen->offer, amounts);
        /* An exclusive job does without the GPUs and memory that a suspended one keeps. */
        occupancy_room(&controller->occupancy, chosen->node, shape->view, 0, &room);
        allocation->pieces[allocation->piece_count++] = (struct piece){
            .first_node = chosen->node,
            .node_count = 1,
            .cpus = (uint16_t)MIN(amounts[RESOURCE_CPU], kind->size[RESOURCE_CPU]),
            .memory = MIN(amounts[RESOURCE_MEM], room.free[RESOURCE_MEM]),
            .gpus = (uint16_t)MIN(amounts[RESOURCE_GPU], room.free[RESOURCE_GPU]),
        };
    }
    allocation->tres = total_tres(controller, shape, allocation);
    for (uint32_t p = 0; p < allocation->piece_count; p++) {
        struct piece *piece = &allocation->pieces[p];
        const struct kind *kind = occupancy_kind(&controller->occupancy, piece->first_node);
        bool estimated = false;
        piece_complete_cores(piece, kind, controller->site->cluster);
        if (kind->counters[RESOURCES] != NONE)
            piece->extras =
                extras_intern(controller->history, kind, &shape->request, controller->text->str,
                              ticket->bid.partition, (int)allocation->piece_count, &estimated);
    }
}

struct allocation grant_make(struct controller *controller, const struct ticket *ticket)
{
    const struct shape *shape = &ticket->class->shape;
    uint32_t row = pending_first_row(controller, ticket->pending);
    const struct errand *errand = workload_errand(controller->workload, row);
    int64_t limit = run_planned_length(shape->request.time_limit, shape->partition);
    int64_t end = controller->now + CLAMP(errand->seconds, 1, limit + errand->overrun);
    /* A job with --time-min is planned by that, and given what it turned out to need. */
    int64_t due = MAX(controller->now + shape->seconds, MIN(end, controller->now + limit));
    struct allocation allocation = {
        .row = row,
        .run = {.job = row,
                .start = (uint32_t)controller->now,
                .end = (uint32_t)MIN(end, errand->cancelled ? errand->cancelled : UNSET),
                .due = (uint32_t)MIN(due, UNSET),
                .payer = ticket->bid.payer,
                .partition = ticket->bid.partition,
                .flags = run_flags(&shape->request, shape->partition)},
        .priority = ticket->priority,
    };
    add_pieces(controller, ticket, &allocation);
    return allocation;
}
