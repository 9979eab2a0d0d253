#include "audit/infer/boots.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/outages.h"

enum { CONTROLLER_TICK = 30 };

/* For each node, when its rows of being powered down ended: a job takes it then. */
static GArray **find_wakings(const struct history *history)
{
    GArray **wakings = NULL;
    ARRAY_FOREACH (const struct event_record, event, history->records->events) {
        int node = node_number(history, records_text(history->records, event->node));
        if (node == NONE || !event->end || outage_status(event) != NODE_POWERED_DOWN)
            continue;
        wakings = wakings ? wakings : g_new0(GArray *, history_node_count(history));
        wakings[node] = wakings[node] ? wakings[node] : ARRAY_NEW(struct timed);
        timed_add(wakings[node], event->end, 0);
    }
    for (int node = 0; wakings && node < history_node_count(history); node++)
        if (wakings[node])
            timed_sort(wakings[node]);
    return wakings;
}

static struct timed *waking_for(const struct history *history, const GArray *wakings,
                                const struct job_record *job)
{
    uint32_t before = wakings ? timed_after(wakings, job->start) : 0;
    struct timed *waking = before ? &g_array_index(wakings, struct timed, before - 1) : NULL;
    int64_t longest =
        history_site_at(history, job->start)->cluster->resume_timeout + CONTROLLER_TICK;
    return waking && waking->time + longest >= job->start ? waking : NULL;
}

/* Twice over the job's nodes: a waking's item is first made the earliest start after it, and then
 * only the jobs of that start have waited for the boot. Returns when their boot began. */
static uint32_t visit_nodes(struct history *history, GArray **wakings, const struct job_record *job)
{
    const struct node_list *list = job_ran(job) ? node_list_of_text(history, job->nodelist) : NULL;
    uint32_t taken = job->start;
    for (uint32_t r = 0; list && r < list->range_count; r++) {
        const struct node_range *range = &node_list_ranges(history, list)[r];
        for (int node = range->first; node < range->first + range->count; node++) {
            struct timed *waking = waking_for(history, wakings[node], job);
            if (waking && (!waking->item || job->start < waking->item))
                waking->item = job->start;
            if (waking && job->start <= waking->item + CLOCK_SLACK)
                taken = MIN(taken, waking->time);
        }
    }
    return MAX(taken, MAX(job->submit, job->eligible));
}

void boots_find(struct history *history)
{
    const struct records *records = history->records;
    g_autofree GArray **wakings = find_wakings(history);
    if (!wakings)
        return;
    ARRAY_FOREACH (const struct job_record, job, records->jobs)
        visit_nodes(history, wakings, job);
    for (uint32_t j = 0; j < records->jobs->len; j++) {
        uint32_t taken = visit_nodes(history, wakings, records_job(records, j));
        if (taken < records_job(records, j)->start)
            history_add_prelude(history, j, PRELUDE_POWERING_UP, taken);
    }
    for (int node = 0; node < history_node_count(history); node++) {
        for (guint i = 0; wakings[node] && i < wakings[node]->len; i++)
            outage_add(history, node, timed_at(wakings[node], i), timed_item(wakings[node], i),
                       NODE_BOOTING);
        g_clear_pointer(&wakings[node], g_array_unref);
    }
}

uint32_t boots_run_start(const struct history *history, uint32_t number)
{
    const struct job_record *job = records_job(history->records, number);
    uint32_t start = 0;
    if (history_prelude(history, number, &start) == PRELUDE_POWERING_UP)
        return start;
    /* The row that follows a resize is submitted then, but can carry the job's first start. In any
     * other row, a start before the submission means that the clock was set back. */
    bool follows_resize = job->start < job->submit &&
                          g_hash_table_contains(history->resized, GUINT_TO_POINTER(job->job_id));
    return follows_resize ? job->submit : job->start;
}
