#include "audit/replay/vacancies.h"

int vacancies_of_node(const struct occupancy *occupancy, int node, int view, struct vacancy out[2])
{
    const struct node_state *state = &occupancy->nodes[node];
    if (state->status >= NODE_FUTURE)
        return 0;
    occupancy_room(occupancy, node, view, 0, &out->room);
    bool guessed = occupancy->site->kinds[out->room.kind].guessed;
    bool doubtful = state->status == NODE_MAYBE_DRAINING ||
                    (status_in_service(state->status) && (state->estimates || guessed));
    out->trust = state->status == NODE_MAYBE_DRAINING ? TRUST_DRAINING
                 : !status_in_service(state->status)  ? TRUST_OUT
                 : doubtful                           ? TRUST_UNSURE
                                                      : TRUST_SURE;
    out->idle = state->status == NODE_UP || state->status == NODE_NOT_READY;
    if (!doubtful)
        return 1;
    out[1] = (struct vacancy){out->room, TRUST_HOPED, false};
    if (state->estimates)
        occupancy_add_doubt(occupancy, node, &out[1].room);
    return 2;
}

void vacancies_init(struct vacancies *vacancies, const struct occupancy *occupancy, int view)
{
    *vacancies = (struct vacancies){
        .sums = g_malloc0_n((gsize)occupancy->site->kind_count, sizeof *vacancies->sums),
        .with_cpus = bitset_new(occupancy->node_count),
    };
    buckets_init(&vacancies->buckets, occupancy->node_count);
    for (int node = 0; node < occupancy->node_count; node++) {
        struct vacancy found[2];
        int count = vacancies_of_node(occupancy, node, view, found);
        for (int i = 0; i < count; i++)
            vacancies_add(vacancies, &found[i], 1);
        bitset_put(vacancies->with_cpus, node, count && found[count - 1].room.free[RESOURCE_CPU]);
    }
}

void vacancies_clear(struct vacancies *vacancies)
{
    buckets_clear(&vacancies->buckets);
    g_free(vacancies->sums);
    g_free(vacancies->with_cpus);
}

void vacancies_add(struct vacancies *vacancies, const struct vacancy *vacancy, int32_t nodes)
{
    int64_t *sums = vacancies->sums[vacancy->room.kind][vacancy->trust];
    for (int slot = 0; slot < SLOTS; slot++)
        sums[slot] += (int64_t)nodes * vacancy->room.free[slot];
    if (!vacancy->room.free[RESOURCE_CPU])
        return;
    int32_t bucket = buckets_add(&vacancies->buckets, vacancy, nodes);
    if (vacancies->changed && vacancy->idle)
        g_array_append_val(vacancies->changed, bucket);
}
