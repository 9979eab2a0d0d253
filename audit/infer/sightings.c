#include "audit/infer/sightings.h"

#include "audit/infer/cohorts.h"
#include "audit/infer/node_lists.h"

void sightings_build(struct history *history)
{
    const struct records *records = history->records;
    const struct job_sighting *all = ARRAY_DATA(records->sightings, struct job_sighting);
    g_autoptr(GArray) order = ARRAY_NEW(struct timed);
    ARRAY_FOREACH (const struct snapshot_record, snapshot, records->snapshots)
        timed_add(history->snapshots, snapshot->time, 0);
    timed_sort(history->snapshots);

    for (uint32_t i = 0; i < records->sightings->len; i++)
        if (all[i].period.start < all[i].period.end)
            timed_add(order, all[i].period.start, i);
    timed_sort(order);
    ARRAY_FOREACH (struct timed, place, order)
        place->time = all[place->item].job_id;
    timed_sort(order);
    ARRAY_FOREACH (const struct timed, place, order) {
        const struct job_sighting *sighting = &all[place->item];
        g_array_append_val(history->sightings, sighting);
    }
}

int64_t sightings_look_before(const struct history *history, int64_t time)
{
    uint32_t before = timed_after(history->snapshots, time - 1);
    return before ? timed_at(history->snapshots, before - 1) : time;
}

int64_t sighting_last_seen(const struct history *history, const struct job_sighting *sighting)
{
    int64_t look = sightings_look_before(history, sighting->period.end);
    return look < sighting->period.end ? MAX(look, sighting->period.start) : sighting->period.start;
}

/* How many come before this job's at `time`. */
static uint32_t count_before(struct sightings seen, uint32_t job_id, int64_t time)
{
    uint32_t low = 0;
    BISECT(low, seen.count,
           seen.items[at]->job_id != job_id ? seen.items[at]->job_id < job_id
                                            : seen.items[at]->period.start < time);
    return low;
}

/* squeue runs a moment after the snapshot's time, and a requeued job keeps its id. */
static struct sightings of_wait(const struct history *history, uint32_t job_id,
                                const struct job_record *job)
{
    struct sightings all = {ARRAY_DATA(history->sightings, const struct job_sighting *),
                            history->sightings->len};
    uint32_t first = count_before(all, job_id, (int64_t)job->submit - CLOCK_SLACK);
    uint32_t end = count_before(all, job_id, job_leave(job));
    return (struct sightings){all.items + first, end - first};
}

struct sightings sightings_search(const struct history *history, const struct job_record *job)
{
    struct sightings own = of_wait(history, job->job_id, job);
    return own.count || !job->array_job_id ? own : of_wait(history, job->array_job_id, job);
}

static uint32_t count_by(struct sightings seen, int64_t time)
{
    return seen.count ? count_before(seen, seen.items[0]->job_id, time + 1) : 0;
}

const struct job_sighting *sightings_priority(struct sightings seen, int64_t time)
{
    uint32_t begun = count_by(seen, time);
    for (uint32_t i = begun; i-- > 0;)
        if (seen.items[i]->priority)
            return seen.items[i];
    for (uint32_t i = begun; i < seen.count; i++)
        if (seen.items[i]->priority)
            return seen.items[i];
    return NULL;
}

/* Each pass plans afresh, so a plan outlasts the next pass only if the next snapshot repeats it. */
static const struct job_sighting *standing_plan(const struct history *history,
                                                struct sightings seen, int64_t time)
{
    uint32_t begun = count_by(seen, time);
    const struct job_sighting *now = begun ? seen.items[begun - 1] : NULL;
    const struct job_sighting *next = begun < seen.count ? seen.items[begun] : NULL;
    if (!now || time >= now->period.end || now->planned_start <= time)
        return NULL;
    bool repeated = next && next->period.start == now->period.end &&
                    next->planned_start == now->planned_start &&
                    next->planned_nodes == now->planned_nodes;
    int64_t allowance = cycle_allowance(history_site_at(history, time)->cluster);
    return repeated || time < sighting_last_seen(history, now) + allowance ? now : NULL;
}

int64_t sightings_plan(const struct history *history, const struct cohort *cohort, int partition,
                       int64_t time, GArray *nodes)
{
    const struct job_sighting *plan =
        standing_plan(history, sightings_of_cohort(history, cohort), time);
    const struct node_list *list = plan ? node_list_of_text(history, plan->planned_nodes) : NULL;
    if (!list)
        return NEVER;
    const struct site *site = history_site_at(history, time);
    const struct node_range *ranges = node_list_ranges(history, list);
    for (uint32_t r = 0; r < list->range_count; r++)
        for (int node = ranges[r].first; node < ranges[r].first + ranges[r].count; node++)
            if (site->kind_of[node] == NONE ||
                !bitset_has(site->partitions[partition].kinds, site->kind_of[node]))
                return NEVER;
    if (nodes)
        node_list_expand(history, list,
                         ARRAY_DATA(g_array_set_size(nodes, (guint)list->node_count), int));
    return plan->planned_start;
}
