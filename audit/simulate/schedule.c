#include "audit/simulate/schedule.h"

#include "audit/infer/node_lists.h"
#include "audit/model/slurm_text.h"
#include "audit/simulate/allocation.h"

#include <math.h>
#include <stdlib.h>

/* By default all runs together schedule about so many jobs. */
enum { JOBS_IN_ALL_RUNS = 20000, MOST_DEFAULT_RUNS = 41 };

struct trial {
    uint64_t waiting;
    int run;
};

/* Multiples of an irrational number spread evenly over the interval, however many are taken. */
static int64_t offset_of(int run, double irrational, int interval)
{
    return (int64_t)(fmod(run * irrational, 1) * MAX(0, interval));
}

/* The controller's clocks start with it. Only that of priorities then keeps exact time. */
static struct clocks clocks_of(const struct history *history, const struct cluster *cluster,
                               int run)
{
    int64_t registered = history->records->registered;
    bool known = registered && registered <= history->window.start;
    int64_t base = known ? registered : history->window.start;
    return (struct clocks){
        base + offset_of(run, G_SQRT2, cluster->scheduler.sched_interval),
        base + offset_of(run, G_E, cluster->scheduler.bf_interval),
        base + (known ? 0 : offset_of(run, G_LN2, cluster->priority.calc_period)),
        run % 2,
    };
}

static int64_t gives_up_at(const struct workload *workload, uint32_t row)
{
    uint32_t cancelled = workload_errand(workload, row)->cancelled;
    return cancelled ? cancelled : NEVER;
}

/* As if no job started, less what each start cut off. */
static uint64_t total_waiting(const struct controller *controller)
{
    const struct history *history = controller->history;
    uint64_t total = 0;
    ARRAY_FOREACH (const struct cohort, cohort, history->cohorts) {
        for (uint32_t m = 0; m < cohort->member_count; m++) {
            uint32_t row = history_member(history, cohort->first_member + m)->job;
            total += (uint64_t)period_overlap(history->window, cohort->eligible,
                                              gives_up_at(controller->workload, row));
        }
    }
    ARRAY_FOREACH (const struct allocation, allocation, controller->allocations) {
        int64_t last = gives_up_at(controller->workload, allocation->row);
        if (allocation->requeued)
            total += (uint64_t)period_overlap(history->window,
                                              (int64_t)allocation->run.end + REQUEUE_DELAY, last);
        if (allocation->started_by)
            total -= (uint64_t)period_overlap(history->window, allocation->run.start, last);
    }
    return total;
}

static int by_waiting(const void *a, const void *b)
{
    const struct trial *x = a;
    const struct trial *y = b;
    return x->waiting != y->waiting ? COMPARE(x->waiting, y->waiting) : COMPARE(x->run, y->run);
}

static struct controller *run_median(struct schedule *schedule, const struct workload *workload,
                                     struct history *history, int plan_depth)
{
    const struct cluster *cluster = schedule->clusters->pdata[0];
    g_autofree struct trial *trials = g_new0(struct trial, schedule->runs);
    for (int run = 0; schedule->runs > 1 && run < schedule->runs; run++) {
        struct clocks clocks = clocks_of(history, cluster, run);
        struct controller *controller = controller_run(workload, history, &clocks, plan_depth);
        trials[run] = (struct trial){total_waiting(controller), run};
        controller_destroy(controller);
    }
    qsort(trials, (size_t)schedule->runs, sizeof *trials, by_waiting);
    schedule->least_waiting = trials[0].waiting;
    schedule->most_waiting = trials[schedule->runs - 1].waiting;
    struct clocks clocks = clocks_of(history, cluster, trials[schedule->runs / 2].run);
    return controller_run(workload, history, &clocks, plan_depth);
}

static void write_waiting(struct job_record *job, const struct errand *errand, int64_t window_end)
{
    bool cancelled = errand->cancelled && errand->cancelled < window_end;
    job->start = job->nodelist = job->node_shares = job->tres_alloc = 0;
    job->end = cancelled ? errand->cancelled : 0;
    job->state = cancelled ? JOB_CANCELLED : JOB_PENDING;
    job->reason = 0;
}

static void write_start(struct records *records, struct job_record *job,
                        const struct controller *controller, const struct allocation *allocation)
{
    const struct history *history = controller->history;
    job->partition =
        texts_add(records->texts, history_partition_name(history, allocation->run.partition));
    job->start = allocation->run.start;
    job->tres_alloc = allocation->tres;
    job->flags = allocation->started_by;
    /* As in Slurm, a task's priority is stored as it starts. */
    if (job->array_job_id && job->array_job_id != job->job_id)
        job->priority = allocation->priority;
}

/* The shares too: where tasks were placed freely, the audit could only estimate them. */
static void write_nodes(struct records *records, struct job_record *job,
                        const struct controller *controller, const struct allocation *allocation)
{
    g_autoptr(GArray) nodes = ARRAY_NEW(int);
    GString *text = g_string_truncate(controller->text, 0);
    for (uint32_t p = 0; p < allocation->piece_count; p++) {
        const struct piece *piece = &allocation->pieces[p];
        for (int node = piece->first_node; node < piece->first_node + piece->node_count; node++) {
            g_array_append_val(nodes, node);
            if (allocation->piece_count > 1)
                g_string_append_printf(text, "%s%d:%d", text->len ? "," : "",
                                       piece->cpus - piece->unused, piece->gpus);
        }
    }
    job->node_shares = texts_add(records->texts, text->str);
    node_list_format(controller->history, ARRAY_DATA(nodes, int), (int)nodes->len,
                     g_string_truncate(text, 0));
    job->nodelist = texts_add(records->texts, text->str);
}

static void write_end(struct job_record *job, const struct errand *errand,
                      const struct allocation *allocation)
{
    job->end = allocation->is_over ? allocation->run.end : 0;
    job->state = allocation->preempted   ? JOB_PREEMPTED
                 : allocation->paused_at ? JOB_SUSPENDED
                 : allocation->is_over   ? errand->outcome
                                         : JOB_RUNNING;
}

static void count_start(struct schedule *schedule, const struct errand *errand,
                        const struct allocation *allocation)
{
    const struct records *records = schedule->records;
    double used =
        (double)tres_count(records_text(records, allocation->tres), TRES_CPU) *
        (double)period_overlap(records->window, allocation->run.start, allocation->run.end);
    schedule->starts += allocation->started_by != 0;
    schedule->estimated_starts += allocation->started_by && errand->estimated;
    schedule->cpu_seconds += used;
    schedule->estimated_cpu_seconds += errand->estimated ? used : 0;
}

static void write_pauses(struct records *records, const struct controller *controller,
                         const uint32_t *row_of_allocation)
{
    for (guint i = records->suspensions->len; i-- > 0;)
        if (!g_array_index(records->suspensions, struct suspension_record, i).end)
            g_array_remove_index(records->suspensions, i);
    ARRAY_FOREACH (const struct suspension_record, pause, controller->pauses) {
        struct suspension_record record = {pause->start, pause->end, row_of_allocation[pause->job]};
        g_array_append_val(records->suspensions, record);
    }
    ARRAY_FOREACH (const uint32_t, number, controller->paused) {
        struct suspension_record record = {controller_allocation(controller, *number)->paused_at, 0,
                                           row_of_allocation[*number]};
        g_array_append_val(records->suspensions, record);
    }
}

static void write_queue(struct records *records, const struct controller *controller)
{
    const struct history *history = controller->history;
    ARRAY_FOREACH (const struct cohort, cohort, history->cohorts) {
        for (uint32_t m = 0; m < cohort->member_count; m++) {
            uint32_t row = history_member(history, cohort->first_member + m)->job;
            struct job_record *job = &g_array_index(records->jobs, struct job_record, row);
            if (!workload_errand(controller->workload, row)->is_open)
                continue;
            write_waiting(job, workload_errand(controller->workload, row), records->window.end);
            job->eligible = cohort->eligible == UNLIMITED ? 0 : cohort->eligible;
            job->priority = controller->first_priorities[row];
        }
    }
}

static void write_records(struct schedule *schedule, const struct controller *controller)
{
    const struct workload *workload = controller->workload;
    struct records *records = schedule->records = records_copy(workload->records);
    g_autofree uint32_t *latest_attempt = g_new0(uint32_t, records->jobs->len);
    g_autofree uint32_t *row_of_allocation = g_new(uint32_t, controller->allocations->len);
    write_queue(records, controller);
    for (uint32_t number = 0; number < controller->allocations->len; number++) {
        const struct allocation *allocation = controller_allocation(controller, number);
        const struct errand *errand = workload_errand(workload, allocation->row);
        uint32_t row =
            latest_attempt[allocation->row] ? latest_attempt[allocation->row] : allocation->row;
        struct job_record *job = &g_array_index(records->jobs, struct job_record, row);
        row_of_allocation[number] = row;
        if (!errand->is_open)
            continue;
        if (allocation->started_by)
            write_start(records, job, controller, allocation);
        if (allocation->piece_count)
            write_nodes(records, job, controller, allocation);
        write_end(job, errand, allocation);
        count_start(schedule, errand, allocation);
        if (allocation->requeued) {
            struct job_record again = *job;
            write_waiting(&again, errand, records->window.end);
            again.submit = allocation->run.end;
            again.eligible = allocation->run.end + REQUEUE_DELAY;
            latest_attempt[allocation->row] = records->jobs->len;
            g_array_append_val(records->jobs, again);
        }
    }
    write_pauses(records, controller, row_of_allocation);
    /* The simulated records stop with the window, so no job that is still running is a runaway. */
    records->coverage[TABLE_JOBS].last = records->window.end;
    records_note(records, "this schedule was simulated by swhy whatif; no controller made it");
}

struct schedule *schedule_create(const struct workload *workload, const struct cluster *cluster,
                                 struct schedule_options options)
{
    struct schedule *schedule = g_new0(struct schedule, 1);
    guint rows = workload->errands->len;
    schedule->clusters = g_ptr_array_new();
    g_ptr_array_add(schedule->clusters, (struct cluster *)cluster);
    schedule->runs = options.runs
                         ? options.runs
                         : (int)MIN(JOBS_IN_ALL_RUNS / MAX(rows, 1), MOST_DEFAULT_RUNS) | 1;
    struct history *history =
        history_create(workload->records, schedule->clusters, workload->records->window);
    struct controller *controller = run_median(schedule, workload, history, options.plan_depth);
    write_records(schedule, controller);
    schedule->flaws = g_steal_pointer(&controller->flaws);
    controller_destroy(controller);
    history_destroy(history);
    return schedule;
}

void schedule_destroy(struct schedule *schedule)
{
    if (!schedule)
        return;
    records_destroy(schedule->records);
    g_ptr_array_unref(schedule->clusters);
    g_free(schedule->flaws);
    g_free(schedule);
}
