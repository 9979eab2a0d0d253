#include "tests/bench/generator/rows.h"

#include "audit/input/tres_names.h"
#include "audit/model/hostlist.h"
#include "audit/model/job_options.h"

#include <inttypes.h>

enum { NODE_BASE_IDLE = 2, FIRST_JOB_ID = 4100000 };

static struct job_record *row_at(const struct world *world, guint row)
{
    return &ARRAY_DATA(world->records->jobs, struct job_record)[row];
}

static text_id text_of(struct world *world, const char *text)
{
    return texts_add(world->records->texts, text);
}

static text_id tres_text(struct world *world, int cpus, int64_t memory, int nodes, int gpus)
{
    char text[96];
    int length =
        g_snprintf(text, sizeof text, "1=%d,2=%" PRId64 ",4=%d,5=%d", cpus, memory, nodes, cpus);
    if (gpus)
        g_snprintf(text + length, sizeof text - (size_t)length, ",%d=%d", TRES_GPU, gpus);
    return text_of(world, text);
}

static text_id need_text(struct world *world, const struct need *need, int nodes)
{
    return tres_text(world, need->cpus, need->mem_per_node * nodes + need->mem_per_cpu * need->cpus,
                     nodes, need->gpus_per_node * nodes);
}

static text_id hostlist_text(struct world *world, const GPtrArray *names)
{
    g_autoptr(GString) list = g_string_new(NULL);
    hostlist_format((const char *const *)names->pdata, names->len, list);
    return text_of(world, list->str);
}

void rows_begin(struct world *world)
{
    struct records *records = world->records;
    const struct cluster *cluster = world->cluster;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    int64_t cpus = 0, memory = 0, gpus = 0;
    for (int n = 0; n < cluster->node_count; n++) {
        g_ptr_array_add(names, (char *)cluster->nodes[n].name);
        cpus += cluster->nodes[n].cpus;
        memory += cluster->nodes[n].memory;
        gpus += node_gres_count(&cluster->nodes[n], "gpu", NULL);
    }
    tres_names_define_builtin(records);
    tres_names_define(records, TRES_GPU, "gres", "gpu");
    world->last_job_id = FIRST_JOB_ID;
    records->cluster_name = text_of(world, cluster->name);
    records->source = text_of(world, "a simulation");
    records->release = text_of(world, "22.05");
    records->registered = world->span.start - DAY;
    records->gaps = GAP_SCRIPTS;
    struct event_record size = {.start = records->registered};
    size.cluster_nodes = hostlist_text(world, names);
    size.reason = text_of(world, "Cluster Registered TRES");
    size.tres = tres_text(world, (int)cpus, memory, cluster->node_count, (int)gpus);
    g_array_append_val(records->events, size);
    if (!world->maintenance.end)
        return;
    struct reservation_record maintenance = {
        .start = world->maintenance.start,
        .end = world->maintenance.end,
        .flags = RESERVATION_MAINT,
        .id = MAINTENANCE_ID,
        .name = text_of(world, "maintenance"),
        .nodelist = size.cluster_nodes,
        .tres = size.tres,
    };
    g_array_append_val(records->reservations, maintenance);
}

static guint add_row(struct world *world, struct submission *submission, struct job_record job)
{
    g_array_append_val(world->records->jobs, job);
    g_ptr_array_add(world->origins, submission);
    return world->records->jobs->len - 1;
}

void rows_submit(struct world *world, struct submission *submission)
{
    const struct assoc_record *owner = world_assoc_record(world, submission->owner);
    const struct need *need = &submission->need;
    struct job_record job = {
        .mem_req = submission->mem_req,
        .submit = (uint32_t)submission->submit,
        .eligible = (uint32_t)submission->eligible,
        .modified = (uint32_t)submission->submit,
        .job_id = ++world->last_job_id,
        .array_task_id = UNSET,
        .array_throttle = (uint32_t)submission->throttle,
        .assoc_id = owner->id,
        .qos_id = QOS_NORMAL,
        .priority = (uint32_t)world_association(world, submission->owner)->fair_share,
        .time_limit = (uint32_t)submission->time_limit / MINUTE,
        .cpus_req = (uint32_t)need->cpus,
        .user = owner->user,
        .account = owner->account,
    };
    job.array_job_id = submission->tasks > 1 ? job.job_id : 0;
    job.name = text_of(world, submission->name);
    job.partition = text_of(world, submission->partition->name);
    job.tres_req = need_text(world, need, MAX(1, need->nodes));
    job.submit_options = job_options_mine_line(world->records->texts, submission->line->str,
                                               submission->line->len, 0);
    submission->row = add_row(world, submission, job);
}

/* An array's task gets a row and an id as it starts; the last keeps those of the array. */
static guint split_off(struct world *world, struct submission *submission, int64_t now)
{
    const struct priority_settings *priority = &world->cluster->priority;
    if (submission->started + 1 == submission->tasks)
        return submission->row;
    struct job_record task = *row_at(world, submission->row);
    task.job_id = ++world->last_job_id;
    task.priority +=
        (uint32_t)(priority->weight_age * (now - submission->eligible) / priority->max_age);
    return add_row(world, submission, task);
}

guint rows_start(struct world *world, const struct tenant *tenant, int64_t now, bool in_pass)
{
    struct submission *submission = tenant->submission;
    guint row = split_off(world, submission, now);
    struct job_record *job = row_at(world, row);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int i = 0; i < tenant->portion_count; i++)
        g_ptr_array_add(names, (char *)world->cluster->nodes[tenant->portions[i].node].name);
    job->array_task_id = job->array_job_id ? (uint32_t)submission->started : UNSET;
    job->start = job->modified = (uint32_t)now;
    job->state = JOB_RUNNING;
    job->reason = submission->reason;
    job->flags = in_pass ? JOB_STARTED_BY_BACKFILL : JOB_STARTED_BY_MAIN;
    job->nodelist = hostlist_text(world, names);
    job->tres_alloc = submission->need.nodes
                          ? job->tres_req
                          : need_text(world, &submission->need, tenant->portion_count);
    return row;
}

void rows_end(struct world *world, guint row, int64_t now, enum job_state state)
{
    struct job_record *job = row_at(world, row);
    job->end = job->modified = (uint32_t)now;
    job->state = state;
}

void rows_drain(struct world *world, int node, struct period period)
{
    struct event_record event = {
        .start = period.start,
        .end = period.end < world->span.end ? period.end : 0,
        .state = NODE_BASE_IDLE | NODE_FLAG_DRAIN,
        .node = text_of(world, world->cluster->nodes[node].name),
    };
    event.reason = text_of(world, node % 2 ? "memory errors" : "health check failed");
    g_array_append_val(world->records->events, event);
}

void rows_finish(struct world *world)
{
    struct records *records = world->records;
    ARRAY_FOREACH (const struct submission, submission, world->submissions) {
        struct job_record *job = row_at(world, submission->row);
        if (submission->started == submission->tasks)
            continue;
        g_autofree char *tasks =
            g_strdup_printf("%d-%d", submission->started, submission->tasks - 1);
        job->reason = submission->reason;
        job->array_tasks = job->array_job_id ? text_of(world, tasks) : 0;
    }
    for (int table = 0; table < TABLE_SNAPSHOTS; table++)
        records->coverage[table].available = true;
    records->coverage[TABLE_JOBS] = (struct coverage){true, world->span.start, world->span.end};
    records->coverage[TABLE_EVENTS] = (struct coverage){true, records->registered, world->span.end};
    records->coverage[TABLE_RESERVATIONS] =
        (struct coverage){true, world->maintenance.start, world->maintenance.end};
}
