#include "audit/tally/stranding.h"

#include "audit/tally/waits.h"

#include <math.h>

/* Excess is counted in such parts of a CPU or GPU, as whole numbers that sum exactly. */
enum { PARTS = 1 << 16 };

/* One for each hour, and one more. A run adds its rate from its start and takes it off from its
 * end, so it costs the same however long it is. */
struct excess {
    int64_t within[RESOURCES];  /* part-seconds in the rest of this hour */
    int64_t onwards[RESOURCES]; /* parts in all later hours */
};

struct culprits {
    struct stranding found;
    struct excess *excess; /* NULL if there is none */
    double largest;
    const struct run *counted;
};

struct group_survey {
    struct culprits by_habit[HABITS];
    struct excess *excess; /* of all jobs, shown or not */
};

struct survey {
    const struct tally *tally;
    const bool *spared;
    struct group_survey *groups;
    int64_t first_hour;
    int hours;
};

static enum habit memory_habit(const struct request *request, const struct partition *partition)
{
    if (request->no_memory_size)
        return HABIT_NO_MEMORY_SIZE;
    bool by_default = partition && request->memory &&
                      ((request->memory_form == MEMORY_PER_CPU &&
                        request->memory == partition->def_mem_per_cpu) ||
                       (request->memory_form == MEMORY_PER_NODE &&
                        request->memory == partition->def_mem_per_node));
    return by_default ? HABIT_DEFAULT_MEMORY : HABIT_MUCH_MEMORY;
}

static void add_excess(const struct survey *survey, struct excess **excess, const struct run *run,
                       enum resource resource, int64_t parts)
{
    struct period window = survey->tally->history->window;
    int64_t edges[] = {MAX(run->start, window.start), MIN(run->end, window.end)};
    if (!*excess)
        *excess = g_new0(struct excess, survey->hours + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++, parts = -parts) {
        int64_t offset = edges[i] - survey->first_hour;
        (*excess)[offset / HOUR].within[resource] += parts * (HOUR - offset % HOUR);
        (*excess)[offset / HOUR].onwards[resource] += parts;
    }
}

/* Leaves each hour's whole excess in `within`. */
static void settle(struct excess *excess, int hours)
{
    for (int r = 0; excess && r < RESOURCES; r++) {
        int64_t parts = 0;
        for (int hour = 0; hour < hours; hour++) {
            excess[hour].within[r] += parts * HOUR;
            parts += excess[hour].onwards[r];
        }
    }
}

/* `nodes` is how many nodes' worth of the resource the run strands. */
static void blame(const struct survey *survey, const struct run *run, const struct kind *kind,
                  enum habit habit, enum resource resource, double nodes)
{
    struct group_survey *group = &survey->groups[kind->group];
    struct culprits *culprits = &group->by_habit[habit];
    const struct job_record *job = run_shown(survey->tally, run);
    int64_t parts = (int64_t)(nodes * kind->size[resource] * PARTS + 0.5);
    double node_seconds = nodes * (double)run_seconds(survey->tally->history, run);
    add_excess(survey, &group->excess, run, resource, parts);
    if (!job || survey->spared[run->partition])
        return;
    add_excess(survey, &culprits->excess, run, resource, parts);
    culprits->found.node_size = kind->size;
    headcount_add(&culprits->found.who, job->user, culprits->counted != run);
    culprits->counted = run;
    if (node_seconds > culprits->largest) {
        culprits->largest = node_seconds;
        culprits->found.example = run;
    }
}

static void weigh_piece(const struct survey *survey, const struct site *site, const struct run *run,
                        const struct piece *piece)
{
    const struct history *history = survey->tally->history;
    const struct kind *kind = &site->kinds[site->kind_of[piece->first_node]];
    double cpus = fmin(1, (double)piece->cpus / MAX(kind->size[RESOURCE_CPU], 1));
    double memory = site->cluster->memory_is_consumed
                        ? fmin(1, (double)piece->memory / MAX(kind->size[RESOURCE_MEM], 1))
                        : 0;
    double gpus = kind->size[RESOURCE_GPU] ? (double)piece->gpus / kind->size[RESOURCE_GPU] : 1;
    enum habit habit = piece->gpus ? HABIT_MUCH_PER_GPU : HABIT_NO_GPU;
    if (memory > cpus) {
        enum habit of_memory = memory_habit(history_request(history, history->request_of[run->job]),
                                            site->partitions[run->partition].config);
        blame(survey, run, kind, of_memory, RESOURCE_CPU, (memory - cpus) * piece->node_count);
        habit = of_memory == HABIT_NO_MEMORY_SIZE ? of_memory : habit;
    }
    if (MAX(cpus, memory) > gpus)
        blame(survey, run, kind, habit, RESOURCE_GPU,
              (MAX(cpus, memory) - gpus) * piece->node_count);
}

static void weigh_run(const struct survey *survey, const struct run *run)
{
    const struct history *history = survey->tally->history;
    const struct site *site = history_site_at(history, MAX(run->start, history->window.start));
    for (uint32_t i = run[0].first_piece; i < run[1].first_piece; i++)
        if (site->kind_of[history_piece(history, i)->first_node] != NONE)
            weigh_piece(survey, site, run, history_piece(history, i));
}

static void divide(const struct survey *survey, const struct capacity_hour *stranded)
{
    struct group_survey *group = &survey->groups[stranded->group];
    int64_t hour = (stranded->hour - survey->first_hour) / HOUR;
    int r = stranded->resource;
    for (struct culprits *culprits = group->by_habit; culprits < group->by_habit + HABITS;
         culprits++) {
        if (!culprits->excess || !culprits->excess[hour].within[r])
            continue;
        double per_part =
            fmin(1.0 / PARTS, (double)stranded->seconds / (double)group->excess[hour].within[r]);
        struct stranding *found = &culprits->found;
        if (!found->hours)
            found->hours = g_malloc0_n((gsize)survey->hours, sizeof *found->hours);
        found->hours[hour][r] =
            (uint64_t)round((double)culprits->excess[hour].within[r] * per_part);
        found->stranded[r] += found->hours[hour][r];
    }
}

static void clear_stranding(void *item)
{
    g_free(((struct stranding *)item)->hours);
}

/* Frees the group's survey. */
static void add_rows(struct group_survey *group, int number, GArray *rows)
{
    for (enum habit habit = 0; habit < HABITS; habit++) {
        struct stranding *found = &group->by_habit[habit].found;
        headcount_finish(&found->who);
        found->group = number;
        found->habit = habit;
        if (found->stranded[RESOURCE_CPU] || found->stranded[RESOURCE_GPU])
            g_array_append_val(rows, *found);
        else
            clear_stranding(found);
        g_free(group->by_habit[habit].excess);
    }
    g_free(group->excess);
}

GArray *strandings_of(const struct tally *tally, const GArray *groups, const bool *spared)
{
    const struct history *history = tally->history;
    GArray *rows = ARRAY_NEW(struct stranding);
    g_autofree struct group_survey *surveyed = g_new0(struct group_survey, groups->len);
    struct survey survey = {tally, spared, surveyed, tally_hour(history, history->window.start),
                            tally_hour_count(history)};
    g_array_set_clear_func(rows, clear_stranding);
    for (uint32_t i = 0; i < history_run_count(history) && groups->len; i++)
        if (run_seconds(history, history_run(history, i)))
            weigh_run(&survey, history_run(history, i));
    for (guint i = 0; i < groups->len; i++) {
        settle(surveyed[i].excess, survey.hours);
        for (enum habit habit = 0; habit < HABITS; habit++)
            settle(surveyed[i].by_habit[habit].excess, survey.hours);
    }
    ARRAY_FOREACH (const struct capacity_hour, hour, tally->capacity)
        if (hour->class_number == CLASS_STRANDED)
            divide(&survey, hour);
    for (guint i = 0; i < groups->len; i++)
        add_rows(&surveyed[i], (int)i, rows);
    return rows;
}
