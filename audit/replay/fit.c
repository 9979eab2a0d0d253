#include "audit/replay/fit.h"

static struct offer offer_on(const struct supply *supply, const struct lane *lane, enum basis basis,
                             int node)
{
    struct vacancy found[2];
    struct offer offer = {0, 0};
    for (int i = vacancies_of_node(&supply->occupancy, node, lane->pool->view, found);
         i-- > 0 && !offer.cpus;)
        if (basis_counts(basis, found[i].trust))
            offer = lane_offer(lane, &found[i].room);
    int32_t chain = offer.cpus && basis == BASIS_UNHELD ? supply->plan.chain_of[node] : 0;
    if (chain && plan_first_holder(&supply->plan, chain, lane->shape->seconds) <
                     *lane_cell(lane, COLUMN_RANK))
        offer.cpus = 0;
    return offer;
}

void fit_candidates(const struct supply *supply, const struct lane *lane, enum basis basis,
                    GArray *candidates)
{
    const struct occupancy *occupancy = &supply->occupancy;
    const struct shape *shape = lane->shape;
    bool plain_view = lane->pool->view == PLAIN_VIEW;
    g_array_set_size(candidates, 0);
    BITSET_FOREACH (node, supply_vacancies(supply, lane->pool->view)->with_cpus,
                    occupancy->node_count) {
        const struct node_state *state = &occupancy->nodes[node];
        if (!bitset_has(lane->pool->kinds, occupancy->site->kind_of[node]) ||
            (plain_view && !state->estimates &&
             occupancy_kind(occupancy, node)->size[RESOURCE_CPU] - state->used[RESOURCE_CPU] <
                 shape->request.min_cpus))
            continue;
        struct candidate candidate = {node, offer_on(supply, lane, basis, node)};
        if (candidate.offer.cpus)
            g_array_append_val(candidates, candidate);
    }
}

/* The largest offers seen so far, as many as the job may have nodes. */
struct best_offers {
    int32_t *count_of; /* for each number of CPUs */
    int32_t least;     /* once there are enough, the smallest; 0 before */
    int64_t nodes, cpus;
};

/* Returns whether they now hold the job. With no most nodes, the lane's weight has shown that there
 * are CPUs enough. */
static bool add_offers(struct best_offers *best, const struct request *request, int32_t cpus,
                       int32_t nodes)
{
    int32_t most = MAX(request->min_nodes, request->max_nodes);
    if (cpus <= best->least)
        return false;
    best->count_of[cpus] += nodes;
    best->nodes += nodes;
    best->cpus += (int64_t)nodes * cpus;
    while (best->nodes > most || (best->nodes == most && !best->count_of[best->least])) {
        int32_t dropped = (int32_t)MIN(best->count_of[best->least], best->nodes - most);
        best->count_of[best->least] -= dropped;
        best->nodes -= dropped;
        best->cpus -= (int64_t)dropped * best->least;
        best->least += !best->count_of[best->least];
    }
    return best->nodes >= request->min_nodes &&
           (!request->max_nodes || best->cpus >= request->cpus);
}

/* For tasks on a given number of nodes, and nothing more, it does not matter which the nodes are.
 */
static bool fits_on_largest(const struct supply *supply, const struct lane *lane, enum basis basis)
{
    const struct request *request = &lane->shape->request;
    const struct vacancies *vacancies = supply_vacancies(supply, lane->pool->view);
    g_autofree int32_t *count_of = g_new0(int32_t, MIN(request->cpus, UINT16_MAX) + 1);
    struct best_offers best = {count_of, 0, 0, 0};
    if (basis == BASIS_UNHELD && *lane_cell(lane, COLUMN_HELD)) {
        BITSET_FOREACH (node, vacancies->with_cpus, supply->occupancy.node_count)
            if (bitset_has(lane->pool->kinds, supply->occupancy.site->kind_of[node]) &&
                add_offers(&best, request,
                           MIN(offer_on(supply, lane, basis, node).cpus, UINT16_MAX), 1))
                return true;
        return false;
    }
    ARRAY_FOREACH (const struct bucket, bucket, vacancies->buckets.list) {
        const struct room *room = &bucket->vacancy.room;
        if (room->free[RESOURCE_CPU] > best.least && basis_counts(basis, bucket->vacancy.trust) &&
            add_offers(&best, request, MIN(lane_offer(lane, room).cpus, UINT16_MAX), bucket->nodes))
            return true;
    }
    return false;
}

bool fit_by_placing(const struct supply *supply, struct lane *lane, enum basis basis,
                    enum layout layout, int *widest)
{
    const struct shape *shape = lane->shape;
    pool_watch(lane, true);
    if (layout == LAYOUT_ANY && !widest && shape->is_flexible && !shape->total_gres &&
        !shape->domain->required && !shape->domain->quota_count && !shape->domain->alike_count)
        return fit_weight(lane, basis) >= shape_quorum(shape) &&
               fits_on_largest(supply, lane, basis);
    g_autoptr(GArray) candidates = g_array_sized_new(FALSE, FALSE, sizeof(struct candidate), 64);
    fit_candidates(supply, lane, basis, candidates);
    return layout_find(lane->shape, layout, ARRAY_DATA(candidates, struct candidate),
                       (int)candidates->len, NULL, widest);
}

const struct booking *fit_first_booking(struct supply *supply, struct lane *lane)
{
    if (!*lane_cell(lane, COLUMN_FIRST_WEIGHT))
        supply_recount_lane_held(supply, lane);
    if (fit_weight(lane, BASIS_UNHELD) < shape_quorum(lane->shape))
        *lane_cell(lane, COLUMN_SEEN_FIRST) = *lane_cell(lane, COLUMN_FIRST);
    return plan_booking_of(&supply->plan, *lane_cell(lane, COLUMN_FIRST));
}
