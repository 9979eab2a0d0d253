#include "audit/advice/scene.h"

#include "audit/advice/bystanders.h"
#include "audit/advice/spells.h"
#include "audit/replay/gate.h"
#include "audit/replay/queue.h"
#include "audit/replay/reserved.h"

static int by_run(const void *a, const void *b)
{
    return COMPARE(((const struct holder *)a)->run, ((const struct holder *)b)->run);
}

/* Leaves one holder for each run, with the sum of its amounts. */
static void sum_by_run(GArray *shares)
{
    struct holder *items = ARRAY_DATA(shares, struct holder);
    guint kept = 0;
    g_array_sort(shares, by_run);
    for (guint i = 0; i < shares->len; i++) {
        if (kept && items[kept - 1].run == items[i].run)
            items[kept - 1].amount += items[i].amount;
        else
            items[kept++] = items[i];
    }
    g_array_set_size(shares, kept);
}

static enum resource scarcest(const struct scene *scene)
{
    const int *nodes = scene->funnel.nodes;
    unsigned detail = scene->verdict.ruling.detail;
    if (detail >= DETAIL_CPU && detail <= DETAIL_MEM)
        return detail - DETAIL_CPU;
    if (detail == DETAIL_GRES && scene->funnel.each[RESOURCE_GPU])
        return RESOURCE_GPU;
    return nodes[FUNNEL_GPUS] < nodes[FUNNEL_MEMORY]   ? RESOURCE_GPU
           : nodes[FUNNEL_MEMORY] < nodes[FUNNEL_CPUS] ? RESOURCE_MEM
                                                       : RESOURCE_CPU;
}

static void count_tenants(struct crowd *crowd, const struct node_state *state, GArray *shares)
{
    for (int t = 0; t < state->tenant_count; t++) {
        const struct piece *piece = state->tenants[t].piece;
        int64_t amounts[RESOURCES] = {piece->cpus, piece->memory, piece->gpus};
        struct holder share = {state->tenants[t].run, amounts[crowd->scarce]};
        g_array_append_val(shares, share);
    }
}

static void observe_crowd(struct scene *scene, const struct replay *replay, struct entry *entry)
{
    const struct history *history = replay->history;
    const struct occupancy *occupancy = &replay->supply.occupancy;
    struct crowd *crowd = &scene->crowd;
    g_autoptr(GArray) shares = ARRAY_NEW(struct holder);
    g_autoptr(GArray) busy = ARRAY_NEW(int);
    g_autoptr(GArray) down = ARRAY_NEW(int);
    crowd->scarce = scarcest(scene);
    for (int node = 0; node < occupancy->node_count; node++) {
        int reach = funnel_reach(replay, entry, node, false);
        if (reach == FUNNEL_ALLOWED)
            g_array_append_val(down, node);
        if (reach < FUNNEL_IN_SERVICE)
            continue;
        for (int r = 0; r < RESOURCES; r++) {
            crowd->size[r] += occupancy_kind(occupancy, node)->size[r];
            crowd->held[r] += occupancy->nodes[node].used[r];
        }
        if (occupancy->nodes[node].tenant_count)
            g_array_append_val(busy, node);
        count_tenants(crowd, &occupancy->nodes[node], shares);
    }
    sum_by_run(shares);
    ARRAY_FOREACH (const struct holder, share, shares) {
        uint32_t job = history_run(history, share->run)->job;
        holders_add(&crowd->holders, *share);
        crowd->own_jobs += records_job(history->records, job)->user ==
                           cohort_job(history, entry->waiter->cohort)->user;
        crowd->unsized_jobs += history_request(history, history->request_of[job])->no_memory_size;
    }
    crowd->busy = node_set_of(history, busy);
    crowd->down = node_set_of(history, down);
}

static void observe_rival_nodes(struct rival *rival, const struct replay *replay,
                                struct entry *entry, const struct booking *booking)
{
    const int *nodes = ARRAY_DATA(replay->supply.plan.nodes, int) + booking->first_node;
    g_autoptr(GArray) kept = ARRAY_NEW(int);
    int64_t latest = 0;
    for (const int *node = nodes; node < nodes + booking->node_count; node++) {
        const struct node_state *state = &replay->supply.occupancy.nodes[*node];
        if (funnel_reach(replay, entry, *node, false) == FUNNEL_UNRESERVED)
            g_array_append_val(kept, *node);
        /* The plan rounds a start down to bf_resolution. */
        for (int t = 0; t < state->tenant_count; t++) {
            int64_t due = state->tenants[t].due;
            if (due > latest && due >= rival->start &&
                due <= rival->start + replay->site->cluster->scheduler.bf_resolution) {
                latest = due;
                rival->awaited = (int)state->tenants[t].run;
                rival->awaited_node = *node;
            }
        }
    }
    rival->kept = node_set_of(replay->history, kept);
}

static void observe_rival(struct rival *rival, struct replay *replay, struct entry *entry)
{
    const struct booking *booking = fit_first_booking(&replay->supply, entry_open_lane(entry));
    if (!booking)
        return;
    *rival = (struct rival){.known = true,
                            .job = booking->job,
                            .start = booking->period.start,
                            .node_count = (int)booking->node_count,
                            .awaited = NONE,
                            .own_priority = entry->priority};
    observe_rival_nodes(rival, replay, entry, booking);
    for (guint i = 0; i < replay->queue->len; i++) {
        const struct entry *other = queue_entry(replay, i);
        if (other->rank == *booking->rank) {
            rival->priority = other->priority;
            rival->outranks = other->precedence != entry->precedence;
        }
    }
}

static struct unit_view observe_unit(const struct replay *replay, struct entry *entry, int unit)
{
    const struct domain *domain = entry->shape->domain;
    struct unit_view view = {.name = domain->topology->units[unit].name};
    g_autoptr(GArray) shares = ARRAY_NEW(struct holder);
    g_autoptr(GArray) taken = ARRAY_NEW(int);
    for (int node = 0; node < history_node_count(replay->history); node++) {
        const struct node_state *state = &replay->supply.occupancy.nodes[node];
        int reach = domain->unit_of[node] == unit ? funnel_reach(replay, entry, node, false) : NONE;
        view.nodes += reach >= FUNNEL_ALLOWED;
        view.free += reach >= FUNNEL_UNRESERVED;
        if (reach < FUNNEL_ALLOWED || reach >= FUNNEL_UNRESERVED)
            continue;
        g_array_append_val(taken, node);
        for (int t = 0; t < state->tenant_count; t++)
            g_array_append_vals(shares, &((struct holder){state->tenants[t].run, 1}), 1);
    }
    sum_by_run(shares);
    ARRAY_FOREACH (const struct holder, share, shares)
        holders_add(&view.holders, *share);
    view.taken = node_set_of(replay->history, taken);
    return view;
}

static int most_free_first(const void *a, const void *b)
{
    return COMPARE(((const struct unit_view *)b)->free, ((const struct unit_view *)a)->free);
}

static void observe_units(struct scene *scene, const struct replay *replay, struct entry *entry)
{
    const struct topology *topology = entry->shape->domain->topology;
    g_autoptr(GArray) views = ARRAY_NEW(struct unit_view);
    for (int unit = 0; topology && unit < topology->unit_count; unit++) {
        struct unit_view view = observe_unit(replay, entry, unit);
        if (view.nodes)
            g_array_append_val(views, view);
    }
    g_array_sort(views, most_free_first);
    scene->units_in_all = (int)views->len;
    ARRAY_FOREACH (const struct unit_view, view, views)
        if (scene->unit_count < SCENE_UNITS)
            scene->units[scene->unit_count++] = *view;
}

static int blamed_reservation(const struct history *history, const struct verdict *verdict)
{
    for (int r = 0; r < (int)history->reservations->len; r++)
        if (verdict->ruling.blocker_kind == BLOCKER_RESERVATION &&
            history_reservation(history, r)->record->name == verdict->ruling.blocker &&
            history_reservation(history, r)->period.start == verdict->facts.in_use)
            return r;
    return NONE;
}

void scene_observe(struct scene *scene, struct replay *replay, struct waiter *waiter)
{
    const struct standing *standing = standing_of(waiter);
    const struct ruling *ruling = &standing->verdict.ruling;
    struct entry *entry = standing->entry;
    const struct check *check = spell_check(entry, &standing->verdict);
    *scene = (struct scene){
        .time = replay->now,
        .verdict = standing->verdict,
        .has_nodes = entry->anywhere.pool && !standing->verdict.facts.of_component &&
                     ruling->detail != DETAIL_POWERING_UP,
        .whole_nodes = entry->shape->whole & WHOLE_CPUS,
        .has_limit = check != NULL,
        .reservation = blamed_reservation(replay->history, &standing->verdict),
    };
    for (const struct entry *other = waiter->entries; other < waiter->entries + waiter->entry_count;
         other++)
        scene->other_partitions +=
            other != entry && other->bid.as_submitted == entry->bid.as_submitted;
    if (check) {
        scene->limit = (struct limit_view){*check, gate_in_use(replay, check)};
        scene->limit_holders = holders_of_gauge(replay->history, check->rule.gauge, replay->now);
    }
    bystanders_find_limits(scene, replay, entry);
    if (!scene->has_nodes)
        return;
    scene->funnel = funnel_count(replay, entry, ruling->cause == CAUSE_IMPOSSIBLE_REQUEST);
    observe_crowd(scene, replay, entry);
    bystanders_find_idle(scene, replay, entry);
    if (ruling->cause == CAUSE_PRIORITY_RESERVATION)
        observe_rival(&scene->rival, replay, entry);
    if (ruling->cause == CAUSE_TOPOLOGY && ruling->detail != DETAIL_CONTIGUOUS)
        observe_units(scene, replay, entry);
}
