#include "audit/replay/fit.h"

#include "audit/replay/holds.h"
#include "audit/replay/vector.h"

static struct offer offer_on(const struct supply *supply, const struct lane *lane, enum basis basis,
                             int node)
{
    const struct vacancies *vacancies = supply_vacancies(supply, lane->pool->view);
    struct offer offer = {0, 0};
    for (int reading = READINGS; reading-- > 0 && !offer.cpus;) {
        const struct vacancy *vacancy = &vacancies->of_node[reading][node];
        if (basis_counts(basis, vacancy->trust) && shape_may_suit(lane->shape, &vacancy->room))
            offer = lane_offer(lane, &vacancy->room);
    }
    int32_t chain = offer.cpus && basis == BASIS_UNHELD ? supply->plan.chain_of[node] : 0;
    if (chain && plan_first_holder(&supply->plan, chain, lane->shape->seconds) <
                     *lane_cell(lane, COLUMN_RANK))
        offer.cpus = 0;
    return offer;
}

/* Lists the lane's nodes with so many CPUs free, and some others, in supply.scratch. Returns how
 * many there are. */
static int list_roomy(const struct supply *supply, const struct lane *lane, int64_t cpus)
{
    struct node_range span = domain_span(lane->shape->domain);
    int count = vector_select(supply_vacancies(supply, lane->pool->view)->most_cpus + span.first,
                              span.count, (uint32_t)MAX(cpus, lane->shape->request.min_cpus),
                              UINT32_MAX, supply->scratch);
    SPAN_FOREACH (int, node, supply->scratch, count)
        *node += span.first;
    return count;
}

void fit_candidates(const struct supply *supply, const struct lane *lane, enum basis basis,
                    GArray *candidates)
{
    int count = list_roomy(supply, lane, 1);
    struct candidate *next =
        ARRAY_DATA(g_array_set_size(candidates, (guint)count), struct candidate);
    candidates->len = 0;
    SPAN_FOREACH (const int, node, supply->scratch, count) {
        next[candidates->len] = (struct candidate){*node, offer_on(supply, lane, basis, *node)};
        candidates->len += next[candidates->len].offer.cpus > 0;
    }
}

/* For tasks on a given number of nodes, and nothing more, only the largest offers matter. Each
 * round takes those of at least an even share of what the larger ones left to find. */
static bool fits_on_largest(const struct supply *supply, const struct lane *lane, enum basis basis)
{
    const struct request *request = &lane->shape->request;
    int64_t most = MAX(request->min_nodes, request->max_nodes);
    /* With no most nodes, the lane's weight has shown that there are CPUs enough. */
    int64_t wanted = request->max_nodes ? request->cpus : 0;
    int64_t nodes = 0;
    int64_t cpus = 0;
    for (int64_t last_share = NEVER; nodes < most;) {
        int64_t share = MAX(1, (wanted - cpus + most - nodes - 1) / (most - nodes));
        if (share >= last_share)
            return false;
        int count = list_roomy(supply, lane, share);
        SPAN_FOREACH (const int, node, supply->scratch, count) {
            int32_t offer = offer_on(supply, lane, basis, *node).cpus;
            if (offer < share || offer >= last_share)
                continue;
            cpus += offer;
            if (++nodes >= request->min_nodes && cpus >= wanted)
                return true;
        }
        last_share = share;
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
        holds_recount_lane(supply, lane);
    if (fit_weight(lane, BASIS_UNHELD) < shape_quorum(lane->shape))
        *lane_cell(lane, COLUMN_SEEN_FIRST) = *lane_cell(lane, COLUMN_FIRST);
    return plan_booking_of(&supply->plan, *lane_cell(lane, COLUMN_FIRST));
}
