#include "audit/tally/stranding.h"

#include "audit/tally/waits.h"

#include <math.h>

struct culprits {
    struct stranding found;
    double excess[RESOURCES], largest;
    const struct run *counted;
};

struct group_survey {
    struct culprits by_habit[HABITS];
    double excess[RESOURCES]; /* of all jobs, shown or not */
};

struct survey {
    const struct tally *tally;
    const bool *spared;
    struct group_survey *groups;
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

static void blame(const struct survey *survey, const struct run *run, const struct kind *kind,
                  enum habit habit, enum resource resource, double node_seconds)
{
    struct group_survey *group = &survey->groups[kind->group];
    struct culprits *culprits = &group->by_habit[habit];
    const struct job_record *job = run_shown(survey->tally, run);
    group->excess[resource] += node_seconds * kind->size[resource];
    if (!job || survey->spared[run->partition])
        return;
    culprits->excess[resource] += node_seconds * kind->size[resource];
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
    double node_seconds = (double)run_seconds(history, run) * piece->node_count;
    double cpus = fmin(1, (double)piece->cpus / MAX(kind->size[RESOURCE_CPU], 1));
    double memory = site->cluster->memory_is_consumed
                        ? fmin(1, (double)piece->memory / MAX(kind->size[RESOURCE_MEM], 1))
                        : 0;
    double gpus = kind->size[RESOURCE_GPU] ? (double)piece->gpus / kind->size[RESOURCE_GPU] : 1;
    enum habit habit = piece->gpus ? HABIT_MUCH_PER_GPU : HABIT_NO_GPU;
    if (memory > cpus) {
        enum habit of_memory = memory_habit(history_request(history, history->request_of[run->job]),
                                            site->partitions[run->partition].config);
        blame(survey, run, kind, of_memory, RESOURCE_CPU, (memory - cpus) * node_seconds);
        habit = of_memory == HABIT_NO_MEMORY_SIZE ? of_memory : habit;
    }
    if (MAX(cpus, memory) > gpus)
        blame(survey, run, kind, habit, RESOURCE_GPU, (MAX(cpus, memory) - gpus) * node_seconds);
}

static void weigh_run(const struct survey *survey, const struct run *run)
{
    const struct history *history = survey->tally->history;
    const struct site *site = history_site_at(history, MAX(run->start, history->window.start));
    for (uint32_t i = run[0].first_piece; i < run[1].first_piece; i++)
        if (site->kind_of[history_piece(history, i)->first_node] != NONE)
            weigh_piece(survey, site, run, history_piece(history, i));
}

static void divide(struct group_survey *group, int number, const struct ledger *ledger,
                   GArray *rows)
{
    for (enum habit habit = 0; habit < HABITS; habit++) {
        struct stranding *found = &group->by_habit[habit].found;
        headcount_finish(&found->who);
        found->group = number;
        found->habit = habit;
        for (int r = 0; r < RESOURCES; r++)
            found->stranded[r] = (uint64_t)round(
                group->by_habit[habit].excess[r] *
                fmin(1, (double)ledger->seconds[r][CLASS_STRANDED] / fmax(group->excess[r], 1)));
        if (found->stranded[RESOURCE_CPU] || found->stranded[RESOURCE_GPU])
            g_array_append_val(rows, *found);
    }
}

GArray *strandings_of(const struct tally *tally, const GArray *groups, const bool *spared)
{
    const struct history *history = tally->history;
    GArray *rows = ARRAY_NEW(struct stranding);
    g_autofree struct group_survey *surveyed = g_new0(struct group_survey, groups->len);
    for (uint32_t i = 0; i < history_run_count(history) && groups->len; i++)
        if (run_seconds(history, history_run(history, i)))
            weigh_run(&(struct survey){tally, spared, surveyed}, history_run(history, i));
    for (guint i = 0; i < groups->len; i++)
        divide(&surveyed[i], (int)i, &g_array_index(groups, struct recap_group, i).capacity, rows);
    return rows;
}
