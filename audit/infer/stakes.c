#include "audit/infer/stakes.h"

struct stake {
    struct loose_run *run;
    uint32_t piece;
    int node;
    int64_t least_cpus, least_memory; /* the least that was free on its node since it started */
};

struct loose_run {
    int grain, least;
    int64_t memory_per_cpu;
    bool is_tight; /* none of its nodes has had room all along */
    int count;
    struct stake stakes[];
};

/* With its run, since most are passed over for that alone. */
struct node_stake {
    const struct loose_run *run;
    struct stake *stake;
};

void stakes_init(struct stakes *stakes, struct history *history)
{
    int nodes = history_node_count(history);
    *stakes =
        (struct stakes){history, g_malloc0_n((gsize)nodes, sizeof *stakes->used),
                        g_new0(GArray *, nodes), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (int node = 0; node < nodes; node++)
        stakes->on_node[node] = ARRAY_NEW(struct node_stake);
}

void stakes_clear(struct stakes *stakes)
{
    for (int node = 0; node < history_node_count(stakes->history); node++)
        g_array_unref(stakes->on_node[node]);
    g_hash_table_unref(stakes->of_run);
    g_free(stakes->on_node);
    g_free(stakes->used);
}

int64_t stakes_free(const struct stakes *stakes, const struct site *site, int node,
                    enum resource resource)
{
    if (site->kind_of[node] == NONE ||
        (resource == RESOURCE_MEM && !site->cluster->memory_is_consumed))
        return INT32_MAX;
    return site->kinds[site->kind_of[node]].size[resource] - stakes->used[node][resource];
}

static struct piece *piece_of(const struct stakes *stakes, const struct stake *stake)
{
    return &ARRAY_DATA(stakes->history->pieces, struct piece)[stake->piece];
}

void stakes_count(struct stakes *stakes, uint32_t number, int sign, bool cpus_only)
{
    const struct run *run = history_run(stakes->history, number);
    for (uint32_t p = run[0].first_piece; p < run[1].first_piece; p++) {
        const struct piece *piece = history_piece(stakes->history, p);
        for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++) {
            stakes->used[node][RESOURCE_CPU] += sign * piece->cpus;
            stakes->used[node][RESOURCE_MEM] += cpus_only ? 0 : sign * piece->memory;
            stakes->used[node][RESOURCE_GPU] += cpus_only ? 0 : sign * piece->gpus;
        }
    }
}

void stakes_note(struct stakes *stakes, const struct site *site, int node)
{
    ARRAY_FOREACH (const struct node_stake, at, stakes->on_node[node]) {
        struct stake *stake = at->stake;
        stake->least_cpus = MIN(stake->least_cpus, stakes_free(stakes, site, node, RESOURCE_CPU));
        stake->least_memory =
            MIN(stake->least_memory, stakes_free(stakes, site, node, RESOURCE_MEM));
    }
}

void stakes_open(struct stakes *stakes, const struct site *site, uint32_t number, int grain,
                 int least)
{
    const struct run *run = history_run(stakes->history, number);
    const struct piece *first = history_piece(stakes->history, run->first_piece);
    int count = (int)(run[1].first_piece - run[0].first_piece);
    struct loose_run *loose = g_malloc(sizeof *loose + (size_t)count * sizeof(struct stake));
    loose->grain = grain;
    loose->least = least;
    loose->memory_per_cpu =
        run->flags & RUN_MEMORY_PER_CPU ? first->memory / MAX(1, first->cpus) : 0;
    loose->is_tight = false;
    loose->count = count;
    for (int i = 0; i < count; i++) {
        int node = first[i].first_node;
        loose->stakes[i] =
            (struct stake){loose, run->first_piece + (uint32_t)i, node, INT32_MAX, INT32_MAX};
        g_array_prepend_vals(stakes->on_node[node], &(struct node_stake){loose, &loose->stakes[i]},
                             1);
        stakes_note(stakes, site, node);
    }
    g_hash_table_insert(stakes->of_run, GUINT_TO_POINTER(number), loose);
}

void stakes_close(struct stakes *stakes, uint32_t number)
{
    struct loose_run *loose = g_hash_table_lookup(stakes->of_run, GUINT_TO_POINTER(number));
    for (int i = 0; loose && i < loose->count; i++) {
        GArray *list = stakes->on_node[loose->stakes[i].node];
        guint place = 0;
        while (g_array_index(list, struct node_stake, place).stake != &loose->stakes[i])
            place++;
        g_array_remove_index(list, place);
    }
    g_hash_table_remove(stakes->of_run, GUINT_TO_POINTER(number));
}

static void resize(struct stakes *stakes, struct stake *stake, int64_t cpus)
{
    struct piece *piece = piece_of(stakes, stake);
    int64_t memory = cpus * stake->run->memory_per_cpu;
    piece->cpus = (uint16_t)(piece->cpus + cpus);
    piece->memory += (int32_t)memory;
    piece->doubt = (uint16_t)CLAMP(piece->doubt + cpus, 0, UINT16_MAX);
    stakes->used[piece->first_node][RESOURCE_CPU] += cpus;
    stakes->used[piece->first_node][RESOURCE_MEM] += memory;
    /* The move reaches back to the run's start, and so takes from every stake's past as well. */
    ARRAY_FOREACH (const struct node_stake, at, stakes->on_node[stake->node]) {
        at->stake->least_cpus -= MAX(0, cpus);
        at->stake->least_memory -= MAX(0, memory);
    }
    if (cpus < 0) {
        stake->least_cpus -= cpus;
        stake->least_memory -= memory;
        stake->run->is_tight = false;
    }
}

/* How hard a move is tried. Each step is taken only where the one before falls short. */
enum effort {
    EFFORT_DIRECT,  /* to nodes that had room all along */
    EFFORT_CHAINED, /* to nodes from which another run's CPUs can be moved */
    EFFORT_PRESENT, /* to nodes that have room now, whatever was estimated for their past */
    EFFORTS
};

struct move {
    struct stakes *stakes;
    const struct site *site;
    enum effort effort;
};

static void vacate(struct move move, int node, int64_t cpus, int64_t memory,
                   const struct loose_run *but);

static int64_t cpus_within(const struct loose_run *run, int64_t cpus, int64_t memory)
{
    return run->memory_per_cpu && cpus * run->memory_per_cpu > memory
               ? MIN(cpus, memory / run->memory_per_cpu)
               : cpus;
}

static inline int64_t room_for(struct move move, struct stake *to, int64_t wanted)
{
    if (move.effort == EFFORT_DIRECT)
        return cpus_within(to->run, MIN(wanted, to->least_cpus), to->least_memory);
    int64_t cpus = stakes_free(move.stakes, move.site, to->node, RESOURCE_CPU);
    int64_t memory = stakes_free(move.stakes, move.site, to->node, RESOURCE_MEM);
    if (move.effort == EFFORT_PRESENT)
        return cpus_within(to->run, MIN(wanted, cpus), memory);
    vacate((struct move){move.stakes, move.site, EFFORT_DIRECT}, to->node,
           cpus - to->least_cpus + wanted,
           memory - to->least_memory + wanted * to->run->memory_per_cpu, to->run);
    int64_t gained = stakes_free(move.stakes, move.site, to->node, RESOURCE_CPU) - cpus;
    to->least_cpus += gained;
    to->least_memory += stakes_free(move.stakes, move.site, to->node, RESOURCE_MEM) - memory;
    to->run->is_tight &= !gained;
    return cpus_within(to->run, MIN(wanted, to->least_cpus), to->least_memory);
}

static void move_away(struct move move, struct stake *from, int64_t wanted)
{
    struct loose_run *run = from->run;
    wanted = (wanted + run->grain - 1) / run->grain * run->grain;
    const struct piece *piece = piece_of(move.stakes, from);
    for (int i = 0; i < run->count && (wanted = MIN(wanted, piece->cpus - run->least)) > 0; i++) {
        struct stake *to = &run->stakes[i];
        int64_t cpus = to == from ? 0 : room_for(move, to, wanted);
        if (cpus < run->grain)
            continue;
        cpus -= cpus % run->grain;
        resize(move.stakes, from, -cpus);
        resize(move.stakes, to, cpus);
        wanted -= cpus;
    }
    if (move.effort == EFFORT_DIRECT && wanted >= run->grain)
        run->is_tight = room_for(move, from, run->grain) < run->grain;
}

static void vacate(struct move move, int node, int64_t cpus, int64_t memory,
                   const struct loose_run *but)
{
    ARRAY_FOREACH (const struct node_stake, at, move.stakes->on_node[node]) {
        if (at->run == but || (at->run->is_tight && move.effort == EFFORT_DIRECT))
            continue;
        struct stake *stake = at->stake;
        int64_t per_cpu = stake->run->memory_per_cpu;
        int64_t lacking = cpus - stakes_free(move.stakes, move.site, node, RESOURCE_CPU);
        int64_t memory_lacking = memory - stakes_free(move.stakes, move.site, node, RESOURCE_MEM);
        if (per_cpu && memory_lacking > 0)
            lacking = MAX(lacking, (memory_lacking + per_cpu - 1) / per_cpu);
        if (lacking > 0)
            move_away(move, stake, lacking);
    }
}

void stakes_make_room(struct stakes *stakes, const struct site *site, int node, int64_t cpus,
                      int64_t memory, bool must)
{
    for (enum effort effort = 0; effort < EFFORTS; effort++)
        if (effort != EFFORT_CHAINED || must)
            vacate((struct move){stakes, site, effort}, node, cpus, memory, NULL);
}
