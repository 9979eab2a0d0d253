#include "audit/replay/occupancy.h"

#include "audit/infer/extras.h"
#include "audit/infer/policies.h"
#include "audit/infer/runs.h"

#include <string.h>

static bool users_can_own_nodes(const struct history *history, const struct site *site)
{
    for (int p = 0; p < site->cluster->partition_count; p++)
        if (site->cluster->partitions[p].exclusive_user)
            return true;
    ARRAY_FOREACH (const struct request, request, history->requests.values)
        if (run_flags(request, NULL) & RUN_OWNS_NODES)
            return true;
    return false;
}

void occupancy_init(struct occupancy *occupancy, const struct history *history, int64_t time)
{
    const struct site *site = history_site_at(history, time);
    int count = history_node_count(history);
    *occupancy = (struct occupancy){
        .history = history,
        .site = site,
        .nodes = g_new0(struct node_state, count),
        .node_count = count,
        .tracks_users = users_can_own_nodes(history, site),
        .empty_at = g_new0(uint32_t, count),
        .changed_in = g_new0(uint32_t, count),
        .present = g_new(int, site->kind_count),
    };
    views_init(&occupancy->views, history, site, time);
    for (int node = 0; node < count; node++) {
        if (site->kind_of[node] == NONE) {
            occupancy->nodes[node].status = NODE_ABSENT;
            occupancy->empty_at[node] = UNLIMITED;
        }
    }
    for (int k = 0; k < site->kind_count; k++)
        occupancy->present[k] = site->kinds[k].node_count;
}

void occupancy_clear(struct occupancy *occupancy)
{
    for (int node = 0; node < occupancy->node_count; node++)
        g_free(occupancy->nodes[node].tenants);
    views_clear(&occupancy->views);
    g_free(occupancy->nodes);
    g_free(occupancy->empty_at);
    g_free(occupancy->changed_in);
    g_free(occupancy->present);
}

static void note_change(struct occupancy *occupancy, int node)
{
    const struct node_state *state = &occupancy->nodes[node];
    occupancy->changed_in[node] = ++occupancy->changes;
    occupancy->empty_at[node] = !status_in_service(state->status) ? UNLIMITED
                                : state->tenant_count ? state->tenants[state->tenant_count - 1].due
                                                      : 0;
}

static void count_doubt(struct node_state *state, const struct tenant *tenant, int sign)
{
    const struct piece *piece = tenant->piece;
    bool runaway = tenant->flags & RUN_RUNAWAY;
    int32_t cpus = runaway ? piece->cpus : MIN(piece->doubt, piece->cpus);
    state->estimates += sign;
    state->doubt[RESOURCE_CPU] += sign * cpus;
    state->doubt[RESOURCE_GPU] += sign * (runaway ? piece->gpus : MAX(0, piece->gpus - 1));
    if (runaway)
        state->doubt[RESOURCE_MEM] += sign * piece->memory;
    else if (tenant->flags & RUN_MEMORY_PER_CPU && piece->cpus)
        state->doubt[RESOURCE_MEM] += sign * cpus * (piece->memory / piece->cpus);
}

static void count_tenant(struct occupancy *occupancy, int node, const struct tenant *tenant,
                         int sign)
{
    struct node_state *state = &occupancy->nodes[node];
    piece_add_to(occupancy->history, tenant->piece, occupancy_kind(occupancy, node), sign,
                 state->used);
    if (tenant->pauses)
        state->used[RESOURCE_CPU] -= sign * tenant->piece->cpus;
    else
        state->unused += sign * tenant->piece->unused;
    if (tenant->flags & RUN_SHARES_CORES ||
        views_may_yield(&occupancy->views, tenant->partition, tenant->payer))
        state->yielding += sign;
    if (tenant->flags & (RUN_SPLIT_ESTIMATED | RUN_RUNAWAY))
        count_doubt(state, tenant, sign);
}

void occupancy_add(struct occupancy *occupancy, int node, const struct tenant *tenant)
{
    struct node_state *state = &occupancy->nodes[node];
    if (state->tenant_count == state->tenant_capacity) {
        state->tenant_capacity = MAX(1, 2 * state->tenant_capacity);
        state->tenants = g_renew(struct tenant, state->tenants, state->tenant_capacity);
    }
    int at = state->tenant_count++;
    for (; at > 0 && state->tenants[at - 1].due > tenant->due; at--)
        state->tenants[at] = state->tenants[at - 1];
    state->tenants[at] = *tenant;
    count_tenant(occupancy, node, tenant, 1);
    note_change(occupancy, node);
}

static struct tenant *find_tenant(const struct node_state *state, uint32_t run)
{
    for (int i = 0; i < state->tenant_count; i++)
        if (state->tenants[i].run == run)
            return &state->tenants[i];
    return NULL;
}

void occupancy_remove(struct occupancy *occupancy, int node, uint32_t run)
{
    struct node_state *state = &occupancy->nodes[node];
    struct tenant *tenant = find_tenant(state, run);
    if (!tenant)
        return;
    count_tenant(occupancy, node, tenant, -1);
    for (state->tenant_count--; tenant < state->tenants + state->tenant_count; tenant++)
        tenant[0] = tenant[1];
    note_change(occupancy, node);
}

void occupancy_pause(struct occupancy *occupancy, int node, uint32_t run, bool pause)
{
    struct tenant *tenant = find_tenant(&occupancy->nodes[node], run);
    if (!tenant || (!pause && !tenant->pauses))
        return;
    count_tenant(occupancy, node, tenant, -1);
    tenant->pauses = (uint8_t)(tenant->pauses + (pause ? 1 : -1));
    count_tenant(occupancy, node, tenant, 1);
    note_change(occupancy, node);
}

void occupancy_outage(struct occupancy *occupancy, int node, enum node_status status, int sign)
{
    struct node_state *state = &occupancy->nodes[node];
    int *present = &occupancy->present[occupancy->site->kind_of[node]];
    *present -= state->status < NODE_FUTURE;
    state->reasons[status] = (uint8_t)(state->reasons[status] + sign);
    state->status = NODE_STATUSES - 1;
    while (state->status != NODE_UP && !state->reasons[state->status])
        state->status--;
    *present += state->status < NODE_FUTURE;
    note_change(occupancy, node);
}

void room_of_kind(const struct site *site, int kind, struct room *room)
{
    *room = (struct room){.kind = kind};
    memcpy(room->free, site->kinds[kind].size, sizeof room->free);
}

static void note_user(const struct occupancy *occupancy, const struct tenant *tenant,
                      struct room *room)
{
    text_id user = history_payer(occupancy->history, tenant->payer)->user;
    room->user = !room->user || room->user == user ? user : SEVERAL_USERS;
    room->owned |= (tenant->flags & RUN_OWNS_NODES) != 0;
}

/* Jobs that share cores fill them only once there are jobs_per_core of them on each. */
static void subtract_tenants(const struct occupancy *occupancy, int node, int view, int gone,
                             struct room *room)
{
    const struct node_state *state = &occupancy->nodes[node];
    int64_t rows = views_get(&occupancy->views, view)->jobs_per_core;
    int64_t shared = 0;
    for (int i = gone; i < state->tenant_count; i++) {
        const struct tenant *tenant = &state->tenants[i];
        enum grip grip = view == PLAIN_VIEW ? GRIP_ALL
                                            : views_grip(&occupancy->views, view, tenant->partition,
                                                         tenant->payer);
        bool holds_cpus = grip == GRIP_ALL && !tenant->pauses;
        bool shares = holds_cpus && rows > 1 && tenant->flags & RUN_SHARES_CORES;
        if (grip == GRIP_NONE)
            continue;
        piece_add_to(occupancy->history, tenant->piece, occupancy_kind(occupancy, node), -1,
                     room->free);
        if (!holds_cpus || shares)
            room->free[RESOURCE_CPU] += tenant->piece->cpus;
        if (shares)
            shared += tenant->piece->cpus;
        if (occupancy->tracks_users)
            note_user(occupancy, tenant, room);
    }
    room->free[RESOURCE_CPU] =
        (int32_t)MIN(room->free[RESOURCE_CPU], MAX(0, rows * room->free[RESOURCE_CPU] - shared));
}

void occupancy_room(const struct occupancy *occupancy, int node, int view, int gone,
                    struct room *room)
{
    const struct site *site = occupancy->site;
    const int32_t *size = occupancy_kind(occupancy, node)->size;
    int32_t free[SLOTS];
    if (!occupancy->nodes[node].yielding)
        view = PLAIN_VIEW;
    if (view == PLAIN_VIEW && !gone && !occupancy->tracks_users) {
        for (int slot = 0; slot < SLOTS; slot++)
            free[slot] = size[slot] - occupancy->nodes[node].used[slot];
        room->kind = site->kind_of[node];
        room->user = room->owned = 0;
    } else {
        room_of_kind(site, site->kind_of[node], room);
        subtract_tenants(occupancy, node, view, gone, room);
        memcpy(free, room->free, sizeof free);
    }
    for (int slot = 0; slot < SLOTS; slot++)
        room->free[slot] = MAX(0, free[slot]);
    /* Without a *_Memory parameter, memory only filters nodes by their size. */
    if (!site->cluster->memory_is_consumed)
        room->free[RESOURCE_MEM] = size[RESOURCE_MEM];
}

void occupancy_add_doubt(const struct occupancy *occupancy, int node, struct room *room)
{
    const int32_t *size = occupancy_kind(occupancy, node)->size;
    for (int r = 0; r < RESOURCES; r++)
        room->free[r] =
            (int32_t)MIN(size[r], (int64_t)room->free[r] + occupancy->nodes[node].doubt[r]);
}

text_id occupancy_user_of(const struct occupancy *occupancy, const struct bid *bid)
{
    const struct history *history = occupancy->history;
    text_id user = history_payer(history, bid->payer)->user;
    bool owns = occupancy->tracks_users &&
                (g_hash_table_contains(history->node_owners, GUINT_TO_POINTER(user)) ||
                 run_flags(history_request(history, bid->request),
                           occupancy->site->partitions[bid->partition].config) &
                     RUN_OWNS_NODES);
    return owns ? user : 0;
}
