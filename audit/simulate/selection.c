#include "audit/simulate/selection.h"

#include "audit/simulate/preference.h"
#include "audit/simulate/ticket.h"

struct search {
    struct controller *controller;
    const struct ticket *ticket;
    const struct shape *shape;
    struct off_limits off_limits;
    int view;
    bool first_will_do; /* only whether enough nodes exist is asked */
    int64_t weight;
    bool hindered; /* a node was passed over that another asker might get */
};

bool selection_preempts(const struct controller *controller, const struct shape *shape)
{
    const struct view *view = views_get(&controller->occupancy.views, shape->view);
    return view->tier || view->qos != NONE;
}

static struct offer offer_of(const struct search *search, int node, int kind)
{
    struct room room;
    occupancy_room(&search->controller->occupancy, node, search->view, 0, &room);
    if (search->ticket->withheld)
        room.free[RESOURCE_CPU] = MAX(0, room.free[RESOURCE_CPU] - search->ticket->withheld[kind]);
    return shape_offer(search->shape, &room);
}

static bool has_enough(const struct search *search)
{
    return search->weight >= shape_quorum(search->shape);
}

/* Unless its jobs may yield, a node on which more than this is in use has no room. */
static void find_most_used(const struct shape *shape, const struct kind *kind,
                           int32_t most[RESOURCES])
{
    for (int r = 0; r < RESOURCES; r++)
        most[r] = shape->least[r] ? kind->size[r] - shape->least[r] : INT32_MAX;
    if (shape->whole & WHOLE_CPUS)
        most[RESOURCE_CPU] = 0;
    if (!shape->site->cluster->memory_is_consumed)
        most[RESOURCE_MEM] = INT32_MAX;
}

static void search_range(struct search *search, const struct node_range *range, int kind)
{
    const struct controller *controller = search->controller;
    const struct shape *shape = search->shape;
    const struct plan *plan = search->off_limits.plan;
    const uint64_t *nodes = search->view == PLAIN_VIEW ? controller->open : controller->usable;
    int32_t most_used[RESOURCES];
    find_most_used(shape, &shape->site->kinds[kind], most_used);
    int end = range->first + range->count;
    for (int node = bitset_next(nodes, end, range->first); node < end;
         node = bitset_next(nodes, end, node + 1)) {
        const struct node_state *state = &controller->occupancy.nodes[node];
        bool too_full = (state->used[RESOURCE_CPU] > most_used[RESOURCE_CPU]) |
                        (state->used[RESOURCE_MEM] > most_used[RESOURCE_MEM]) |
                        (state->used[RESOURCE_GPU] > most_used[RESOURCE_GPU]);
        if (too_full && (search->view == PLAIN_VIEW || !state->yielding))
            continue;
        struct offer offer = offer_of(search, node, kind);
        if (!offer.cpus)
            continue;
        if (plan && plan->chain_of[node] &&
            plan_first_holder(plan, plan->chain_of[node], shape->seconds) != LAST_RANK) {
            search->hindered = true;
            continue;
        }
        g_array_index(controller->candidates, struct candidate, controller->candidates->len++) =
            (struct candidate){node, offer};
        search->weight += shape_weight(shape, offer);
        if (search->first_will_do && has_enough(search))
            return;
    }
}

/* Fills controller.candidates, and returns whether they could be enough. */
static bool gather(struct search *search)
{
    const struct domain *domain = search->shape->domain;
    search->controller->candidates->len = 0;
    search->weight = 0;
    for (int r = 0; r < domain->range_count && !(search->first_will_do && has_enough(search));
         r++) {
        int kind = search->shape->site->kind_of[domain->ranges[r].first];
        if ((search->ticket->kinds && !bitset_has(search->ticket->kinds, kind)) ||
            (search->off_limits.kinds && bitset_has(search->off_limits.kinds, kind)))
            search->hindered = true;
        else
            search_range(search, &domain->ranges[r], kind);
    }
    return has_enough(search);
}

static bool find(struct controller *controller, const struct ticket *ticket,
                 struct off_limits off_limits, GArray *chosen)
{
    const struct shape *shape = &ticket->class->shape;
    /* Within one plan, and until something comes free, a class only loses nodes. */
    bool same_as_class = off_limits.plan && !ticket->kinds && !ticket->withheld;
    if (ticket->class->no_room_in == controller->releases ||
        (same_as_class && ticket->class->held_in == controller->releases + controller->plans))
        return false;
    enum layout layout = ticket_layout(controller, ticket);
    struct search search = {
        .controller = controller,
        .ticket = ticket,
        .shape = shape,
        .off_limits = off_limits,
        /* Slurm preempts only where idle resources will not do. */
        .view = chosen && selection_preempts(controller, shape) ? PLAIN_VIEW : shape->view,
        .first_will_do = !chosen && !shape->needs_placing && layout == LAYOUT_ANY,
        .hindered = ticket->withheld,
    };
    for (;; search.view = shape->view) {
        bool enough = gather(&search);
        if (enough && chosen && layout == LAYOUT_ANY)
            preference_sort(controller, shape, controller->candidates);
        if (enough &&
            (search.first_will_do ||
             layout_find(shape, layout, ARRAY_DATA(controller->candidates, struct candidate),
                         (int)controller->candidates->len, chosen, NULL)))
            return true;
        if (search.view != shape->view)
            continue;
        if (!enough && !search.hindered)
            ticket->class->no_room_in = controller->releases;
        if (!enough && same_as_class)
            ticket->class->held_in = controller->releases + controller->plans;
        return false;
    }
}

bool selection_exists(struct controller *controller, const struct ticket *ticket,
                      struct off_limits off_limits)
{
    return find(controller, ticket, off_limits, NULL);
}

bool selection_make(struct controller *controller, const struct ticket *ticket,
                    struct off_limits off_limits)
{
    return find(controller, ticket, off_limits, controller->chosen);
}
