#include "tests/bench/generator/requests.h"

enum { GIB = 1024 };

#define PICK(world, ...)                                                                           \
    pick(world, (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

static int pick(struct world *world, const int *choices, size_t count)
{
    return choices[world_between(world, 0, (int)count - 1)];
}

static const struct node *first_node(const struct world *world, const struct submission *submission)
{
    return &world->cluster->nodes[submission->partition->nodes[0]];
}

static void set_cpus(struct submission *submission, int nodes, int cpus, int least, int most)
{
    submission->need = (struct need){nodes, cpus, least, most, 0, 0, 0, NONE, NONE};
}

static void ask_memory(struct submission *submission, int memory)
{
    submission->mem_req = (uint64_t)(submission->need.mem_per_node = memory);
    g_string_append_printf(submission->line, " --mem=%d%s", memory % GIB ? memory : memory / GIB,
                           memory % GIB ? "M" : "G");
}

static void take_default_memory(const struct world *world, struct submission *submission)
{
    int per_cpu = submission->need.mem_per_cpu = submission->partition->def_mem_per_cpu;
    submission->mem_req = per_cpu ? MEM_PER_CPU | (uint64_t)per_cpu : 0;
    if (!per_cpu)
        submission->need.mem_per_node = first_node(world, submission)->memory;
}

static void ask_one_task(struct submission *submission, int cpus)
{
    set_cpus(submission, 1, cpus, cpus, cpus);
    g_string_append_printf(submission->line, " -c %d", cpus);
}

void request_task(struct submission *submission, int cpus, int memory)
{
    submission->name = "sweep";
    ask_one_task(submission, cpus);
    ask_memory(submission, memory);
}

static void name_a_node(struct world *world, struct submission *submission, bool wanted)
{
    const struct partition *partition = submission->partition;
    int node = partition->nodes[world_between(world, 0, partition->node_count - 1)];
    *(wanted ? &submission->need.named_node : &submission->need.excluded_node) = node;
    g_string_append_printf(submission->line, " -%c %s", wanted ? 'w' : 'x',
                           world->cluster->nodes[node].name);
}

void request_threads(struct world *world, struct submission *submission)
{
    int cpus = PICK(world, 1, 1, 2, 4, 4, 8, 8, 16, 32);
    submission->name = "analyse";
    ask_one_task(submission, cpus);
    if (world_chance(world, 0.4))
        take_default_memory(world, submission);
    else
        ask_memory(submission, cpus * GIB * PICK(world, 1, 2, 2, 4, 6));
    if (world_chance(world, 0.04))
        name_a_node(world, submission, submission->tasks == 1 && world_chance(world, 0.25));
}

void request_serial(struct world *world, struct submission *submission)
{
    submission->name = "fit";
    ask_one_task(submission, PICK(world, 1, 2, 2, 4));
    if (submission->tasks <= 10 && world_chance(world, 0.3))
        take_default_memory(world, submission);
    else
        ask_memory(submission, GIB * PICK(world, 2, 4, 8, 16));
}

void request_parallel(struct world *world, struct submission *submission)
{
    int size = first_node(world, submission)->cpus, form = world_between(world, 0, 9);
    int nodes = PICK(world, 1, 2, 2, 2, 4, 4, 8, 12);
    submission->name = "simulate";
    if (form < 7) {
        set_cpus(submission, nodes, nodes * size, size, size);
        g_string_append_printf(submission->line, " -N%d --ntasks-per-node=%d%s", nodes, size,
                               form < 2 ? " --exclusive" : "");
    } else if (form < 9) {
        set_cpus(submission, 2, size, 1, size);
        g_string_append_printf(submission->line, " -N2 -n%d", size);
    } else {
        set_cpus(submission, 0, PICK(world, 16, 48, 96), 1, size);
        g_string_append_printf(submission->line, " -n%d", submission->need.cpus);
    }
    take_default_memory(world, submission);
}

void request_gpus(struct world *world, struct submission *submission)
{
    int gpus = PICK(world, 1, 1, 1, 1, 1, 2, 2, 4), cpus = gpus * PICK(world, 4, 8, 8, 16);
    submission->name = "train";
    if (gpus == 4 && submission->tasks == 1 && world_chance(world, 0.4)) {
        set_cpus(submission, 2, 2 * cpus, cpus, cpus);
        g_string_append_printf(submission->line, " -N2 --ntasks-per-node=1 -c %d --gpus=8", cpus);
    } else {
        ask_one_task(submission, cpus);
        g_string_append_printf(submission->line, " %s%d",
                               world_chance(world, 0.5) ? "--gres=gpu:" : "-N1 --gpus=", gpus);
    }
    submission->need.gpus_per_node = gpus;
    ask_memory(submission, gpus * GIB * PICK(world, 32, 64, 64, 120));
}

void request_much_memory(struct world *world, struct submission *submission)
{
    int cpus = PICK(world, 4, 8, 16, 32);
    request_task(submission, cpus, GIB * PICK(world, 300, 300, 500, 750, 1400));
    submission->name = "assemble";
}

void request_excess_memory(struct world *world, struct submission *submission)
{
    request_task(submission, 16, (first_node(world, submission)->memory / GIB + 6) * GIB);
    submission->name = "assemble";
}
