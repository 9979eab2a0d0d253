#include "audit/infer/lookahead.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/runs.h"

struct load {
    uint32_t time;
    int32_t cpus, memory;
};

struct floor {
    const struct node_list *nodes;
    int32_t cpus, memory;
};

struct pass {
    const struct history *history;
    GArray **of_node;
    int64_t (*held)[2];
};

static void follow_nodes(struct lookahead *lookahead, const struct history *history,
                         const struct node_list *list)
{
    const struct node_range *ranges = node_list_ranges(history, list);
    for (uint32_t r = 0; r < list->range_count; r++)
        for (int node = ranges[r].first; node < ranges[r].first + ranges[r].count; node++)
            if (!lookahead->of_node[node])
                lookahead->of_node[node] = g_array_new(FALSE, FALSE, sizeof(struct load));
}

static void count_floor(struct pass *pass, const struct floor *floor, int sign, uint32_t time)
{
    const struct node_range *ranges =
        floor->nodes ? node_list_ranges(pass->history, floor->nodes) : NULL;
    for (uint32_t r = 0; ranges && r < floor->nodes->range_count; r++) {
        for (int node = ranges[r].first; node < ranges[r].first + ranges[r].count; node++) {
            int64_t *held = pass->held[node];
            held[0] += sign * floor->cpus;
            held[1] += sign * floor->memory;
            struct load load = {time, (int32_t)MIN(held[0], INT32_MAX),
                                (int32_t)MIN(held[1], INT32_MAX)};
            if (sign > 0 && pass->of_node[node])
                g_array_append_val(pass->of_node[node], load);
        }
    }
}

void lookahead_init(struct lookahead *lookahead, const struct history *history,
                    lookahead_floor *floor_of, void *context)
{
    int count = history_node_count(history);
    bool any = false;
    *lookahead = (struct lookahead){g_new0(GArray *, count), count};
    for (uint32_t j = 0; j < history->records->jobs->len; j++) {
        if (!request_is_flexible(history_request(history, history->request_of[j])))
            continue;
        const struct node_list *list =
            node_list_of_text(history, records_job(history->records, j)->nodelist);
        if (list && list->node_count > 1) {
            follow_nodes(lookahead, history, list);
            any = true;
        }
    }
    if (!any)
        return;

    g_autofree struct floor *floors = g_new0(struct floor, history->runs->len);
    struct pass pass = {history, lookahead->of_node, g_malloc0_n((gsize)count, sizeof *pass.held)};
    for (uint32_t number = 0, end = 0; number < history_run_count(history); number++) {
        const struct run *run = history_run(history, number);
        struct floor *floor = &floors[number];
        runs_fetch_starts(history, number);
        for (; timed_at(history->ends, end) <= run->start; end++)
            count_floor(&pass, &floors[timed_item(history->ends, end)], -1, 0);
        if (run->end > run->start)
            floor->nodes =
                node_list_of_text(history, records_job(history->records, run->job)->nodelist);
        if (floor->nodes)
            floor_of(context, run, floor->nodes->node_count, &floor->cpus, &floor->memory);
        count_floor(&pass, floor, 1, run->start);
    }
    g_free(pass.held);
}

void lookahead_clear(struct lookahead *lookahead)
{
    for (int node = 0; node < lookahead->node_count; node++)
        g_clear_pointer(&lookahead->of_node[node], g_array_unref);
    g_free(lookahead->of_node);
}

void lookahead_peak(const struct lookahead *lookahead, int node, const struct run *run,
                    int64_t *cpus, int64_t *memory)
{
    const GArray *array = lookahead->of_node[node];
    *cpus = *memory = 0;
    if (!array)
        return;
    const struct load *loads = ARRAY_DATA(array, struct load);
    guint low = 0;
    BISECT(low, array->len, loads[at].time < run->start);
    for (; low < array->len && loads[low].time < run->end; low++) {
        *cpus = MAX(*cpus, loads[low].cpus);
        *memory = MAX(*memory, loads[low].memory);
    }
}
