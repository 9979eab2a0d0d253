#include "audit/advice/node_map.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/reservations.h"
#include "audit/model/hostlist.h"
#include "audit/replay/occupancy.h"

enum { AFTERMATH = 8 }; /* of the wait, this part is added after it */

struct mapping {
    const struct history *history;
    const struct site *site;
    struct node_map *map;
    int *row_of; /* for each node, or NONE */
    double size[MAP_ROWS][RESOURCES], nodes[MAP_ROWS];
    double memory[MAP_ROWS][MAP_COLUMNS];
    uint64_t visited; /* the rows of a hostlist */
};

static bool is_in_partition(const struct mapping *mapping, int node)
{
    int kind = mapping->site->kind_of[node];
    return mapping->site->described && kind != NONE &&
           bitset_has(mapping->site->partitions[mapping->map->partition].kinds, kind);
}

static void lay_out_rows(struct mapping *mapping)
{
    struct node_map *map = mapping->map;
    int count = history_node_count(mapping->history);
    for (int node = 0; node < count; node++)
        map->node_count += is_in_partition(mapping, node);
    int in_row = MAX(1, (map->node_count + MAP_ROWS - 1) / MAP_ROWS);
    for (int node = 0, seen = 0; node < count; node++) {
        int row = mapping->row_of[node] = is_in_partition(mapping, node) ? seen++ / in_row : NONE;
        if (row == NONE)
            continue;
        if (row == map->row_count)
            map->rows[map->row_count++].first_node = node;
        map->rows[row].last_node = node;
        mapping->nodes[row]++;
        for (int r = 0; r < RESOURCES; r++)
            mapping->size[row][r] += mapping->site->kinds[mapping->site->kind_of[node]].size[r];
    }
}

static void spread(const struct node_map *map, double *columns, struct period period, double share)
{
    double scale = MAP_COLUMNS / (double)period_seconds(map->period);
    double from = (double)(MAX(period.start, map->period.start) - map->period.start) * scale;
    double to = (double)(MIN(period.end, map->period.end) - map->period.start) * scale;
    for (int column = (int)MIN(from, MAP_COLUMNS); column < MAP_COLUMNS && column < to; column++)
        columns[column] += share * (MIN(to, column + 1) - MAX(from, column));
}

/* Returns the rows on which it ran. */
static uint64_t follow_run(struct mapping *mapping, const struct run *run, bool count)
{
    struct period period = {run->start, run->end};
    uint64_t rows = 0;
    for (uint32_t p = run[0].first_piece; p < run[1].first_piece; p++) {
        const struct piece *piece = history_piece(mapping->history, p);
        for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++) {
            int row = mapping->row_of[node];
            rows |= row == NONE ? 0 : UINT64_C(1) << row;
            if (row == NONE || !count)
                continue;
            spread(mapping->map, mapping->map->rows[row].used, period,
                   piece->cpus / MAX(1, mapping->size[row][RESOURCE_CPU]));
            spread(mapping->map, mapping->memory[row], period,
                   piece->memory / MAX(1, mapping->size[row][RESOURCE_MEM]));
        }
    }
    return rows;
}

static void mark(struct mapping *mapping, struct map_mark added)
{
    added.period.start = MAX(added.period.start, mapping->map->period.start);
    added.period.end = MIN(added.period.end, mapping->map->period.end);
    if (added.rows && period_seconds(added.period) > 0)
        g_array_append_val(mapping->map->marks, added);
}

static void mark_run(struct mapping *mapping, enum mark_kind kind, uint32_t number)
{
    const struct run *run = history_run(mapping->history, number);
    mark(mapping, (struct map_mark){
                      kind, run->job, {run->start, run->end}, follow_run(mapping, run, false)});
}

static void mark_holders(struct mapping *mapping, const struct holders *holders)
{
    for (int i = 0; i < holders->named_count; i++)
        mark_run(mapping, MARK_BLOCKER, holders->named[i].run);
}

static void visit_node(const char *name, void *context)
{
    struct mapping *mapping = context;
    int node = node_number(mapping->history, name);
    if (node != NONE && mapping->row_of[node] != NONE)
        mapping->visited |= UINT64_C(1) << mapping->row_of[node];
}

static uint64_t rows_of(struct mapping *mapping, const char *hostlist)
{
    mapping->visited = 0;
    hostlist_visit(hostlist, visit_node, mapping, NULL);
    return mapping->visited;
}

static void mark_blockers(struct mapping *mapping, const struct episode *episode)
{
    const struct history *history = mapping->history;
    const struct scene *scene = &episode->scene;
    const struct rival *rival = &scene->rival;
    struct period spell =
        (scene->time == episode->main->longest->period.start ? episode->main->longest
                                                             : episode_last_spell(episode))
            ->period;
    mark_holders(mapping, &scene->limit_holders);
    if (scene->verdict.ruling.cause == CAUSE_RESOURCES ||
        scene->verdict.ruling.detail == DETAIL_CONTIGUOUS)
        mark_holders(mapping, &scene->crowd.holders);
    for (int i = 0; i < scene->unit_count; i++)
        mark_holders(mapping, &scene->units[i].holders);
    if (rival->known && rival->awaited != NONE)
        mark_run(mapping, MARK_BLOCKER, (uint32_t)rival->awaited);
    if (rival->kept.count)
        mark(mapping,
             (struct map_mark){MARK_KEPT, rival->job, spell, rows_of(mapping, rival->kept.names)});
    if (scene->reservation != NONE) {
        text_id nodes = history_reservation(history, scene->reservation)->record->nodelist;
        mark(mapping, (struct map_mark){MARK_RESERVED, 0, spell,
                                        rows_of(mapping, records_text(history->records, nodes))});
    }
}

static void fill(struct mapping *mapping, uint32_t job)
{
    const struct history *history = mapping->history;
    struct node_map *map = mapping->map;
    for (uint32_t r = 0; r < history_run_count(history); r++) {
        const struct run *run = history_run(history, r);
        if (run->start < map->period.end && run->end > map->period.start)
            follow_run(mapping, run, true);
        if (run->job == job)
            mark_run(mapping, MARK_SELF, r);
    }
    ARRAY_FOREACH (const struct outage, outage, history->outages) {
        int row = mapping->row_of[outage->node];
        if (row != NONE && !status_in_service(outage->status))
            spread(map, map->rows[row].down, outage->period, 1 / mapping->nodes[row]);
    }
    for (int row = 0; row < map->row_count; row++)
        for (int column = 0; column < MAP_COLUMNS; column++)
            map->rows[row].used[column] =
                MAX(map->rows[row].used[column], mapping->memory[row][column]);
}

struct node_map *node_map_create(const struct history *history, const struct episode *episode)
{
    if (!episode->main)
        return NULL;
    struct node_map *map = g_new0(struct node_map, 1);
    g_autofree int *row_of = g_new(int, history_node_count(history) + 1);
    g_autofree struct mapping *mapping = g_new0(struct mapping, 1);
    int64_t start = MAX(episode->period.start, history->window.start);
    int64_t end = episode->period.end + (episode->period.end - start) / AFTERMATH + 1;
    map->period = (struct period){start, MIN(end, history->window.end)};
    map->partition =
        (episode->has_scene ? &episode->scene.verdict : &episode->main->longest->verdict)
            ->facts.partition;
    map->marks = ARRAY_NEW(struct map_mark);
    mapping->history = history;
    mapping->site = history_site_at(history, episode->period.end - 1);
    mapping->map = map;
    mapping->row_of = row_of;
    lay_out_rows(mapping);
    if (episode->has_scene)
        mark_blockers(mapping, episode);
    fill(mapping, episode->job);
    return map;
}

void node_map_destroy(struct node_map *map)
{
    if (map)
        g_array_unref(map->marks);
    g_free(map);
}
