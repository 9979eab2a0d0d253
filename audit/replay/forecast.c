#include "audit/replay/forecast.h"

#include "audit/replay/vector.h"

#include <string.h>

enum { CHUNK = 32 };

struct search {
    struct forecast *forecast;
    const struct forecast_question *question;
    const struct shape *shape;
    int first, count; /* the span of nodes that holds the domain */
};

void forecast_init(struct forecast *forecast, const struct occupancy *occupancy,
                   const struct plan *plan)
{
    guint nodes = (guint)occupancy->node_count;
    *forecast = (struct forecast){
        .occupancy = occupancy,
        .plan = plan,
        .room_at = g_new(uint32_t, nodes),
        .ready_at = g_new(uint32_t, nodes),
        .candidates = g_array_sized_new(FALSE, FALSE, sizeof(struct candidate), nodes),
        .chosen = g_array_new(FALSE, FALSE, sizeof(struct candidate)),
        .nodes = g_array_sized_new(FALSE, FALSE, sizeof(int), nodes),
    };
}

void forecast_clear(struct forecast *forecast)
{
    g_free(forecast->room_at);
    g_free(forecast->ready_at);
    g_array_unref(forecast->candidates);
    g_array_unref(forecast->chosen);
    g_array_unref(forecast->nodes);
}

void forecast_reset(struct forecast *forecast, int64_t now)
{
    forecast->now = now;
    forecast->shape = NULL;
}

/* A job that is past its time limit is expected to end at any moment. */
static uint32_t due_of(const struct forecast *forecast, const struct tenant *tenant)
{
    return (uint32_t)MAX(tenant->due, forecast->now + 1);
}

static bool is_simple(const struct occupancy *occupancy, const struct shape *shape)
{
    return shape->is_plain && shape->view == PLAIN_VIEW && !occupancy->tracks_users;
}

/* For a plain shape: what may stay allocated on a node of this kind while the job has room. */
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

static uint32_t simple_room_time(const struct forecast *forecast, int node,
                                 const int32_t slack[RESOURCES])
{
    const struct node_state *state = &forecast->occupancy->nodes[node];
    int32_t cpus = state->used[RESOURCE_CPU] - slack[RESOURCE_CPU];
    int32_t memory = state->used[RESOURCE_MEM] - slack[RESOURCE_MEM];
    int32_t gpus = state->used[RESOURCE_GPU] - slack[RESOURCE_GPU];
    int gone = 0;
    for (; gone < state->tenant_count && (cpus > 0 || memory > 0 || gpus > 0); gone++) {
        const struct tenant *tenant = &state->tenants[gone];
        cpus -= tenant->pauses ? 0 : tenant->cpus;
        memory -= tenant->memory;
        gpus -= tenant->gpus;
    }
    return gone ? due_of(forecast, &state->tenants[gone - 1]) : (uint32_t)forecast->now;
}

static uint32_t room_time(const struct forecast *forecast, const struct shape *shape, int node)
{
    const struct node_state *state = &forecast->occupancy->nodes[node];
    for (int gone = 0; gone <= state->tenant_count; gone++) {
        struct room room;
        occupancy_room(forecast->occupancy, node, shape->view, gone, &room);
        if (shape_offer(shape, &room).cpus)
            return gone ? due_of(forecast, &state->tenants[gone - 1]) : (uint32_t)forecast->now;
    }
    return UNLIMITED;
}

VECTORISED static void copy_empty_times(uint32_t *restrict to, const uint32_t *restrict from,
                                        int count, uint32_t now)
{
    for (int i = 0; i < count; i++)
        to[i] = MAX(from[i], now + (from[i] != 0));
}

/* For consecutive nodes of one kind. */
static void fill_room_times(struct forecast *forecast, const struct shape *shape, int first,
                            int end)
{
    const struct occupancy *occupancy = forecast->occupancy;
    int32_t slack[RESOURCES];
    bool simple = is_simple(occupancy, shape);
    if (simple && !find_slack(shape, occupancy_kind(occupancy, first), slack))
        return;
    if (simple && slack[RESOURCE_CPU] == 0 && !occupancy->history->pauses->len) {
        copy_empty_times(forecast->room_at + first, occupancy->empty_at + first, end - first,
                         (uint32_t)forecast->now);
        return;
    }
    for (int node = first; node < end; node++)
        if (occupancy->empty_at[node] != UNLIMITED)
            forecast->room_at[node] =
                simple ? simple_room_time(forecast, node, slack) : room_time(forecast, shape, node);
}

static void find_room_times(const struct search *search)
{
    struct forecast *forecast = search->forecast;
    const struct domain *domain = search->shape->domain;
    if (forecast->shape == search->shape)
        return;
    forecast->shape = search->shape;
    memset(forecast->room_at + search->first, 0xff, (size_t)search->count * sizeof(uint32_t));
    for (const struct node_range *range = domain->ranges;
         range < domain->ranges + domain->range_count; range++)
        fill_room_times(forecast, search->shape, range->first, range->first + range->count);
}

/* The earliest time from `time` on at which the job meets no booking or barrier on the node. */
static int64_t next_gap(const struct search *search, int node, int64_t time)
{
    const struct forecast_question *question = search->question;
    int32_t chain = search->forecast->plan->chain_of[node];
    int kind = search->shape->site->kind_of[node];
    if (question->kinds && !bitset_has(question->kinds, kind))
        return UNLIMITED;
    for (int64_t tried = NONE; tried != time;) {
        tried = time = chain ? plan_next_gap(search->forecast->plan, chain, time,
                                             search->shape->seconds, question->rank)
                             : time;
        ARRAY_FOREACH (const struct barrier, barrier, question->barriers)
            if (time < barrier->period.end &&
                time + search->shape->seconds > barrier->period.start &&
                bitset_has(barrier->kinds, kind))
                time = barrier->period.end;
    }
    return time;
}

VECTORISED static int count_by(const uint32_t *times, int count, uint32_t time)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += times[i] <= time;
    return found;
}

VECTORISED static uint32_t earliest(const uint32_t *times, int count)
{
    uint32_t first = UNLIMITED;
    for (int i = 0; i < count; i++)
        first = MIN(first, times[i]);
    return first;
}

/* The first time in the period by which enough nodes are ready, or NEVER. */
static int64_t time_of_quorum(const struct search *search, struct period period)
{
    const uint32_t *times = search->forecast->ready_at + search->first;
    int quorum = search->shape->request.min_nodes;
    int64_t low = MAX(period.start, earliest(times, search->count));
    int64_t high = MIN(period.end, UNSET);
    if (low > high || (quorum > 1 && count_by(times, search->count, (uint32_t)high) < quorum))
        return NEVER;
    while (quorum > 1 && low < high) {
        int64_t middle = low + (high - low) / 2;
        if (count_by(times, search->count, (uint32_t)middle) >= quorum)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Lists the nodes that are ready by `time` and free from then on, and puts off those that are not.
 */
static void list_ready(const struct search *search, int64_t time)
{
    struct forecast *forecast = search->forecast;
    const int32_t *chain_of = forecast->plan->chain_of;
    bool unhindered = !search->question->kinds && !search->question->barriers->len;
    int *nodes = ARRAY_DATA(forecast->nodes, int);
    int count = 0;
    for (int from = search->first, end = from + search->count; from < end; from += CHUNK) {
        if (earliest(forecast->ready_at + from, MIN(CHUNK, end - from)) > time)
            continue;
        for (int node = from; node < MIN(from + CHUNK, end); node++) {
            if (forecast->ready_at[node] > time)
                continue;
            int64_t gap = unhindered && !chain_of[node] ? time : next_gap(search, node, time);
            if (gap == time)
                nodes[count++] = node;
            else
                forecast->ready_at[node] = (uint32_t)MIN(gap, UNLIMITED);
        }
    }
    forecast->nodes->len = (guint)count;
}

/* Of the listed nodes keeps those that are ready first; of equals, the lowest. */
static void keep_earliest(const struct search *search, int64_t time)
{
    GArray *list = search->forecast->nodes;
    const uint32_t *ready_at = search->forecast->ready_at;
    int *nodes = ARRAY_DATA(list, int);
    int quorum = search->shape->request.min_nodes;
    if ((int)list->len == quorum)
        return;
    int64_t bar = time_of_quorum(search, (struct period){search->forecast->now, time});
    int at_bar = quorum - count_by(ready_at + search->first, search->count, (uint32_t)bar - 1);
    guint kept = 0;
    for (guint i = 0; i < list->len; i++)
        if (ready_at[nodes[i]] < bar || (ready_at[nodes[i]] == bar && at_bar-- > 0))
            nodes[kept++] = nodes[i];
    list->len = kept;
}

static int64_t start_by_counting(const struct search *search)
{
    struct forecast *forecast = search->forecast;
    struct period period = search->question->horizon;
    memcpy(forecast->ready_at + search->first, forecast->room_at + search->first,
           (size_t)search->count * sizeof(uint32_t));
    ARRAY_FOREACH (const int, node, forecast->plan->booked) {
        uint32_t *ready = &forecast->ready_at[*node];
        if (*node >= search->first && *node < search->first + search->count &&
            *ready <= period.end) {
            int64_t gap = next_gap(search, *node, *ready);
            *ready = (uint32_t)MIN(gap, UNLIMITED);
        }
    }
    for (;;) {
        period.start = time_of_quorum(search, period);
        if (period.start == NEVER)
            return NEVER;
        list_ready(search, period.start);
        if ((int)forecast->nodes->len >= search->shape->request.min_nodes) {
            keep_earliest(search, period.start);
            return period.start;
        }
    }
}

static struct offer offer_at(const struct search *search, int node, int64_t time)
{
    const struct forecast *forecast = search->forecast;
    const struct node_state *state = &forecast->occupancy->nodes[node];
    struct room room;
    int gone = 0;
    if (!search->shape->is_flexible && !search->shape->total_gres)
        return (struct offer){search->shape->request.min_cpus, 0};
    while (gone < state->tenant_count && due_of(forecast, &state->tenants[gone]) <= time)
        gone++;
    occupancy_room(forecast->occupancy, node, search->shape->view, gone, &room);
    return shape_offer(search->shape, &room);
}

static bool place_at(const struct search *search, int64_t time)
{
    struct forecast *forecast = search->forecast;
    const struct shape *shape = search->shape;
    struct candidate *candidates = ARRAY_DATA(forecast->candidates, struct candidate);
    bool first_will_do = !shape->needs_placing && search->question->layout == LAYOUT_ANY;
    int64_t weight = 0;
    int count = 0;
    for (int node = search->first; node < search->first + search->count; node++) {
        if (forecast->room_at[node] > time || next_gap(search, node, time) != time)
            continue;
        candidates[count] = (struct candidate){node, offer_at(search, node, time)};
        weight += shape_weight(shape, candidates[count++].offer);
        if (first_will_do && weight >= shape_quorum(shape))
            break;
    }
    return weight >= shape_quorum(shape) &&
           layout_find(shape, search->question->layout, candidates, count, forecast->chosen, NULL);
}

/* Doubles the wait until the job can be placed, then halves back to backfill's resolution. */
static int64_t start_by_placing(const struct search *search)
{
    struct forecast *forecast = search->forecast;
    struct period horizon = search->question->horizon;
    int64_t grain = MAX(1, search->shape->site->cluster->scheduler.bf_resolution);
    int64_t low = horizon.start;
    int64_t high = low;
    for (int64_t step = grain; !place_at(search, high); step *= 2) {
        if (high >= horizon.end)
            return NEVER;
        low = high;
        high = MIN(horizon.end, (high + step) / grain * grain + grain - 1);
    }
    while (high / grain - low / grain > 1) {
        int64_t middle = (low / grain + high / grain) / 2 * grain + grain - 1;
        *(place_at(search, middle) ? &high : &low) = middle;
    }
    /* Only a successful placement changes what is chosen. */
    forecast->nodes->len = 0;
    ARRAY_FOREACH (const struct candidate, chosen, forecast->chosen)
        g_array_append_val(forecast->nodes, chosen->node);
    return high;
}

int64_t forecast_start(struct forecast *forecast, const struct forecast_question *question)
{
    const struct shape *shape = question->shape;
    const struct domain *domain = shape->domain;
    if (!domain->range_count)
        return NEVER;
    const struct node_range *last = &domain->ranges[domain->range_count - 1];
    struct search search = {forecast, question, shape, domain->ranges->first,
                            last->first + last->count - domain->ranges->first};
    find_room_times(&search);
    return shape->is_flexible || shape->needs_placing || question->layout != LAYOUT_ANY
               ? start_by_placing(&search)
               : start_by_counting(&search);
}
