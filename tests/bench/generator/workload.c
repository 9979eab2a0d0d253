#include "tests/bench/generator/workload.h"

#include "tests/bench/generator/people.h"
#include "tests/bench/generator/requests.h"

#include <math.h>

/* One kind of work. Run times are stretched until it offers its partition that load. */
static const struct stream {
    const char *partition, *department;
    request_form *form;
    double share, load; /* of all jobs, and of the partition's capacity */
    double arrays;      /* the chance that a submission is an array */
} streams[] = {
    {"batch", NULL, request_threads, 0.40, 0.27, 0.10},
    {"batch", "biology", request_threads, 0.13, 0.06, 0.20},
    {"batch", NULL, request_parallel, 0.03, 0.47, 0},
    {"batch", NULL, request_excess_memory, 0.0002, 0, 0},
    {"serial", NULL, request_serial, 0.17, 0.74, 0.10},
    {"gpu", NULL, request_gpus, 0.06, 0.52, 0.03},
    {"gpu", "computing", request_gpus, 0.03, 0.24, 0.10},
    {"bigmem", NULL, request_much_memory, 0.008, 0.55, 0},
    {"physics", "physics", request_parallel, 0.004, 0.35, 0},
    {"preempt", NULL, request_threads, 0.168, 0.30, 0.20},
};

/* Busiest in the early afternoon, and quiet at night and at the weekend. From 0 to 1. */
static double activity(int64_t time)
{
    double sun = (1 + cos(2 * G_PI * (double)(time % DAY - 14 * HOUR) / DAY)) / 2;
    bool weekend = (time / DAY + 3) % 7 >= 5;
    return (0.15 + 0.85 * sun * sun) * (weekend ? 0.45 : 1);
}

static int64_t draw_time(struct world *world)
{
    int length = (int)(world->span.end - world->span.start);
    for (;;) {
        int64_t time = world->span.start + world_between(world, 0, length - 1);
        if (world_chance(world, activity(time)))
            return time;
    }
}

/* As likely to fall in one decade as in another. */
static double draw_magnitude(struct world *world, double low, double high)
{
    return low * pow(high / low, g_rand_double(world->random));
}

static struct submission *add(struct world *world, const char *partition, int64_t time, int owner,
                              int tasks)
{
    struct submission submission = {
        .submit = time,
        .eligible = time,
        .give_up = NEVER,
        .partition = &world->cluster->partitions[cluster_find_partition(world->cluster, partition)],
        .owner = owner,
        .tasks = tasks,
        .line = g_string_new("sbatch"),
    };
    if (!submission.partition->is_default)
        g_string_append_printf(submission.line, " -p %s", partition);
    g_array_append_val(world->submissions, submission);
    return &g_array_index(world->submissions, struct submission, world->submissions->len - 1);
}

static void finish_line(struct submission *submission)
{
    GString *line = submission->line;
    int minutes = submission->time_limit / MINUTE;
    g_string_append_printf(line, " -t %d:%02d:00", minutes / 60, minutes % 60);
    if (submission->tasks > 1)
        g_string_append_printf(line, " --array=0-%d", submission->tasks - 1);
    if (submission->throttle)
        g_string_append_printf(line, "%%%d", submission->throttle);
    if (submission->eligible > submission->submit)
        g_string_append_printf(line, " --begin=now+%d",
                               (int)(submission->eligible - submission->submit));
    g_string_append_printf(line, " %s.sh", submission->name);
}

static int longest_limit(const struct submission *submission)
{
    return (int)submission->partition->max_time * MINUTE;
}

/* People ask for a round time well above what they need, or for all that is allowed. */
static int draw_time_limit(struct world *world, const struct submission *submission)
{
    static const int round[] = {30 * MINUTE, HOUR,      2 * HOUR, 4 * HOUR,
                                8 * HOUR,    12 * HOUR, DAY,      2 * DAY};
    double wanted = submission->run_time * draw_magnitude(world, 1.2, 6);
    if (world_chance(world, 0.001))
        return longest_limit(submission) + 2 * DAY;
    if (world_chance(world, 0.08))
        return longest_limit(submission);
    for (size_t i = 0; i < G_N_ELEMENTS(round); i++)
        if (round[i] >= wanted)
            return MIN(round[i], longest_limit(submission));
    return longest_limit(submission);
}

/* The nodes that one task takes up, by the resource of which it needs the greatest share. */
static double footprint(const struct world *world, const struct submission *submission)
{
    const struct node *node = &world->cluster->nodes[submission->partition->nodes[0]];
    const struct need *need = &submission->need;
    double memory = (double)need->mem_per_node * need->nodes + need->mem_per_cpu * need->cpus;
    double gpus = (double)need->gpus_per_node * need->nodes;
    return fmax(fmax((double)need->cpus / node->cpus, memory / node->memory),
                gpus / (double)MAX(1, node_gres_count(node, "gpu", NULL)));
}

/* Several rounds, because run times that reach the partition's limit stop growing. */
static void stretch(const struct world *world, struct submission *first, size_t count, double load)
{
    double target =
        load * first->partition->node_count * (double)(world->span.end - world->span.start);
    for (int round = 0; round < 6; round++) {
        double work = 0;
        for (size_t i = 0; i < count; i++)
            work += footprint(world, &first[i]) * first[i].tasks * first[i].run_time;
        for (size_t i = 0; i < count; i++)
            first[i].run_time =
                CLAMP(first[i].run_time * target / work, 10, 0.7 * longest_limit(first));
    }
}

static int add_everyday(struct world *world, const struct stream *stream)
{
    int tasks = world_chance(world, stream->arrays) ? (int)draw_magnitude(world, 4, 200) : 1;
    int64_t time = draw_time(world);
    struct submission *submission =
        add(world, stream->partition, time, people_pick(world, stream->department), tasks);
    stream->form(world, submission);
    submission->run_time = draw_magnitude(world, 2 * MINUTE, tasks > 1 ? 3 * HOUR : 12 * HOUR);
    if (tasks > 40 && world_chance(world, 0.15))
        submission->throttle = 20;
    if (world_chance(world, 0.02))
        submission->eligible += world_between(world, 1, 8) * HOUR;
    submission->give_up = submission->eligible + (int64_t)draw_magnitude(world, DAY, 10 * DAY);
    return tasks;
}

static void add_stream(struct world *world, const struct stream *stream)
{
    const struct shape *shape = world->shape;
    double wanted =
        stream->share * shape->jobs * (shape->seconds + shape->warm_up) / shape->seconds;
    guint before = world->submissions->len;
    for (int jobs = 0; jobs < wanted;)
        jobs += add_everyday(world, stream);
    struct submission *first = &g_array_index(world->submissions, struct submission, before);
    size_t count = world->submissions->len - before;
    if (stream->load > 0)
        stretch(world, first, count, stream->load);
    for (size_t i = 0; i < count; i++)
        first[i].time_limit = draw_time_limit(world, &first[i]);
}

static void add_distinct_jobs(struct world *world)
{
    for (int i = 0; i < world->shape->distinct_jobs; i++) {
        int64_t time = world->window.start + world_between(world, 0, HOUR);
        struct submission *submission = add(world, "batch", time, people_pick(world, NULL), 1);
        request_task(submission, world_between(world, 4, 32), 2000 + i);
        submission->time_limit = world_between(world, 8 * 60, 48 * 60) * MINUTE;
        submission->run_time = submission->time_limit / 2.0;
    }
}

static void add_giant_array(struct world *world)
{
    struct submission *submission =
        add(world, "batch", world->window.start + HOUR, people_pick(world, "astronomy"),
            world->shape->giant_array_tasks);
    request_task(submission, 1, 2048);
    submission->time_limit = 30 * MINUTE;
    submission->run_time = 4 * MINUTE;
}

static int by_submit_time(const void *a, const void *b)
{
    return COMPARE(((const struct submission *)a)->submit, ((const struct submission *)b)->submit);
}

void workload_create(struct world *world)
{
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        add_stream(world, &streams[i]);
    add_distinct_jobs(world);
    if (world->shape->giant_array_tasks)
        add_giant_array(world);
    ARRAY_FOREACH (struct submission, submission, world->submissions)
        finish_line(submission);
    g_array_sort(world->submissions, by_submit_time);
}
