#include "audit/advice/post_mortem.h"

#include "audit/infer/task_lists.h"

struct post_mortem *post_mortem_create(const struct history *history, const struct job_id *id,
                                       const GArray *uses, guint use)
{
    const struct job_use *all = ARRAY_DATA(uses, struct job_use);
    struct post_mortem *post_mortem = g_new(struct post_mortem, 1);
    *post_mortem = (struct post_mortem){.history = history,
                                        .id = *id,
                                        .other_uses = ARRAY_NEW(struct period),
                                        .rows = job_id_rows(id, &all[use], history->records),
                                        .episodes = ARRAY_NEW(struct episode)};
    g_array_set_clear_func(post_mortem->episodes, (GDestroyNotify)episode_clear);
    for (guint i = 0; i < uses->len; i++)
        if (i != use)
            g_array_append_vals(post_mortem->other_uses,
                                &((struct period){all[i].submitted.start, all[i].ended + 1}), 1);
    ARRAY_FOREACH (const uint32_t, row, post_mortem->rows)
        post_mortem->is_array |=
            !id->separator && records_job(history->records, *row)->array_job_id == id->number;
    return post_mortem;
}

void post_mortem_destroy(struct post_mortem *post_mortem)
{
    if (!post_mortem)
        return;
    g_array_unref(post_mortem->other_uses);
    g_array_unref(post_mortem->rows);
    g_array_unref(post_mortem->episodes);
    g_free(post_mortem);
}

/* For each job, its cohort + 1, or 0. */
static uint32_t *cohorts_of_jobs(const struct history *history)
{
    uint32_t *cohort_of = g_new0(uint32_t, history->records->jobs->len);
    for (uint32_t c = 0; c < history->cohorts->len; c++) {
        const struct cohort *cohort = history_cohort(history, c);
        for (uint32_t m = 0; m < cohort->member_count; m++)
            cohort_of[history_member(history, cohort->first_member + m)->job] = c + 1;
    }
    return cohort_of;
}

static int64_t median_wait(GArray *waits, int64_t tasks)
{
    int64_t passed = 0;
    timed_sort(waits);
    ARRAY_FOREACH (const struct timed, wait, waits)
        if ((passed += wait->item) * 2 >= tasks)
            return wait->time;
    return 0;
}

/* Returns the id of the task that waited longest. */
static uint32_t sum_up_array(struct post_mortem *post_mortem, const uint32_t *cohort_of,
                             const GArray *spells)
{
    const struct history *history = post_mortem->history;
    struct array_summary *array = &post_mortem->array;
    g_autoptr(GArray) waits = ARRAY_NEW(struct timed);
    uint32_t slowest = 0;
    *array = (struct array_summary){.shortest = NEVER, .longest = NONE};
    ARRAY_FOREACH (const uint32_t, row, post_mortem->rows) {
        uint32_t tasks = task_lists_count(history, *row);
        struct episode episode;
        if (!tasks)
            continue;
        episode_init(&episode, history, *row, (int)cohort_of[*row] - 1, spells);
        array->tasks += tasks;
        array->by_ending[episode.ending] += tasks;
        for (int cause = 0; cause < CAUSES; cause++)
            array->seconds[cause] += episode.seconds[cause] * tasks;
        if (episode.waited > array->longest)
            slowest = records_job(history->records, *row)->job_id;
        array->longest = MAX(array->longest, episode.waited);
        array->shortest = MIN(array->shortest, episode.waited);
        timed_add(waits, episode.waited, tasks);
        episode_clear(&episode);
    }
    array->median = median_wait(waits, array->tasks);
    return slowest;
}

static bool is_among_the_longest(const GArray *episodes, const struct episode *episode)
{
    int longer = 0;
    ARRAY_FOREACH (const struct episode, other, episodes)
        longer += other->waited > episode->waited ||
                  (other->waited == episode->waited && other > episode);
    return longer < EXPLAINED_EPISODES;
}

static void explain(struct post_mortem *post_mortem, struct history *history,
                    struct replay_settings settings, const uint32_t *cohort_of,
                    const GArray *spells)
{
    uint32_t only = post_mortem->is_array ? sum_up_array(post_mortem, cohort_of, spells) : 0;
    ARRAY_FOREACH (const uint32_t, row, post_mortem->rows) {
        struct episode episode;
        if (only && (records_job(history->records, *row)->job_id != only ||
                     !task_lists_count(history, *row)))
            continue;
        episode_init(&episode, history, *row, (int)cohort_of[*row] - 1, spells);
        g_array_append_val(post_mortem->episodes, episode);
    }
    ARRAY_FOREACH (struct episode, episode, post_mortem->episodes) {
        episode_sum_up(episode, history);
        if (is_among_the_longest(post_mortem->episodes, episode))
            episode_explain(episode, history, settings);
    }
}

void post_mortems_explain(GPtrArray *post_mortems, struct history *history,
                          struct replay_settings settings, int threads)
{
    g_autofree uint32_t *cohort_of = cohorts_of_jobs(history);
    g_autofree bool *watched = g_new0(bool, history->cohorts->len + 1);
    for (guint i = 0; i < post_mortems->len; i++) {
        const struct post_mortem *post_mortem = g_ptr_array_index(post_mortems, i);
        ARRAY_FOREACH (const uint32_t, row, post_mortem->rows)
            if (cohort_of[*row])
                watched[cohort_of[*row] - 1] = true;
    }
    g_autoptr(GArray) spells = spells_trace(history, watched, settings, threads);
    for (guint i = 0; i < post_mortems->len; i++)
        explain(g_ptr_array_index(post_mortems, i), history, settings, cohort_of, spells);
}

char *post_mortem_job_name(const struct post_mortem *post_mortem, const struct episode *episode)
{
    if (post_mortem->id.separator)
        return job_id_text(&post_mortem->id);
    GString *name = g_string_new(NULL);
    history_first_task_name(post_mortem->history, episode->job, name);
    return g_string_free(name, FALSE);
}
