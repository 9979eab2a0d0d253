#include "reports/audit_csv.h"

#include "audit/causes/evidence.h"
#include "audit/model/slurm_text.h"
#include "audit/tally/intervals.h"
#include "audit/tally/node_history.h"
#include "audit/tally/shown.h"
#include "reports/csv_chunks.h"

static void put_text(struct csv_writer *writer, const struct history *history, text_id text)
{
    csv_writer_text(writer, records_text(history->records, text));
}

static void put_time(struct csv_writer *writer, uint32_t time)
{
    csv_writer_time(writer, time == UNLIMITED ? 0 : time);
}

struct interval_writing {
    const struct history *history;
    struct csv_writer *writer;
    const struct stretch *worded;
    GString *blocker, *evidence;
};

static void write_interval(const struct interval *interval, void *context)
{
    struct interval_writing *writing = context;
    const struct history *history = writing->history;
    struct csv_writer *writer = writing->writer;
    const struct stretch *stretch = interval->stretch;
    const struct ruling *ruling = &stretch->verdict.ruling;
    const struct cohort *cohort = history_cohort(history, stretch->cohort);
    const struct job_record *job = cohort_job(history, cohort);
    if (writing->worded != stretch) {
        blocker_name(history, ruling, g_string_truncate(writing->blocker, 0));
        evidence_write(history, cohort, &stretch->verdict, g_string_truncate(writing->evidence, 0));
        writing->worded = stretch;
    }
    put_text(writer, history, history->records->cluster_name);
    csv_writer_text(writer, interval->job_name);
    put_text(writer, history, job->user);
    put_text(writer, history, job->account);
    put_text(writer, history, job->partition);
    put_time(writer, stretch->start);
    put_time(writer, interval->end);
    csv_writer_uint(writer, interval->end - stretch->start);
    csv_writer_text(writer, fits_name(ruling->fits));
    csv_writer_text(writer, cause_name(ruling->cause));
    csv_writer_text(writer, detail_name(ruling->detail));
    csv_writer_text(writer, writing->blocker->str);
    csv_writer_text(writer, ruling->certain ? "certain" : "inferred");
    csv_writer_text(writer, writing->evidence->str);
    csv_writer_text(writer, ruling->finding ? "yes" : "no");
    csv_writer_end_row(writer);
}

static void format_intervals(struct csv_writer *writer, size_t first, size_t end,
                             const void *context)
{
    const struct tally *tally = context;
    g_autoptr(GString) blocker = g_string_new(NULL);
    g_autoptr(GString) evidence = g_string_new(NULL);
    intervals_visit(tally, (guint)first, (guint)end, write_interval,
                    &(struct interval_writing){tally->history, writer, NULL, blocker, evidence});
}

static void write_intervals(struct csv_writer *writer, const struct tally *tally)
{
    csv_writer_header(writer,
                      "cluster,job_id,user,account,partition,start,end,seconds,fits,cause,detail,"
                      "blocker,confidence,evidence,finding");
    csv_chunks_write(writer, tally->stretches->len, tally->options.threads, format_intervals,
                     tally);
}

static void put_request(struct csv_writer *writer, const struct history *history,
                        const struct request *request)
{
    int64_t stored = tres_count(records_text(history->records, request->tres), TRES_MEM);
    csv_writer_int(writer, request->cpus);
    csv_writer_int(writer, request->min_nodes);
    csv_writer_int(writer, stored ? stored : request_memory(request, 0));
    csv_writer_int(writer, request->gpus);
    if (request->time_limit < UNSET)
        csv_writer_int(writer, (int64_t)request->time_limit * MINUTE);
    else
        csv_writer_empty(writer);
}

static void write_job(struct csv_writer *writer, const struct tally *tally,
                      const struct cohort *cohort, uint32_t number, GString *name)
{
    const struct history *history = tally->history;
    const struct member *member = history_member(history, number);
    const struct member_wait *wait = &tally->waits[number];
    const struct job_record *job = records_job(history->records, member->job);
    history_job_name(history, member->job, g_string_truncate(name, 0));
    put_text(writer, history, history->records->cluster_name);
    csv_writer_text(writer, name->str);
    put_text(writer, history, job->name);
    put_text(writer, history, job->user);
    put_text(writer, history, job->account);
    csv_writer_text(writer, job_qos_name(history, job));
    put_text(writer, history, job->partition);
    csv_writer_uint(writer, member->tasks);
    put_request(writer, history, history_request(history, history->request_of[member->job]));
    put_time(writer, job->submit);
    put_time(writer, cohort->eligible <= member->leave && cohort->eligible < history->window.end
                         ? cohort->eligible
                         : 0);
    put_time(writer, job_ran(job) ? job->start : 0);
    put_time(writer, job->end);
    csv_writer_uint(writer, member_wait_seconds(wait));
    csv_writer_uint(writer, wait->fitted);
    csv_writer_text(writer, cause_name(member_wait_main_cause(wait)));
    for (int cause = 0; cause < CAUSES; cause++)
        csv_writer_uint(writer, wait->by_cause[cause]);
    csv_writer_end_row(writer);
}

static void format_jobs(struct csv_writer *writer, size_t first, size_t end, const void *context)
{
    const struct tally *tally = context;
    g_autoptr(GString) name = g_string_new(NULL);
    uint32_t number = history_cohort_of_member(tally->history, (uint32_t)first);
    for (uint32_t member = (uint32_t)first; member < end; member++) {
        const struct cohort *cohort = history_cohort(tally->history, number);
        if (tally->shown[number])
            write_job(writer, tally, cohort, member, name);
        number += member + 1 == cohort->first_member + cohort->member_count;
    }
}

static void write_jobs(struct csv_writer *writer, const struct tally *tally)
{
    g_autoptr(GString) header =
        g_string_new("cluster,job_id,name,user,account,qos,partition,tasks,cpus,nodes,mem_mb,gpus,"
                     "time_limit,submit,eligible,start,end,wait_seconds,fit_seconds,main_cause");
    for (int cause = 0; cause < CAUSES; cause++)
        g_string_append_printf(header, ",%s_seconds", cause_name(cause));
    csv_writer_header(writer, header->str);
    csv_chunks_write(writer, tally->history->members->len, tally->options.threads, format_jobs,
                     tally);
}

static void write_waiting(struct csv_writer *writer, const struct tally *tally)
{
    csv_writer_header(writer, "start,partition,cause,seconds,cpu_seconds,gpu_seconds");
    ARRAY_FOREACH (const struct waiting_hour, row, tally->waiting) {
        put_time(writer, row->hour);
        csv_writer_text(writer, history_partition_name(tally->history, row->partition));
        csv_writer_text(writer, cause_name(row->cause));
        csv_writer_uint(writer, row->seconds);
        csv_writer_uint(writer, row->cpu_seconds);
        csv_writer_uint(writer, row->gpu_seconds);
        csv_writer_end_row(writer);
    }
}

static void write_capacity(struct csv_writer *writer, const struct tally *tally)
{
    csv_writer_header(writer, "start,node_group,resource,class,seconds");
    ARRAY_FOREACH (const struct capacity_hour, row, tally->capacity) {
        put_time(writer, row->hour);
        csv_writer_text(writer,
                        g_array_index(tally->history->groups, struct node_group, row->group).name);
        csv_writer_text(writer, resource_name(row->resource));
        csv_writer_text(writer, capacity_class_name(row->class_number));
        csv_writer_int(writer, row->seconds);
        csv_writer_end_row(writer);
    }
}

struct node_writing {
    const struct history *history;
    struct csv_writer *writer;
};

static void write_node_stretch(const struct node_stretch *stretch, void *context)
{
    const struct node_writing *writing = context;
    struct csv_writer *writer = writing->writer;
    put_text(writer, writing->history, writing->history->records->cluster_name);
    csv_writer_text(writer, history_node_name(writing->history, stretch->node));
    csv_writer_time(writer, stretch->period.start);
    csv_writer_time(writer, stretch->period.end);
    csv_writer_text(writer, stretch->down ? "down" : "up");
    for (int r = 0; r < RESOURCES; r++)
        csv_writer_int(writer, stretch->allocated[r]);
    csv_writer_end_row(writer);
}

static void write_nodes(struct csv_writer *writer, const struct tally *tally)
{
    csv_writer_header(writer, "cluster,node,start,end,state,cpus_alloc,mem_alloc_mb,gpus_alloc");
    node_history_visit(tally->history, tally->history->window, write_node_stretch,
                       &(struct node_writing){tally->history, writer});
}

static bool write_file(const struct tally *tally, const char *folder, const char *name,
                       void (*write)(struct csv_writer *, const struct tally *), GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct csv_writer *writer = csv_writer_open(path, error);
    if (writer)
        write(writer, tally);
    return writer && csv_writer_close(writer, error);
}

bool audit_csv_write(const struct tally *tally, const char *folder, GError **error)
{
    return write_file(tally, folder, "intervals.csv", write_intervals, error) &&
           write_file(tally, folder, "jobs.csv", write_jobs, error) &&
           write_file(tally, folder, "waiting.csv", write_waiting, error) &&
           write_file(tally, folder, "capacity.csv", write_capacity, error);
}

bool audit_csv_write_nodes(const struct tally *tally, const char *folder, GError **error)
{
    return write_file(tally, folder, "nodes.csv", write_nodes, error);
}
