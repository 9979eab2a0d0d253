#include "audit/replay/node_events.h"

#include "audit/infer/runs.h"

enum run_event { RUN_STARTS, RUN_ENDS, RUN_PAUSES, RUN_RESUMES };

void node_events_init(struct node_events *events, struct occupancy *occupancy, int64_t time)
{
    *events = (struct node_events){.occupancy = occupancy,
                                   .next_end = timed_after(occupancy->history->ends, time)};
}

static bool announce(const struct node_events *events, const struct node_listener *listener,
                     int node)
{
    if (events->occupancy->site->kind_of[node] == NONE)
        return false;
    if (listener->will_change)
        listener->will_change(listener->context, node);
    return true;
}

static void apply_run(struct node_events *events, const struct node_listener *listener,
                      uint32_t number, enum run_event event)
{
    struct occupancy *occupancy = events->occupancy;
    const struct run *run = history_run(occupancy->history, number);
    for (uint32_t p = run[0].first_piece; p < run[1].first_piece; p++) {
        const struct piece *piece = history_piece(occupancy->history, p);
        struct tenant tenant = tenant_of(run, number, piece);
        for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++) {
            if (!announce(events, listener, node))
                continue;
            if (event == RUN_STARTS)
                occupancy_add(occupancy, node, &tenant);
            else if (event == RUN_ENDS)
                occupancy_remove(occupancy, node, number);
            else
                occupancy_pause(occupancy, node, number, event == RUN_PAUSES);
        }
    }
    if (listener->meter && (event == RUN_STARTS || event == RUN_ENDS)) {
        struct charge charge = charge_of_run(occupancy->history, run);
        meter_charge(listener->meter, &charge, event == RUN_STARTS ? 1 : -1);
    }
}

static int64_t next_start(const struct node_events *events)
{
    const struct history *history = events->occupancy->history;
    return events->next_run < history_run_count(history)
               ? history_run(history, events->next_run)->start
               : NEVER;
}

int64_t node_events_next(const struct node_events *events)
{
    const struct history *history = events->occupancy->history;
    int64_t run = MIN(next_start(events), timed_at(history->ends, events->next_end));
    int64_t other = MIN(timed_at(history->pauses, events->next_pause),
                        timed_at(history->outage_edges, events->next_edge));
    return MIN(run, other);
}

void node_events_apply(struct node_events *events, int64_t time,
                       const struct node_listener *listener)
{
    const struct history *history = events->occupancy->history;
    for (; timed_at(history->ends, events->next_end) <= time; events->next_end++) {
        runs_fetch_ends(history, events->next_end);
        apply_run(events, listener, timed_item(history->ends, events->next_end), RUN_ENDS);
    }
    for (; next_start(events) <= time; events->next_run++) {
        if (history_run(history, events->next_run)->end <= time)
            continue;
        runs_fetch_starts(history, events->next_run);
        apply_run(events, listener, events->next_run, RUN_STARTS);
    }
    for (; timed_at(history->pauses, events->next_pause) <= time; events->next_pause++) {
        uint32_t item = timed_item(history->pauses, events->next_pause);
        apply_run(events, listener, item / 2, item % 2 ? RUN_RESUMES : RUN_PAUSES);
    }
    for (; timed_at(history->outage_edges, events->next_edge) <= time; events->next_edge++) {
        uint32_t item = timed_item(history->outage_edges, events->next_edge);
        const struct outage *outage = &g_array_index(history->outages, struct outage, item / 2);
        if (announce(events, listener, outage->node))
            occupancy_outage(events->occupancy, outage->node, outage->status, item % 2 ? -1 : 1);
    }
}
