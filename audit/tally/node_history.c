#include "audit/tally/node_history.h"

#include "audit/replay/node_events.h"

#include <string.h>

struct follower {
    struct occupancy occupancy;
    struct node_stretch *open; /* for each node; its start is NONE while the node is absent */
    GArray *touched;
    void (*visit)(const struct node_stretch *stretch, void *context);
    void *context;
};

static void touch(void *context, int node)
{
    struct follower *follower = context;
    g_array_append_val(follower->touched, node);
}

static void end_stretch(struct follower *follower, int node, int64_t time)
{
    struct node_stretch *open = &follower->open[node];
    open->period.end = time;
    if (open->period.start != NONE && open->period.start < time)
        follower->visit(open, follower->context);
}

static void look_at(struct follower *follower, int node, int64_t time)
{
    const struct node_state *state = &follower->occupancy.nodes[node];
    struct node_stretch *open = &follower->open[node];
    struct node_stretch next = {node,
                                {state->status == NODE_ABSENT ? NONE : time, 0},
                                state->status == NODE_DOWN || state->status == NODE_FUTURE,
                                {0}};
    /* Like sinfo, this shows no more than the node has, however often its cores are shared. */
    for (int r = 0; r < RESOURCES && state->tenant_count; r++)
        next.allocated[r] =
            MIN(state->used[r], occupancy_kind(&follower->occupancy, node)->size[r]);
    if (open->down == next.down && (open->period.start == NONE) == (next.period.start == NONE) &&
        memcmp(open->allocated, next.allocated, sizeof next.allocated) == 0)
        return;
    end_stretch(follower, node, time);
    *open = next;
}

static void follow_site(struct follower *follower, const struct history *history,
                        struct period period)
{
    struct node_events events;
    occupancy_init(&follower->occupancy, history, period.start);
    node_events_init(&events, &follower->occupancy, period.start);
    node_events_apply(&events, period.start, &(struct node_listener){0});
    for (int node = 0; node < history_node_count(history); node++)
        look_at(follower, node, period.start);
    for (int64_t time = 0; (time = node_events_next(&events)) < period.end;) {
        node_events_apply(&events, time, &(struct node_listener){follower, touch, NULL});
        ARRAY_FOREACH (const int, node, follower->touched)
            look_at(follower, *node, time);
        follower->touched->len = 0;
    }
    occupancy_clear(&follower->occupancy);
}

void node_history_visit(const struct history *history, struct period period,
                        void (*visit)(const struct node_stretch *stretch, void *context),
                        void *context)
{
    int count = history_node_count(history);
    struct follower follower = {.open = g_new0(struct node_stretch, count),
                                .touched = ARRAY_NEW(int),
                                .visit = visit,
                                .context = context};
    for (int node = 0; node < count; node++)
        follower.open[node].period.start = NONE;
    for (int64_t start = period.start; start < period.end;) {
        int64_t end = MIN(period.end, history_site_end(history, history_site_at(history, start)));
        follow_site(&follower, history, (struct period){start, end});
        start = end;
    }
    for (int node = 0; node < count; node++)
        end_stretch(&follower, node, period.end);
    g_array_unref(follower.touched);
    g_free(follower.open);
}
