#include "audit/replay/fit.h"

#include "audit/replay/vector.h"

static struct offer offer_on(const struct supply *supply, const struct lane *lane, enum basis basis,
                             int node)
{
    const struct vacancies *vacancies = supply_vacancies(supply, lane->pool->view);
    struct offer offer = {0, 0};
    for (int reading = READINGS; reading-- > 0 && !offer.cpus;) {
        const struct vacancy *vacancy = &vacancies->of_node[reading][node];
        if (basis_counts(basis, vacancy->trust))
            offer = lane_offer(lane, &vacancy->room);
    }
    int32_t chain = offer.cpus && basis == BASIS_UNHELD ? supply->plan.chain_of[node] : 0;
    if (chain && plan_first_holder(&supply->plan, chain, lane->shape->seconds) <
                     *lane_cell(lane, COLUMN_RANK))
        offer.cpus = 0;
    return offer;
}

/* Lists the nodes with CPUs enough in supply.scratch, and returns how many there are. */
static int list_roomy(const struct supply *supply, const struct lane *lane)
{
    return vector_select(
        supply_vacancies(supply, lane->pool->view)->most_cpus, supply->occupancy.node_count,
        (uint32_t)MAX(1, lane->shape->request.min_cpus), UINT32_MAX, supply->scratch);
}

void fit_candidates(const struct supply *supply, const struct lane *lane, enum basis basis,
                    GArray *candidates)
{
    int count = list_roomy(supply, lane);
    struct candidate *next =
        ARRAY_DATA(g_array_set_size(candidates, (guint)count), struct candidate);
    candidates->len = 0;
    SPAN_FOREACH (const int, node, supply->scratch, count) {
        next[candidates->len] = (struct candidate){*node, offer_on(supply, lane, basis, *node)};
        candidates->len += next[candidates->len].offer.cpus > 0;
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
        int count = list_roomy(supply, lane);
        SPAN_FOREACH (const int, node, supply->scratch, count)
            if (add_offers(&best, request,
                           MIN(offer_on(supply, lane, basis, *node).cpus, UINT16_MAX), 1))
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
