#include "audit/replay/forecast.h"

#include "audit/replay/vector.h"

#include <stdlib.h>

struct search {
    struct forecast *forecast;
    const struct forecast_question *question;
    const struct shape *shape;
    struct node_range span;
    const uint32_t *room_at; /* for each node of the span */
};

void forecast_init(struct forecast *forecast, const struct occupancy *occupancy,
                   const struct plan *plan)
{
    guint nodes = (guint)occupancy->node_count;
    *forecast = (struct forecast){
        .occupancy = occupancy,
        .plan = plan,
        .ready_at = vector_new(occupancy->node_count),
        .scratch = vector_new(occupancy->node_count),
        .candidates = g_array_sized_new(FALSE, FALSE, sizeof(struct candidate), nodes),
        .chosen = g_array_new(FALSE, FALSE, sizeof(struct candidate)),
        .nodes = g_array_sized_new(FALSE, FALSE, sizeof(int), nodes),
    };
    room_times_init(&forecast->room_times, occupancy);
}

void forecast_clear(struct forecast *forecast)
{
    room_times_clear(&forecast->room_times);
    free(forecast->ready_at);
    free(forecast->scratch);
    g_array_unref(forecast->candidates);
    g_array_unref(forecast->chosen);
    g_array_unref(forecast->nodes);
}

void forecast_reset(struct forecast *forecast, int64_t now)
{
    forecast->now = now;
}

/* A job that is past its time limit is expected to end at any moment. */
static inline uint32_t not_before(uint32_t due, uint32_t now)
{
    return MAX(due, now + (due != 0));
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

/* Some times, on either side of another. */
struct sides {
    int by;
    uint32_t last_by, first_after;
};

VECTORISED static struct sides take_sides(const uint32_t *times, int count, uint32_t time)
{
    int by = 0;
    uint32_t last_by = 0;
    uint32_t first_after = UNLIMITED;
    for (int i = 0; i < count; i++) {
        uint32_t is_by = -(uint32_t)(times[i] <= time);
        by -= (int32_t)is_by;
        last_by = MAX(last_by, times[i] & is_by);
        first_after = MIN(first_after, times[i] | is_by);
    }
    return (struct sides){by, last_by, first_after};
}

VECTORISED static uint32_t earliest(const uint32_t *times, int count)
{
    uint32_t first = UNLIMITED;
    for (int i = 0; i < count; i++)
        first = MIN(first, times[i]);
    return first;
}

/* The first time in the period by which so many of the times have come, or NEVER. The search tries
 * the guess and its neighbour before it halves. */
static int64_t time_of_quorum(const uint32_t *times, int count, int quorum, struct period period,
                              int64_t guess)
{
    int64_t low = period.start;
    int64_t high = MIN(period.end, UNSET) + 1;
    int64_t beyond = high;
    if (quorum == 1)
        low = MAX(low, earliest(times, count));
    for (int guesses = guess ? 2 : 0; quorum > 1 && low < high; guesses--) {
        int64_t time = guesses > 0 ? CLAMP(guess, low, high - 1) : low + (high - low) / 2;
        struct sides sides = take_sides(times, count, (uint32_t)time);
        if (sides.by >= quorum)
            high = MAX(low, sides.last_by);
        if (sides.by <= quorum)
            low = sides.by == quorum ? high : sides.first_after;
    }
    return low < beyond ? low : NEVER;
}

VECTORISED static void copy_times(uint32_t *restrict to, const uint32_t *restrict from, int count,
                                  uint32_t now)
{
    for (int i = 0; i < count; i++)
        to[i] = not_before(from[i], now);
}

/* A job that meets the first stint, and fits no gap, must wait for the last. */
VECTORISED static void pass_bookings(uint32_t *restrict times, uint32_t *const outlines[OUTLINES],
                                     struct node_range span, uint32_t seconds)
{
    const uint32_t *first_from = outlines[OUTLINE_FIRST_FROM] + span.first;
    const uint32_t *first_until = outlines[OUTLINE_FIRST_UNTIL] + span.first;
    const uint32_t *last_until = outlines[OUTLINE_LAST_UNTIL] + span.first;
    const uint32_t *widest_gap = outlines[OUTLINE_WIDEST_GAP] + span.first;
    for (int i = 0; i < span.count; i++) {
        uint32_t until = MAX(first_until[i], last_until[i] & -(uint32_t)(seconds >= widest_gap[i]));
        times[i] = MAX(times[i], until & -(uint32_t)(times[i] + seconds >= first_from[i]));
    }
}

VECTORISED static void pass_barrier(uint32_t *times, int count, uint32_t from, uint32_t until)
{
    for (int i = 0; i < count; i++)
        times[i] = MAX(times[i], until & -(uint32_t)(times[i] >= from));
}

/* A first, quick answer for each node. list_ready() tests those that come into question. */
static void estimate_ready(const struct search *search)
{
    struct forecast *forecast = search->forecast;
    const struct forecast_question *question = search->question;
    const struct domain *domain = search->shape->domain;
    const struct plan *plan = forecast->plan;
    int first = search->span.first;
    copy_times(forecast->ready_at, search->room_at, search->span.count, (uint32_t)forecast->now);
    if (plan->bookings->len && question->rank >= plan->stints_for)
        pass_bookings(forecast->ready_at, plan->outlines, search->span,
                      (uint32_t)search->shape->seconds);
    for (int r = 0; r < domain->range_count && (question->kinds || question->barriers->len); r++) {
        uint32_t *times = forecast->ready_at + (domain->ranges[r].first - first);
        int kind = search->shape->site->kind_of[domain->ranges[r].first];
        if (question->kinds && !bitset_has(question->kinds, kind))
            pass_barrier(times, domain->ranges[r].count, 0, UNLIMITED);
        ARRAY_FOREACH (const struct barrier, barrier, question->barriers)
            if (bitset_has(barrier->kinds, kind))
                pass_barrier(times, domain->ranges[r].count,
                             (uint32_t)CLAMP(barrier->period.start - search->shape->seconds + 1, 0,
                                             UNLIMITED),
                             (uint32_t)MIN(barrier->period.end, UNLIMITED));
    }
}

/* Lists the nodes that are ready by `time` and free from then on, and puts off those that are not.
 */
static void list_ready(const struct search *search, int64_t time)
{
    struct forecast *forecast = search->forecast;
    const int32_t *chain_of = forecast->plan->chain_of;
    bool unhindered = !search->question->barriers->len;
    int *nodes = ARRAY_DATA(forecast->nodes, int);
    const int *kind_of = search->shape->site->kind_of;
    int ready = vector_select(forecast->ready_at, search->span.count, 0, (uint32_t)time, nodes);
    guint count = 0;
    int asked = NONE;
    int64_t gap = time;
    for (int i = 0; i < ready; i++) {
        int node = search->span.first + nodes[i];
        if (asked == NONE || chain_of[node] != chain_of[asked] || kind_of[node] != kind_of[asked])
            gap = unhindered && !chain_of[node] ? time : next_gap(search, node, time);
        asked = node;
        if (gap == time)
            nodes[count++] = node;
        else
            forecast->ready_at[nodes[i]] = (uint32_t)MIN(gap, UNLIMITED);
    }
    forecast->nodes->len = count;
}

/* Of the listed nodes keeps those that have room first; of equals, the lowest. */
static void keep_earliest(const struct search *search, int64_t time)
{
    struct forecast *forecast = search->forecast;
    int *nodes = ARRAY_DATA(forecast->nodes, int);
    int count = (int)forecast->nodes->len;
    int quorum = search->shape->request.min_nodes;
    if (count == quorum)
        return;
    for (int i = 0; i < count; i++)
        forecast->scratch[i] =
            not_before(search->room_at[nodes[i] - search->span.first], (uint32_t)forecast->now);
    int64_t bar = time_of_quorum(forecast->scratch, count, quorum,
                                 (struct period){forecast->now, time}, time);
    int at_bar = quorum - (bar ? take_sides(forecast->scratch, count, (uint32_t)bar - 1).by : 0);
    forecast->nodes->len = 0;
    for (int i = 0; i < count; i++)
        if (forecast->scratch[i] < bar || (forecast->scratch[i] == bar && at_bar-- > 0))
            nodes[forecast->nodes->len++] = nodes[i];
}

static int64_t start_by_counting(const struct search *search)
{
    struct forecast *forecast = search->forecast;
    struct period period = search->question->horizon;
    int quorum = search->shape->request.min_nodes;
    if (!search->question->again)
        estimate_ready(search);
    for (int64_t guess = search->question->guess;; guess = period.start) {
        period.start =
            time_of_quorum(forecast->ready_at, search->span.count, quorum, period, guess);
        if (period.start == NEVER)
            return NEVER;
        list_ready(search, period.start);
        if ((int)forecast->nodes->len >= quorum) {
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
    while (gone < state->tenant_count &&
           not_before(state->tenants[gone].due, (uint32_t)forecast->now) <= time)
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
    /* Most of the times that are tried are too early for any node. */
    if (earliest(forecast->ready_at, search->span.count) > time)
        return false;
    for (int at = 0; at < search->span.count; at++) {
        int node = search->span.first + at;
        if (forecast->ready_at[at] > time || next_gap(search, node, time) != time)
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
    estimate_ready(search);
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
    struct search search = {forecast, question, shape, domain_span(domain),
                            room_times_of(&forecast->room_times, shape)};
    return shape->is_flexible || shape->needs_placing || question->layout != LAYOUT_ANY
               ? start_by_placing(&search)
               : start_by_counting(&search);
}
