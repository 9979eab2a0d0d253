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

bool fit_by_placing(const struct supply *supply, struct lane *lane, enum basis basis,
                    enum layout layout, int *widest)
{
    g_autoptr(GArray) candidates = g_array_sized_new(FALSE, FALSE, sizeof(struct candidate), 64);
    pool_watch(lane, true);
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
