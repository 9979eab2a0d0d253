#include "audit/replay/vacancies.h"

#include "audit/replay/vector.h"

#include <stdlib.h>

void vacancies_read(const struct occupancy *occupancy, int node, int view,
                    struct vacancy out[READINGS])
{
    const struct node_state *state = &occupancy->nodes[node];
    int kind = occupancy->site->kind_of[node];
    out[AT_BEST] = (struct vacancy){{.kind = kind}, TRUST_HOPED, false};
    if (state->status >= NODE_FUTURE) {
        out[AS_ESTIMATED] = (struct vacancy){{.kind = kind}, TRUST_OUT, false};
        return;
    }
    occupancy_room(occupancy, node, view, 0, &out[AS_ESTIMATED].room);
    bool doubtful = state->status == NODE_MAYBE_DRAINING ||
                    (status_in_service(state->status) &&
                     (state->estimates || occupancy->site->kinds[kind].guessed));
    out[AS_ESTIMATED].trust = state->status == NODE_MAYBE_DRAINING ? TRUST_DRAINING
                              : !status_in_service(state->status)  ? TRUST_OUT
                              : doubtful                           ? TRUST_UNSURE
                                                                   : TRUST_SURE;
    out[AS_ESTIMATED].idle = state->status == NODE_UP || state->status == NODE_NOT_READY;
    if (!doubtful)
        return;
    out[AT_BEST].room = out[AS_ESTIMATED].room;
    if (state->estimates)
        occupancy_add_doubt(occupancy, node, &out[AT_BEST].room);
}

void vacancies_init(struct vacancies *vacancies, const struct occupancy *occupancy, int view)
{
    int count = occupancy->node_count;
    *vacancies = (struct vacancies){
        .of_node = {g_new(struct vacancy, count), g_new(struct vacancy, count)},
        .most_cpus = vector_new(count),
        .sums = g_malloc0_n((gsize)occupancy->site->kind_count, sizeof *vacancies->sums),
    };
    buckets_init(&vacancies->buckets, count);
    for (int node = 0; node < count; node++) {
        struct vacancy found[READINGS];
        vacancies_read(occupancy, node, view, found);
        vacancies->most_cpus[node] = vacancies_most_cpus(found);
        for (int reading = 0; reading < READINGS; reading++) {
            vacancies->of_node[reading][node] = found[reading];
            if (found[reading].room.kind != NONE)
                vacancies_add(vacancies, &found[reading], 1);
        }
    }
}

void vacancies_clear(struct vacancies *vacancies)
{
    buckets_clear(&vacancies->buckets);
    for (int reading = 0; reading < READINGS; reading++)
        g_free(vacancies->of_node[reading]);
    free(vacancies->most_cpus);
    g_free(vacancies->sums);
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
