#include "audit/replay/census.h"

/* Memory has run out when less than half of one CPU's share is left. */
static bool is_stranded(const int32_t size[RESOURCES], int64_t cpus, int64_t memory)
{
    return !cpus || 2 * memory * size[RESOURCE_CPU] < size[RESOURCE_MEM];
}

bool room_is_stranded(const struct site *site, const struct room *room)
{
    return is_stranded(site->kinds[room->kind].size, room->free[RESOURCE_CPU],
                       room->free[RESOURCE_MEM]);
}

void census_count(const struct occupancy *occupancy, int node, int sign,
                  int64_t census[CENSUS_CLASSES][RESOURCES])
{
    const struct node_state *state = &occupancy->nodes[node];
    const int32_t *size = occupancy_kind(occupancy, node)->size;
    int32_t free[RESOURCES];
    if (state->status == NODE_ABSENT && !state->tenant_count)
        return;
    for (int r = 0; r < RESOURCES; r++)
        free[r] = CLAMP(size[r] - state->used[r], 0, size[r]);

    /* Like sreport, this counts a node as down only from its recorded event. */
    enum census_class rest = CENSUS_IDLE;
    if (state->status == NODE_DOWN)
        rest = CENSUS_DOWN;
    else if (state->status == NODE_POWERED_DOWN || state->status == NODE_BOOTING ||
             state->status >= NODE_FUTURE)
        rest = CENSUS_POWERED_DOWN;
    else if (is_stranded(size, free[RESOURCE_CPU],
                         occupancy->site->cluster->memory_is_consumed ? free[RESOURCE_MEM]
                                                                      : size[RESOURCE_MEM]))
        rest = CENSUS_STRANDED;
    for (int r = 0; r < RESOURCES; r++) {
        census[state->status == NODE_BOOTING ? rest : CENSUS_ALLOCATED][r] +=
            sign * (size[r] - free[r]);
        census[rest][r] += sign * free[r];
        if (state->estimates && state->used[r] > size[r])
            census[CENSUS_EXCESS][r] += sign * (state->used[r] - size[r]);
    }
    if (state->unused && state->status != NODE_BOOTING) {
        int32_t unused = MIN(state->unused, size[RESOURCE_CPU] - free[RESOURCE_CPU]);
        census[CENSUS_ALLOCATED][RESOURCE_CPU] -= sign * unused;
        census[rest == CENSUS_IDLE ? CENSUS_STRANDED : rest][RESOURCE_CPU] += sign * unused;
    }
}
