#include "audit/advice/default_memory.h"

/* The most that every node of the partition has for each of its CPUs. */
static int32_t fair_share(const struct site *site, int partition)
{
    int32_t share = INT32_MAX;
    BITSET_FOREACH (k, site->partitions[partition].kinds, site->kind_count)
        share = MIN(share,
                    site->kinds[k].size[RESOURCE_MEM] / MAX(1, site->kinds[k].size[RESOURCE_CPU]));
    return share;
}

struct shrinking {
    const struct subject *subject;
    int32_t share;
    GPtrArray *pieces; /* those of the shrunken jobs */
};

static bool is_unsized(const struct shrinking *shrinking, const struct tenant *tenant,
                       bool own_only)
{
    const struct subject *subject = shrinking->subject;
    const struct history *history = subject->history;
    uint32_t job = history_run(history, tenant->run)->job;
    return history_request(history, history->request_of[job])->no_memory_size && !tenant->pauses &&
           tenant->partition == subject->entry->bid.partition &&
           tenant->piece->memory > (int64_t)tenant->piece->cpus * shrinking->share &&
           (!own_only || records_job(history->records, job)->user ==
                             cohort_job(history, subject->waiter->cohort)->user);
}

static void shrink(struct shrinking *shrinking, int node, const struct tenant *tenant)
{
    struct supply *supply = &shrinking->subject->replay->supply;
    uint32_t run = tenant->run;
    struct piece *piece = g_memdup(tenant->piece, sizeof *piece);
    g_ptr_array_add(shrinking->pieces, piece);
    piece->memory = piece->cpus * shrinking->share;
    struct tenant smaller = tenant_of(history_run(shrinking->subject->history, run), run, piece);
    supply_open(supply, node);
    occupancy_remove(&supply->occupancy, node, run);
    occupancy_add(&supply->occupancy, node, &smaller);
}

static void try_share(struct shrinking *shrinking, enum remedy_kind kind, GArray *remedies)
{
    const struct subject *subject = shrinking->subject;
    struct supply *supply = &subject->replay->supply;
    struct remedy remedy = remedy_for(subject, kind);
    /* Such a job has all of its node's memory, so it is alone there. */
    for (int node = 0; node < supply->occupancy.node_count; node++) {
        const struct node_state *state = &supply->occupancy.nodes[node];
        if (state->tenant_count && is_unsized(shrinking, state->tenants, kind == REMEDY_OWN_MEMORY))
            shrink(shrinking, node, state->tenants);
    }
    supply_close(supply);
    if (!shrinking->pieces->len)
        return;
    remedy.value = shrinking->share;
    if (remedy.request.no_memory_size) {
        remedy.request.memory_form = MEMORY_PER_CPU;
        remedy.request.memory = shrinking->share;
    }
    remedy.outcome = probe_request(subject, &remedy.request);
    if (remedy.outcome.starts)
        g_array_append_val(remedies, remedy);
}

void default_memory_find(const struct subject *subject, GArray *remedies)
{
    if (subject->verdict.ruling.cause != CAUSE_RESOURCES || !subject->entry->shape->partition)
        return;
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(g_free);
    struct shrinking shrinking = {
        subject, fair_share(subject->replay->site, subject->entry->bid.partition), pieces};
    try_share(&shrinking, REMEDY_OWN_MEMORY, remedies);
    try_share(&shrinking, REMEDY_DEFAULT_MEMORY, remedies);
}
