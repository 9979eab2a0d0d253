#include "audit/advice/funnel.h"

static void room_on(const struct replay *replay, const struct entry *entry, int node, bool if_empty,
                    struct room *room)
{
    if (if_empty)
        room_of_kind(replay->site, replay->site->kind_of[node], room);
    else
        occupancy_room(&replay->supply.occupancy, node, entry->shape->view, 0, room);
}

static void least_taken(const struct shape *shape, const struct kind *kind, int32_t each[RESOURCES])
{
    shape_take(shape, kind, (struct offer){shape->request.min_cpus, 1}, each);
}

static int reach_with_room(const struct replay *replay, struct entry *entry, int node,
                           const struct room *room)
{
    const struct lane *open = entry_open_lane(entry);
    if (!bitset_has(open->pool->kinds, room->kind) || !lane_offer(open, room).cpus)
        return FUNNEL_ROOM;
    const struct plan *plan = &replay->supply.plan;
    return plan_first_holder(plan, plan->chain_of[node], entry->shape->seconds) < entry->rank
               ? FUNNEL_UNRESERVED
               : FUNNEL_NOT_KEPT;
}

int funnel_reach(const struct replay *replay, struct entry *entry, int node, bool if_empty)
{
    const struct shape *shape = entry->shape;
    int kind = replay->site->kind_of[node];
    enum node_status status = replay->supply.occupancy.nodes[node].status;
    struct room room;
    int32_t each[RESOURCES];
    if (kind == NONE || status >= NODE_FUTURE ||
        !bitset_has(replay->site->partitions[entry->bid.partition].kinds, kind))
        return NONE;
    if (!bitset_has(shape->domain->kinds, kind))
        return FUNNEL_PARTITION;
    if (!if_empty && !status_in_service(status))
        return FUNNEL_ALLOWED;
    room_on(replay, entry, node, if_empty, &room);
    if (shape_offer(shape, &room).cpus)
        return if_empty ? FUNNEL_NOT_KEPT : reach_with_room(replay, entry, node, &room);
    least_taken(shape, &replay->site->kinds[kind], each);
    for (int r = 0; r < RESOURCES; r++)
        if (room.free[r] < each[r])
            return FUNNEL_IN_SERVICE + r;
    return FUNNEL_GPUS;
}

struct funnel funnel_count(const struct replay *replay, struct entry *entry, bool if_empty)
{
    struct funnel funnel = {0};
    for (int node = 0; node < history_node_count(replay->history); node++) {
        int reach = funnel_reach(replay, entry, node, if_empty);
        struct room room;
        if (reach >= FUNNEL_ALLOWED && !funnel.nodes[FUNNEL_ALLOWED])
            least_taken(entry->shape, occupancy_kind(&replay->supply.occupancy, node), funnel.each);
        for (int stage = 0; stage <= reach; stage++)
            funnel.nodes[stage]++;
        if (reach < FUNNEL_ROOM)
            continue;
        room_on(replay, entry, node, if_empty, &room);
        funnel.cpus += shape_offer(entry->shape, &room).cpus;
    }
    return funnel;
}
