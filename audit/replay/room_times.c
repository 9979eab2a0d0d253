#include "audit/replay/room_times.h"

#include "audit/replay/vector.h"

#include <string.h>

enum { ROOM_TIMES_KEPT = 256 };

/* Plain shapes that need the same of a node share their times. */
struct times_key {
    const void *subject; /* the domain of a plain shape; else the shape */
    int32_t least[RESOURCES];
    int16_t whole, view;
};

struct kept_times {
    struct times_key key;
    uint32_t *times;
    uint32_t changes; /* of the occupancy, when they were last mended */
};

void room_times_init(struct room_times *times, const struct occupancy *occupancy)
{
    *times = (struct room_times){occupancy, g_new0(struct kept_times, ROOM_TIMES_KEPT),
                                 g_new(int, occupancy->node_count)};
}

void room_times_clear(struct room_times *times)
{
    for (int i = 0; i < ROOM_TIMES_KEPT; i++)
        g_free(times->kept[i].times);
    g_free(times->kept);
    g_free(times->scratch);
}

static bool is_simple(const struct occupancy *occupancy, const struct shape *shape)
{
    return shape->is_plain && views_get(&occupancy->views, shape->view)->jobs_per_core == 1 &&
           !occupancy->tracks_users;
}

/* For a simple shape: what may stay allocated on a node of this kind while the job has room. */
static bool find_slack(const struct shape *shape, const struct kind *kind, int32_t slack[RESOURCES])
{
    bool large_enough = true;
    for (int r = 0; r < RESOURCES; r++) {
        slack[r] = kind->size[r] - shape->least[r];
        large_enough &= slack[r] >= 0;
    }
    if (shape->whole & WHOLE_CPUS)
        slack[RESOURCE_CPU] = 0;
    if (shape->whole & WHOLE_MEMORY)
        slack[RESOURCE_MEM] = 0;
    if (!shape->site->cluster->memory_is_consumed)
        slack[RESOURCE_MEM] = INT32_MAX;
    return large_enough;
}

/* Backwards from the job that is due last, the first that leaves too little is the one in the way.
 */
static uint32_t simple_time(const struct occupancy *occupancy, int view, int node,
                            const int32_t slack[RESOURCES])
{
    const struct node_state *state = &occupancy->nodes[node];
    bool all_hold = view == PLAIN_VIEW || !state->yielding;
    int32_t cpus = 0;
    int32_t memory = 0;
    int32_t gpus = 0;
    for (int i = state->tenant_count; i-- > 0;) {
        const struct tenant *tenant = &state->tenants[i];
        enum grip grip =
            all_hold ? GRIP_ALL
                     : views_grip(&occupancy->views, view, tenant->partition, tenant->payer);
        if (grip == GRIP_NONE)
            continue;
        cpus += tenant->pauses || grip != GRIP_ALL ? 0 : tenant->cpus;
        memory += tenant->memory;
        gpus += tenant->gpus;
        if (cpus > slack[RESOURCE_CPU] || memory > slack[RESOURCE_MEM] ||
            gpus > slack[RESOURCE_GPU])
            return tenant->due;
    }
    return 0;
}

static uint32_t general_time(const struct occupancy *occupancy, const struct shape *shape, int node)
{
    const struct node_state *state = &occupancy->nodes[node];
    for (int gone = 0; gone <= state->tenant_count; gone++) {
        struct room room;
        occupancy_room(occupancy, node, shape->view, gone, &room);
        if (shape_offer(shape, &room).cpus)
            return gone ? state->tenants[gone - 1].due : 0;
    }
    return UNLIMITED;
}

/* For nodes of one kind, of which those changed from `changes` on are out of date. */
static void mend(const struct occupancy *occupancy, const struct shape *shape,
                 struct node_range range, uint32_t changes, uint32_t *times, int *scratch)
{
    int32_t slack[RESOURCES] = {0};
    bool simple = is_simple(occupancy, shape);
    if (simple && !find_slack(shape, occupancy_kind(occupancy, range.first), slack))
        return;
    if (simple && shape->view == PLAIN_VIEW && slack[RESOURCE_CPU] == 0 &&
        !occupancy->history->pauses->len) {
        memcpy(times, occupancy->empty_at + range.first, (size_t)range.count * sizeof *times);
        return;
    }
    int count = vector_select(occupancy->changed_in + range.first, range.count, changes, UINT32_MAX,
                              scratch);
    SPAN_FOREACH (const int, at, scratch, count) {
        int node = range.first + *at;
        times[*at] = occupancy->empty_at[node] == UNLIMITED ? UNLIMITED
                     : simple ? simple_time(occupancy, shape->view, node, slack)
                              : general_time(occupancy, shape, node);
    }
}

const uint32_t *room_times_of(struct room_times *times, const struct shape *shape)
{
    const struct occupancy *occupancy = times->occupancy;
    const struct domain *domain = shape->domain;
    struct node_range span = domain_span(domain);
    bool shared = shape->is_plain && !occupancy->tracks_users;
    struct times_key key = {
        shared ? (const void *)domain : shape, {0}, (int16_t)shape->whole, (int16_t)shape->view};
    uint64_t hash = (uintptr_t)key.subject + (uint64_t)shape->view;
    for (int r = 0; r < RESOURCES; r++) {
        key.least[r] = shape->least[r];
        hash = (hash + (uint32_t)key.least[r]) * UINT64_C(0x9e3779b97f4a7c15);
    }
    struct kept_times *kept = &times->kept[(hash >> 32) % ROOM_TIMES_KEPT];
    if (memcmp(&kept->key, &key, sizeof key) != 0) {
        *kept = (struct kept_times){key, g_renew(uint32_t, kept->times, span.count), 0};
        memset(kept->times, 0xff, (size_t)span.count * sizeof(uint32_t));
    }
    for (int r = 0; r < domain->range_count && kept->changes <= occupancy->changes; r++)
        mend(occupancy, shape, domain->ranges[r], kept->changes,
             kept->times + (domain->ranges[r].first - span.first), times->scratch);
    kept->changes = occupancy->changes + 1;
    return kept->times;
}
