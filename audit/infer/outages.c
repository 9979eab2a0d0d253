#include "audit/infer/outages.h"

#include "audit/infer/node_lists.h"
#include "audit/infer/self_audit.h"
#include "audit/infer/sightings.h"

/* A drain is recorded when the last job's epilog has run. */
enum { EPILOG_SLACK = 10 };

struct survey {
    struct history *history;
    GArray **runs_on;  /* struct timed, by start; only for the nodes that need it */
    GArray **seen_out; /* struct period: out of service in snapshots; NULL if never */
};

void outage_add(struct history *history, int node, int64_t start, int64_t end,
                enum node_status status)
{
    struct outage outage = {{start, end}, node, status, false};
    if (start >= end)
        return;
    timed_add(history->outage_edges, start, 2 * history->outages->len);
    if (end < NEVER)
        timed_add(history->outage_edges, end, 2 * history->outages->len + 1);
    g_array_append_val(history->outages, outage);
}

enum node_status outage_status(const struct event_record *event)
{
    uint32_t base = event->state & NODE_BASE_MASK;
    if (base == NODE_BASE_FUTURE)
        return NODE_FUTURE;
    if (base == NODE_BASE_DOWN)
        return NODE_DOWN;
    if (event->state & (NODE_FLAG_DRAIN | NODE_FLAG_FAIL))
        return event->observed ? NODE_DRAINING : NODE_DOWN;
    if (event->observed && event->state & (NODE_FLAG_COMPLETING | NODE_FLAG_POWERING_UP))
        return NODE_NOT_READY;
    if (event->state & (NODE_FLAG_POWERED_DOWN | NODE_FLAG_POWERING_DOWN | NODE_FLAG_POWERING_UP))
        return NODE_POWERED_DOWN;
    return event->observed ? NODE_UP : NODE_DOWN;
}

static bool was_preempted(const struct history *history, const struct run *run)
{
    return records_job(history->records, run->job)->state == JOB_PREEMPTED;
}

static void want_runs_on(struct survey *survey, int node)
{
    if (node != NONE && !survey->runs_on[node])
        survey->runs_on[node] = ARRAY_NEW(struct timed);
}

static void collect_runs(struct survey *survey)
{
    const struct history *history = survey->history;
    const struct records *records = history->records;
    ARRAY_FOREACH (const struct event_record, event, records->events)
        want_runs_on(survey, node_number(history, records_text(records, event->node)));
    if (history_site_at(history, history->window.start)->cluster->preempt_type !=
        PREEMPT_BY_NOTHING)
        for (int node = 0; node < history_node_count(history); node++)
            want_runs_on(survey, node);

    for (uint32_t number = 0; number < history_run_count(history); number++) {
        const struct run *run = history_run(history, number);
        for (uint32_t p = run[0].first_piece; p < run[1].first_piece; p++) {
            const struct piece *piece = history_piece(history, p);
            for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++)
                if (survey->runs_on[node])
                    timed_add(survey->runs_on[node], run->start, number);
        }
    }
}

static void collect_seen_outages(struct survey *survey)
{
    const struct records *records = survey->history->records;
    ARRAY_FOREACH (const struct event_record, event, records->events) {
        int node = node_number(survey->history, records_text(records, event->node));
        if (!event->observed || node == NONE || outage_status(event) < NODE_DRAINING)
            continue;
        if (!survey->seen_out[node])
            survey->seen_out[node] = ARRAY_NEW(struct period);
        g_array_append_vals(survey->seen_out[node], &(struct period){event->start, event->end}, 1);
    }
}

static bool was_seen_draining(const struct survey *survey, int node, int64_t time)
{
    if (survey->seen_out[node])
        ARRAY_FOREACH (const struct period, period, survey->seen_out[node])
            if (period->start <= time && time <= period->end)
                return true;
    return false;
}

/* A drain is recorded only once the node is empty. It began at some time after the last start,
 * and after the last snapshot that did not show it. */
static void estimate_drain(struct survey *survey, int node, int64_t recorded)
{
    struct history *history = survey->history;
    const GArray *runs = survey->runs_on[node];
    uint32_t before = timed_after(runs, recorded);
    if (!before || was_seen_draining(survey, node, recorded))
        return;
    int64_t look = sightings_look_before(history, recorded);
    int64_t earliest = MAX(timed_at(runs, before - 1), look < recorded ? look : 0);
    for (uint32_t i = before; i-- > 0;) {
        const struct run *run = history_run(history, timed_item(runs, i));
        if (run->end >= recorded - EPILOG_SLACK && run->end <= recorded + CLOCK_SLACK) {
            outage_add(history, node, earliest, recorded, NODE_MAYBE_DRAINING);
            return;
        }
    }
}

static void add_unready(struct history *history, int node, struct period period, bool powering_up)
{
    guint number = history->outages->len;
    outage_add(history, node, period.start, period.end, NODE_NOT_READY);
    if (number == history->outages->len)
        return;
    g_array_index(history->outages, struct outage, number).powering_up = powering_up;
    timed_add(history->unready, period.start, number);
}

/* It was resumed at some time after the last snapshot that showed it. Unless its reason dates it,
 * it also left service at some time before the first. */
static void add_seen_outage(struct survey *survey, int node, struct period period,
                            enum node_status status)
{
    struct history *history = survey->history;
    const GArray *runs = survey->runs_on[node];
    int64_t sure_end =
        CLAMP(sightings_look_before(history, period.end) + 1, period.start, period.end);
    uint32_t started = timed_after(runs, period.start);
    if (sightings_look_before(history, period.start + 1) == period.start)
        outage_add(history, node,
                   MAX(sightings_look_before(history, period.start),
                       started ? timed_at(runs, started - 1) : 0),
                   period.start, NODE_MAYBE_DRAINING);
    outage_add(history, node, period.start, sure_end, status);
    outage_add(history, node, sure_end, period.end, NODE_MAYBE_DRAINING);
}

static void read_node_event(struct survey *survey, const struct event_record *event)
{
    struct history *history = survey->history;
    int node = node_number(history, records_text(history->records, event->node));
    enum node_status status = outage_status(event);
    struct period period = {event->start, event->end ? event->end : NEVER};
    if (node == NONE || status == NODE_UP)
        return;
    const GArray *runs = survey->runs_on[node];
    uint32_t next = timed_after(runs, period.start + CLOCK_SLACK);
    /* A start shows that the node was back, although the row was never closed. */
    if (status != NODE_NOT_READY && timed_at(runs, next) + CLOCK_SLACK < period.end) {
        period.end = timed_at(runs, next);
        if (status == NODE_DOWN)
            self_audit_fail(history, (struct audit_failure){timed_item(runs, next), FAULT_NODE_DOWN,
                                                            node, NONE, 0});
    }
    if (status == NODE_NOT_READY)
        add_unready(history, node, period, !(event->state & NODE_FLAG_COMPLETING));
    else if (event->observed && status >= NODE_DRAINING && period.start < period.end)
        add_seen_outage(survey, node, period, status);
    else
        outage_add(history, node, period.start, period.end, status);
    if (status == NODE_DOWN && (event->state & NODE_BASE_MASK) != NODE_BASE_DOWN)
        estimate_drain(survey, node, event->start);
}

static void find_preemptions(struct survey *survey, int node)
{
    struct history *history = survey->history;
    const GArray *runs = survey->runs_on[node];
    for (uint32_t i = 0; runs && i < runs->len; i++) {
        const struct run *victim = history_run(history, timed_item(runs, i));
        if (!was_preempted(history, victim))
            continue;
        const struct cluster *cluster = history_site_at(history, victim->end)->cluster;
        int64_t latest = (int64_t)victim->end + cluster->kill_wait + cycle_allowance(cluster);
        for (uint32_t next = timed_after(runs, (int64_t)victim->end - CLOCK_SLACK - 1);
             timed_at(runs, next) <= latest; next++)
            if (next != i)
                history_add_prelude(history, history_run(history, timed_item(runs, next))->job,
                                    PRELUDE_PREEMPTING, victim->start);
    }
}

static bool describes_cluster(const struct history *history, const struct event_record *event)
{
    return !event->node && !event->state && node_list_of_text(history, event->cluster_nodes);
}

/* Each change of size opens a row that lists the nodes. The first is taken to reach back. */
static void read_sizes(struct history *history)
{
    const struct records *records = history->records;
    int node_count = history_node_count(history);
    g_autoptr(GArray) rows = ARRAY_NEW(struct timed);
    g_autofree int64_t *absent_since = g_new(int64_t, node_count);
    g_autofree int *listed = g_new(int, node_count);
    g_autofree uint32_t *last_listed = g_new0(uint32_t, node_count);
    for (guint i = 0; i < records->events->len; i++)
        if (describes_cluster(history, &g_array_index(records->events, struct event_record, i)))
            timed_add(rows, g_array_index(records->events, struct event_record, i).start, i);
    timed_sort(rows);
    for (int node = 0; node < node_count; node++)
        absent_since[node] = NONE;

    text_id previous = 0;
    for (uint32_t row = 0; row < rows->len; row++) {
        text_id nodes = g_array_index(records->events, struct event_record, timed_item(rows, row))
                            .cluster_nodes;
        const struct node_list *list = node_list_of_text(history, nodes);
        int64_t time = row ? timed_at(rows, row) : 0;
        if (nodes == previous || list->node_count > node_count)
            continue;
        previous = nodes;
        node_list_expand(history, list, listed);
        for (int i = 0; i < list->node_count; i++)
            last_listed[listed[i]] = row + 1;
        for (int node = 0; node < node_count; node++) {
            bool present = last_listed[node] == row + 1;
            if (present && absent_since[node] != NONE)
                outage_add(history, node, absent_since[node], time, NODE_ABSENT);
            if (present || absent_since[node] == NONE)
                absent_since[node] = present ? NONE : time;
        }
    }
    for (int node = 0; node < node_count; node++)
        if (absent_since[node] != NONE)
            outage_add(history, node, absent_since[node], NEVER, NODE_ABSENT);
}

/* Slurm records an outage of the controller only with TrackSlurmctldDown. Otherwise all that is
 * left is the time of its last registration, and the silence before it. */
static void find_silence(struct history *history)
{
    const struct records *records = history->records;
    int64_t registered = records->registered;
    int64_t last = 0;
    if (registered <= history->window.start || registered > history->window.end + CLOCK_SLACK)
        return;
    ARRAY_FOREACH (const struct job_record, job, records->jobs) {
        int64_t times[] = {job->submit, job->start, job->end};
        for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
            if (times[i] < registered - CLOCK_SLACK)
                last = MAX(last, times[i]);
    }
    int64_t allowance = cycle_allowance(history_site_at(history, registered)->cluster);
    if (registered - last > allowance)
        history->silence = (struct period){last + 1, registered};
}

static void mark_future_nodes(struct survey *survey)
{
    struct history *history = survey->history;
    ARRAY_FOREACH (const struct site, site, history->sites) {
        for (int i = 0; i < site->cluster->node_count; i++) {
            int node = node_number(history, site->cluster->nodes[i].name);
            const GArray *runs = survey->runs_on[node];
            if (site->cluster->nodes[i].future)
                outage_add(history, node, site->since,
                           MIN(history_site_end(history, site), timed_at(runs, 0)), NODE_FUTURE);
        }
    }
}

static void find_closings(struct history *history)
{
    const struct records *records = history->records;
    ARRAY_FOREACH (const struct partition_outage, outage, records->partition_outages) {
        struct closing closing = {
            {sightings_look_before(history, outage->period.start) + 1, outage->period.start},
            history_find_partition(history, records_text(records, outage->partition))};
        if (closing.period.start < closing.period.end)
            g_array_append_val(history->closings, closing);
    }
}

static void sort_edges(struct history *history)
{
    uint32_t unready = 0;
    timed_sort(history->unready);
    timed_sort(history->outage_edges);
    ARRAY_FOREACH (const struct timed, edge, history->outage_edges) {
        enum node_status status =
            g_array_index(history->outages, struct outage, edge->item / 2).status;
        if (status >= NODE_FUTURE)
            g_array_append_val(history->resizes, *edge);
        if (status == NODE_NOT_READY)
            timed_add(history->unready_counts, edge->time, edge->item % 2 ? --unready : ++unready);
    }
}

void outages_build(struct history *history)
{
    struct survey survey = {history, g_new0(GArray *, history_node_count(history)),
                            g_new0(GArray *, history_node_count(history))};
    ARRAY_FOREACH (const struct site, site, history->sites)
        for (int i = 0; i < site->cluster->node_count; i++)
            if (site->cluster->nodes[i].future)
                want_runs_on(&survey, node_number(history, site->cluster->nodes[i].name));
    collect_runs(&survey);
    collect_seen_outages(&survey);
    ARRAY_FOREACH (const struct event_record, event, history->records->events) {
        struct period period = {event->start, event->end ? event->end : NEVER};
        if (event->node)
            read_node_event(&survey, event);
        else if (event->state)
            g_array_append_val(history->blackouts, period);
    }
    mark_future_nodes(&survey);
    read_sizes(history);
    find_silence(history);
    for (int node = 0; node < history_node_count(history); node++) {
        find_preemptions(&survey, node);
        g_clear_pointer(&survey.runs_on[node], g_array_unref);
        g_clear_pointer(&survey.seen_out[node], g_array_unref);
    }
    g_free(survey.runs_on);
    g_free(survey.seen_out);
    find_closings(history);
    sort_edges(history);
}
