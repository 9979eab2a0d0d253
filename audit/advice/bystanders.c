#include "audit/advice/bystanders.h"

struct idle_group {
    struct idle_view view;
    GArray *nodes;
};

void bystanders_find_limits(struct scene *scene, const struct replay *replay,
                            const struct entry *entry)
{
    if (scene->verdict.ruling.cause == CAUSE_IMPOSSIBLE_REQUEST)
        return;
    for (int i = 0; i < entry->first_license && scene->roomy_limit_count < SCENE_LIMITS; i++) {
        const struct check *check = &entry->checks[i];
        struct check_result result =
            check_test(check, &replay->meter, replay->site->cluster, replay->now, 0);
        if (check->rule.owner != NONE && (check->rule.tres_id || result.in_use) && !result.blocks &&
            !result.estimated && 2 * (result.in_use + check->want) >= check->rule.cap)
            scene->roomy_limits[scene->roomy_limit_count++] =
                (struct limit_view){*check, result.in_use};
    }
}

static int first_partition_of(const struct replay *replay, int node)
{
    for (int p = 0; p < (int)keyed_count(&replay->history->partitions); p++)
        if (replay->site->partitions[p].config &&
            bitset_has(replay->site->partitions[p].kinds, replay->site->kind_of[node]))
            return p;
    return NONE;
}

static bool is_kept(const struct replay *replay, const struct entry *entry, int node,
                    struct idle_view *view)
{
    const struct plan *plan = &replay->supply.plan;
    int32_t rank = plan_first_holder(plan, plan->chain_of[node], entry->shape->seconds);
    const struct booking *booking = rank == entry->rank ? NULL : plan_booking_of(plan, rank);
    if (booking)
        *view = (struct idle_view){IDLE_KEPT, booking->job, (int)booking->node_count, {0}};
    return booking != NULL;
}

/* False where the node needs no explaining. */
static bool explain(const struct scene *scene, const struct replay *replay, struct entry *entry,
                    int node, struct idle_view *view)
{
    enum cause cause = scene->verdict.ruling.cause;
    int reach = funnel_reach(replay, entry, node, false);
    if (cause == CAUSE_IMPOSSIBLE_REQUEST)
        return reach != NONE && is_kept(replay, entry, node, view);
    if (reach == NONE) {
        int partition = first_partition_of(replay, node);
        *view = (struct idle_view){.reason = IDLE_OTHER_PARTITION, .subject = (uint32_t)partition};
        return partition != NONE;
    }
    view->reason = reach == FUNNEL_PARTITION ? IDLE_NOT_ALLOWED
                   : reach < FUNNEL_ROOM     ? IDLE_TOO_SMALL
                                             : IDLE_RESERVED;
    return reach < FUNNEL_ROOM || (reach == FUNNEL_ROOM && cause != CAUSE_RESERVATION);
}

static GArray *nodes_of_group(GArray *groups, const struct idle_view *view)
{
    ARRAY_FOREACH (const struct idle_group, group, groups)
        if (group->view.reason == view->reason && group->view.subject == view->subject)
            return group->nodes;
    struct idle_group fresh = {*view, ARRAY_NEW(int)};
    g_array_append_val(groups, fresh);
    return fresh.nodes;
}

/* The job's own partition comes first, since that is where its owner looked. */
static int by_interest(const void *a, const void *b)
{
    const struct idle_group *x = a;
    const struct idle_group *y = b;
    int order =
        COMPARE(x->view.reason == IDLE_OTHER_PARTITION, y->view.reason == IDLE_OTHER_PARTITION);
    return order ? order : COMPARE(y->nodes->len, x->nodes->len);
}

void bystanders_find_idle(struct scene *scene, const struct replay *replay, struct entry *entry)
{
    enum cause cause = scene->verdict.ruling.cause;
    const struct occupancy *occupancy = &replay->supply.occupancy;
    if (scene->verdict.ruling.traced || (cause != CAUSE_IMPOSSIBLE_REQUEST &&
                                         (cause < CAUSE_RESOURCES || cause >= CAUSE_SCHEDULER)))
        return;
    g_autoptr(GArray) groups = ARRAY_NEW(struct idle_group);
    for (int node = 0; node < occupancy->node_count; node++) {
        struct idle_view view = {0};
        if (replay->site->kind_of[node] != NONE && !occupancy->nodes[node].tenant_count &&
            occupancy->nodes[node].status == NODE_UP && explain(scene, replay, entry, node, &view))
            g_array_append_val(nodes_of_group(groups, &view), node);
    }
    g_array_sort(groups, by_interest);
    ARRAY_FOREACH (struct idle_group, group, groups) {
        group->view.nodes = node_set_of(replay->history, group->nodes);
        if (scene->idle_count < SCENE_IDLE)
            scene->idle[scene->idle_count++] = group->view;
        g_array_unref(group->nodes);
    }
}
