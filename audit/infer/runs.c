#include "audit/infer/runs.h"

#include "audit/infer/boots.h"
#include "audit/infer/policies.h"

/* OverTimeLimit and a slow epilog keep real jobs a little past their limit. */
enum { RUNAWAY_GRACE = 6 * HOUR };

enum { FETCH_AHEAD = 4 };

uint16_t run_flags(const struct request *request, const struct partition *partition)
{
    enum oversubscribe mode = partition ? partition->oversubscribe : OVERSUBSCRIBE_NO;
    bool shares =
        mode == OVERSUBSCRIBE_FORCE || (mode == OVERSUBSCRIBE_YES && request->oversubscribe);
    bool owns = request->exclusive == EXCLUSIVE_USER || request->exclusive == EXCLUSIVE_MCS ||
                (partition && partition->exclusive_user);
    return (shares && partition->jobs_per_core > 1 ? RUN_SHARES_CORES : 0) |
           (owns ? RUN_OWNS_NODES : 0) |
           (request->memory_form == MEMORY_PER_CPU ? RUN_MEMORY_PER_CPU : 0);
}

/* No time limit means the partition's default or longest, and failing those a year. */
int64_t run_planned_length(uint32_t time_limit, const struct partition *partition)
{
    if (time_limit == UNSET && partition)
        time_limit = partition->default_time;
    if (time_limit >= UNSET && partition)
        time_limit = partition->max_time;
    return MIN((int64_t)time_limit * MINUTE, YEAR);
}

enum turn { TURN_FIXED, TURN_FLEXIBLE, TURN_SHARING, TURNS };

/* Within a second, jobs of fixed shape are placed before those that take what is left, and those
 * that can share cores come last. */
static enum turn turn_of(const struct history *history, uint32_t number)
{
    const struct job_record *job = records_job(history->records, number);
    const struct request *request = history_request(history, history->request_of[number]);
    const struct cluster *cluster = history_site_at(history, job->start)->cluster;
    for (int p = 0; p < cluster->partition_count; p++)
        if (cluster->partitions[p].jobs_per_core > 1 &&
            run_flags(request, &cluster->partitions[p]) & RUN_SHARES_CORES &&
            g_str_equal(cluster->partitions[p].name,
                        records_text(history->records, job->partition)))
            return TURN_SHARING;
    return request_is_flexible(request) ? TURN_FLEXIBLE : TURN_FIXED;
}

static void find_resized(struct history *history)
{
    ARRAY_FOREACH (const struct job_record, job, history->records->jobs)
        if (job->state == JOB_RESIZING)
            g_hash_table_add(history->resized, GUINT_TO_POINTER(job->job_id));
}

static GArray *order_starts(const struct history *history)
{
    const struct records *records = history->records;
    GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(struct timed), records->jobs->len);
    g_autofree uint8_t *turns = g_new(uint8_t, records->jobs->len);
    for (uint32_t j = 0; j < records->jobs->len; j++)
        turns[j] = job_ran(records_job(records, j)) && !job_is_copy(records_job(records, j))
                       ? turn_of(history, j)
                       : TURNS;
    for (int turn = 0; turn < TURNS; turn++)
        for (uint32_t j = 0; j < records->jobs->len; j++)
            if (turns[j] == turn)
                timed_add(order, boots_run_start(history, j), j);
    timed_sort(order);
    return order;
}

static struct run make_run(struct history *history, uint32_t number, uint16_t partition,
                           int64_t suspended)
{
    const struct records *records = history->records;
    const struct job_record *job = records_job(records, number);
    const struct partition *config =
        history_site_at(history, job->start)->partitions[partition].config;
    int64_t length = run_planned_length(job->time_limit ? job->time_limit : UNLIMITED,
                                        job->time_limit == UNSET ? config : NULL);
    uint32_t start = boots_run_start(history, number);
    struct run run = {
        .job = number,
        .start = start,
        .end = job->end ? MAX(job->end, MAX(job->start, start)) : UNLIMITED,
        .due = (uint32_t)MIN(job->start + length + suspended, UNSET),
        .payer = policies_add_payer(history, job, config, NONE),
        .partition = partition,
        .flags = run_flags(history_request(history, history->request_of[number]), config),
    };
    int64_t latest = records->coverage[TABLE_JOBS].last;
    if (!job->end && job->state != JOB_SUSPENDED &&
        (int64_t)run.due + RUNAWAY_GRACE < (latest ? latest : history->window.end)) {
        run.end = run.due;
        run.flags |= RUN_RUNAWAY;
    }
    return run;
}

static void add_pauses(struct history *history, GHashTable *run_of_job)
{
    ARRAY_FOREACH (const struct suspension_record, pause, history->records->suspensions) {
        gpointer found = g_hash_table_lookup(run_of_job, GUINT_TO_POINTER(pause->job));
        if (!found)
            continue;
        uint32_t number = GPOINTER_TO_UINT(found) - 1;
        const struct run *run = history_run(history, number);
        int64_t start = MAX(pause->start, run->start);
        int64_t end = pause->end ? pause->end : NEVER;
        if (start < MIN(end, run->end))
            timed_add(history->pauses, start, 2 * number);
        if (start < end && end < run->end)
            timed_add(history->pauses, end, 2 * number + 1);
    }
    timed_sort(history->pauses);
}

void runs_build(struct history *history)
{
    const struct records *records = history->records;
    find_resized(history);
    g_autoptr(GArray) order = order_starts(history);
    g_autoptr(GHashTable) suspended = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) run_of_job = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (const struct suspension_record, pause, records->suspensions) {
        gpointer job = GUINT_TO_POINTER(pause->job);
        gsize before = GPOINTER_TO_SIZE(g_hash_table_lookup(suspended, job));
        g_hash_table_insert(
            suspended, job,
            GSIZE_TO_POINTER(before + (gsize)CLAMP(pause->end - pause->start, 1, YEAR)));
    }

    history->runs = g_array_sized_new(FALSE, TRUE, sizeof(struct run), order->len + 1);
    history->ends = g_array_sized_new(FALSE, FALSE, sizeof(struct timed), order->len);
    for (uint32_t number = 0; number < order->len; number++) {
        uint32_t job = timed_item(order, number);
        gsize paused = records->suspensions->len
                           ? GPOINTER_TO_SIZE(g_hash_table_lookup(suspended, GUINT_TO_POINTER(job)))
                           : 0;
        if (number + 2 * FETCH_AHEAD < order->len)
            memory_fetch(records_job(records, timed_item(order, number + 2 * FETCH_AHEAD)),
                         sizeof(struct job_record) + CACHE_LINE / 2);
        const char *partition = records_text(records, records_job(records, job)->partition);
        struct run run =
            make_run(history, job, history_add_partition(history, partition), (int64_t)paused);
        g_array_append_val(history->runs, run);
        if (run.flags & RUN_OWNS_NODES)
            g_hash_table_add(history->node_owners,
                             GUINT_TO_POINTER(records_job(records, job)->user));
        if (paused)
            g_hash_table_insert(run_of_job, GUINT_TO_POINTER(job), GUINT_TO_POINTER(number + 1));
        if (run.end != UNLIMITED && run.end > run.start)
            timed_add(history->ends, run.end, number);
    }
    g_array_set_size(history->runs, order->len + 1);
    timed_sort(history->ends);
    add_pauses(history, run_of_job);
}

static void fetch_details(const struct history *history, const struct run *run)
{
    const struct job_record *job = records_job(history->records, run->job);
    memory_fetch(job, sizeof *job + CACHE_LINE / 2);
    memory_fetch(&history->request_of[run->job], 1);
    if (run->first_piece < history->pieces->len)
        memory_fetch(history_piece(history, run->first_piece), 1);
}

void runs_fetch_ends(const struct history *history, uint32_t place)
{
    if (place + 2 * FETCH_AHEAD >= history->ends->len)
        return;
    const struct run *later =
        history_run(history, timed_item(history->ends, place + 2 * FETCH_AHEAD));
    memory_fetch(later, 1);
    memory_fetch(&later[1].first_piece, 1);
    fetch_details(history, history_run(history, timed_item(history->ends, place + FETCH_AHEAD)));
}

void runs_fetch_starts(const struct history *history, uint32_t run)
{
    if (run + FETCH_AHEAD < history_run_count(history))
        fetch_details(history, history_run(history, run + FETCH_AHEAD));
}

void runs_doubt_suspended(struct history *history)
{
    struct piece *pieces = ARRAY_DATA(history->pieces, struct piece);
    if (history->records->coverage[TABLE_SUSPENSIONS].available)
        return;
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        struct run *run = &g_array_index(history->runs, struct run, i);
        if (!(records_job(history->records, run->job)->flags & JOB_SUSPENDED_SOMETIME))
            continue;
        run->flags |= RUN_SPLIT_ESTIMATED;
        for (uint32_t p = run[0].first_piece; p < run[1].first_piece; p++)
            pieces[p].doubt = pieces[p].cpus;
    }
}
