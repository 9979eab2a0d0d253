#include "audit/tally/comparison.h"

#include "audit/tally/tally.h"

struct task {
    struct proposal proposal;
    struct schedule_options options;
    int threads;
};

static void *project(void *argument)
{
    const struct task *task = argument;
    struct projection *projection = g_new0(struct projection, 1);
    struct schedule *schedule = projection->schedule =
        schedule_create(task->proposal.workload, task->proposal.cluster, task->options);
    projection->history =
        history_create(schedule->records, schedule->clusters, schedule->records->window);
    struct tally *tally = tally_create(
        projection->history, &(struct tally_options){.min_interval = NEVER,
                                                     .threads = task->threads,
                                                     .replay = {task->options.plan_depth}});
    ARRAY_FOREACH (const struct waiting_hour, hour, tally->waiting)
        projection->by_cause[hour->cause] += hour->seconds;
    tally_destroy(tally);
    return projection;
}

static void projection_destroy(struct projection *projection)
{
    history_destroy(projection->history);
    schedule_destroy(projection->schedule);
    g_free(projection);
}

static void find_casualties(struct comparison *comparison, guint rows)
{
    for (uint32_t row = 0; row < rows; row++) {
        enum flaw before = comparison->baseline->schedule->flaws[row];
        enum flaw after = comparison->changed->schedule->flaws[row];
        struct casualty casualty = {row, DETAIL_CPU + (after - FLAW_CPU)};
        comparison->impossible_in_baseline += before != FLAW_NONE;
        if (after && !before)
            g_array_append_val(comparison->casualties, casualty);
    }
}

struct comparison *comparison_create(const struct history *recorded, struct proposal baseline,
                                     const struct proposal *changed,
                                     struct schedule_options options, int threads)
{
    struct comparison *comparison = g_new0(struct comparison, 1);
    int each = changed ? (threads + 1) / 2 : threads;
    struct task first = {baseline, options, each};
    struct task second = {changed ? *changed : baseline, options, each};
    GThread *thread = changed && threads > 1 ? g_thread_new("changed", project, &second) : NULL;
    comparison->baseline = project(&first);
    comparison->changed = thread    ? g_thread_join(thread)
                          : changed ? project(&second)
                                    : comparison->baseline;
    comparison->casualties = ARRAY_NEW(struct casualty);
    comparison->changes = g_ptr_array_new_with_free_func(g_free);
    find_casualties(comparison, baseline.workload->errands->len);
    standings_init(&comparison->standings);
    standings_add(&comparison->standings, SCENARIO_RECORDED, recorded);
    standings_add(&comparison->standings, SCENARIO_BASELINE, comparison->baseline->history);
    standings_add(&comparison->standings, SCENARIO_CHANGED, comparison->changed->history);
    standings_sort(&comparison->standings);
    return comparison;
}

void comparison_destroy(struct comparison *comparison)
{
    if (!comparison)
        return;
    if (comparison->changed != comparison->baseline)
        projection_destroy(comparison->changed);
    projection_destroy(comparison->baseline);
    standings_clear(&comparison->standings);
    g_array_unref(comparison->casualties);
    g_ptr_array_unref(comparison->changes);
    g_free(comparison);
}
