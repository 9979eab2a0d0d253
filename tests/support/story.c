#include "tests/support/story.h"

#include "audit/infer/hold_ups.h"
#include "audit/input/slurm_conf.h"
#include "audit/model/hostlist.h"
#include "audit/model/job_options.h"
#include "tests/support/text_files.h"

#include <string.h>

static const struct {
    const char *user, *account, *parent;
} assocs[] = {
    {NULL, "root", NULL},         {NULL, "science", "root"}, {NULL, "physics", "science"},
    {NULL, "biology", "science"}, {"ann", "physics", NULL},  {"bob", "physics", NULL},
    {"cat", "biology", NULL},     {"dan", "biology", NULL},
};
static const char *const qos_names[] = {"normal", "high", "low"};

/* Associations and QOS are numbered from 1 in the order above. */
static uint32_t find_owner(const char *name, enum owner_kind *kind)
{
    *kind = OWNER_ASSOC;
    for (uint32_t i = 0; i < G_N_ELEMENTS(assocs); i++)
        if (g_str_equal(assocs[i].user ? assocs[i].user : assocs[i].account, name))
            return i + 1;
    *kind = OWNER_QOS;
    for (uint32_t i = 0; i < G_N_ELEMENTS(qos_names); i++)
        if (g_str_equal(qos_names[i], name))
            return i + 1;
    g_error("the story has no %s", name);
}

text_id story_text(struct story *story, const char *text)
{
    return texts_add(story->records->texts, text);
}

static void add_tables(struct story *story)
{
    static const char *const site_tres[][2] = {{"gres", "gpu"},
                                               {"gres", "gpu:a100"},
                                               {"gres", "gpu:t4"},
                                               {"gres", "fpga"},
                                               {"license", "solver"}};
    struct records *records = story->records;
    for (uint32_t i = 0; i < G_N_ELEMENTS(site_tres); i++) {
        struct tres_record tres = {STORY_GPU + i, story_text(story, site_tres[i][0]),
                                   story_text(story, site_tres[i][1])};
        g_array_append_val(records->tres, tres);
    }
    for (uint32_t i = 0; i < G_N_ELEMENTS(assocs); i++) {
        struct assoc_record assoc = {.id = i + 1, .user = story_text(story, assocs[i].user)};
        assoc.account = story_text(story, assocs[i].account);
        assoc.parent_account = story_text(story, assocs[i].parent);
        g_array_append_val(records->assocs, assoc);
    }
    for (uint32_t i = 0; i < G_N_ELEMENTS(qos_names); i++) {
        struct qos_record qos = {.id = i + 1, .name = story_text(story, qos_names[i])};
        g_array_append_val(records->qos, qos);
    }
    for (enum table table = 0; table < TABLE_SNAPSHOTS; table++)
        records->coverage[table] = (struct coverage){true, STORY_START - YEAR, STORY_START + HOUR};
}

struct story *story_create(const char *conf, const char *topology)
{
    struct story *story = g_new(struct story, 1);
    *story = (struct story){records_create(),
                            g_ptr_array_new_with_free_func((GDestroyNotify)cluster_destroy), NULL};
    story->records->cluster_name = story_text(story, "story");
    add_tables(story);
    if (conf)
        story_describe(story, -STORY_START, conf, topology);
    return story;
}

void story_destroy(struct story *story)
{
    history_destroy(story->history);
    g_ptr_array_unref(story->clusters);
    records_destroy(story->records);
    g_free(story);
}

void story_describe(struct story *story, int since, const char *conf, const char *topology)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strconcat("ClusterName=story\nGresTypes=gpu,fpga\n"
                                        "SelectType=select/cons_tres\n"
                                        "SelectTypeParameters=CR_Core_Memory\n"
                                        "AccountingStorageEnforce=limits\n"
                                        "SchedulerParameters=bf_interval=10\n",
                                        conf, "\n", NULL);
    if (topology)
        text_files_write(*topology == '-' ? "topology.yaml" : "topology.conf", topology);
    struct cluster *cluster = slurm_conf_read(text_files_write("slurm.conf", text), NULL, &error);
    text_files_remove(NULL);
    if (!cluster)
        g_error("%s", error->message);
    cluster->since = STORY_START + since;
    g_ptr_array_add(story->clusters, cluster);
}

static uint32_t time_or_zero(int time)
{
    return time ? (uint32_t)(STORY_START + time) : 0;
}

static text_id tres_text(struct story *story, const struct story_job *job, int nodes)
{
    long long memory = job->mem_per_cpu ? (long long)job->mem_per_cpu * job->cpus
                                        : (long long)MAX(0, job->mem) * nodes;
    g_autofree char *text = g_strdup_printf("1=%d,2=%lld,4=%d%s%s", job->cpus, memory, nodes,
                                            job->tres ? "," : "", job->tres ? job->tres : "");
    return story_text(story, text);
}

static void add_allocation(struct story *story, const struct story_job *job,
                           struct job_record *record)
{
    size_t nodes = 1;
    hostlist_count(job->on, &nodes, NULL);
    record->start = (uint32_t)(STORY_START + job->start);
    record->state = job->end ? JOB_COMPLETED : JOB_RUNNING;
    record->nodelist = story_text(story, job->on);
    record->tres_alloc =
        job->received ? story_text(story, job->received) : tres_text(story, job, (int)nodes);
}

static struct story_job with_defaults(const struct story *story, struct story_job job)
{
    job.id = job.id ? job.id : story->records->jobs->len + 1;
    job.user = job.user ? job.user : "ann";
    job.partition = job.partition ? job.partition : "batch";
    job.qos = job.qos ? job.qos : "normal";
    job.eligible = job.eligible ? job.eligible : job.submit;
    job.nodes = MAX(1, job.nodes);
    job.cpus = MAX(job.nodes, job.cpus);
    job.mem = job.mem ? job.mem : 100;
    job.minutes = job.minutes ? job.minutes : 10;
    job.priority = job.priority ? job.priority : 1000000 - job.id;
    return job;
}

struct job_record *story_job(struct story *story, struct story_job job)
{
    GArray *jobs = story->records->jobs;
    enum owner_kind kind = OWNER_ASSOC;
    bool never_eligible = job.eligible == STORY_NEVER;
    job = with_defaults(story, job);
    g_autofree char *line = g_strconcat("sbatch ", job.options, NULL);
    struct job_record record = {
        .mem_req =
            job.mem_per_cpu ? MEM_PER_CPU | (uint64_t)job.mem_per_cpu : (uint64_t)MAX(0, job.mem),
        .submit = (uint32_t)(STORY_START + job.submit),
        .eligible = never_eligible ? 0 : (uint32_t)(STORY_START + job.eligible),
        .end = time_or_zero(job.end),
        .job_id = job.id,
        .array_task_id = UNSET,
        .priority = job.priority,
        .time_limit = job.minutes == STORY_NEVER ? UNLIMITED : (uint32_t)job.minutes,
        .cpus_req = (uint32_t)job.cpus,
        .state = job.end ? JOB_CANCELLED : JOB_PENDING,
        .reason = (uint16_t)job.reason,
    };
    record.assoc_id = find_owner(job.user, &kind);
    record.qos_id = find_owner(job.qos, &kind);
    record.user = story_text(story, job.user);
    record.account = story_text(story, assocs[record.assoc_id - 1].account);
    record.partition = story_text(story, job.partition);
    record.constraints = story_text(story, job.constraint);
    record.tres_req = tres_text(story, &job, job.nodes);
    record.submit_options = job_options_mine_line(story->records->texts, line, strlen(line), 0);
    if (job.on)
        add_allocation(story, &job, &record);
    g_array_append_val(jobs, record);
    return &g_array_index(jobs, struct job_record, jobs->len - 1);
}

struct event_record *story_event(struct story *story, const char *node, int start, int end,
                                 uint32_t state)
{
    GArray *events = story->records->events;
    struct event_record event = {.start = STORY_START + start,
                                 .end = time_or_zero(end),
                                 .state = state,
                                 .node = story_text(story, node)};
    g_array_append_val(events, event);
    return &g_array_index(events, struct event_record, events->len - 1);
}

struct reservation_record *story_reservation(struct story *story, const char *name,
                                             const char *nodes, int start, int end)
{
    GArray *all = story->records->reservations;
    struct reservation_record record = {
        .start = STORY_START + start, .end = STORY_START + end, .id = all->len + 1};
    record.name = story_text(story, name);
    record.nodelist = story_text(story, nodes);
    g_array_append_val(all, record);
    return &g_array_index(all, struct reservation_record, all->len - 1);
}

void story_snapshots(struct story *story, int interval, int last)
{
    story->records->coverage[TABLE_SNAPSHOTS] =
        (struct coverage){true, STORY_START, STORY_START + last};
    for (int time = 0; time <= last; time += interval)
        g_array_append_vals(story->records->snapshots,
                            &(struct snapshot_record){STORY_START + time}, 1);
}

struct job_sighting *story_sighting(struct story *story, uint32_t id, int start, int end,
                                    unsigned reason)
{
    GArray *sightings = story->records->sightings;
    struct job_sighting sighting = {.period = {STORY_START + start, STORY_START + end},
                                    .job_id = id,
                                    .priority =
                                        hold_up_of_reason(reason) == HOLD_UP_HELD ? 0 : 1000,
                                    .reason = (uint16_t)reason};
    g_array_append_val(sightings, sighting);
    return &g_array_index(sightings, struct job_sighting, sightings->len - 1);
}

struct scheduler_report *story_report(struct story *story, int time)
{
    GArray *reports = story->records->scheduler_reports;
    g_array_append_vals(reports, &(struct scheduler_report){.time = STORY_START + time}, 1);
    return &g_array_index(reports, struct scheduler_report, reports->len - 1);
}

void story_suspend(struct story *story, int start, int end)
{
    struct suspension_record pause = {STORY_START + start, time_or_zero(end),
                                      story->records->jobs->len - 1};
    g_array_append_val(story->records->suspensions, pause);
}

struct policy *story_policy(struct story *story, const char *owner)
{
    enum owner_kind kind = OWNER_ASSOC;
    uint32_t index = find_owner(owner, &kind) - 1;
    return kind == OWNER_QOS
               ? &g_array_index(story->records->qos, struct qos_record, index).policy
               : &g_array_index(story->records->assocs, struct assoc_record, index).policy;
}

void story_set(struct story *story, const char *owner, enum policy_field field, const char *value)
{
    story_policy(story, owner)->fields[field] = story_text(story, value);
}

void story_change(struct story *story, int time, const char *owner, enum policy_field field,
                  const char *value)
{
    struct policy_change change = {.time = STORY_START + time,
                                   .kind = CHANGE_SET,
                                   .field = field,
                                   .value = story_text(story, value)};
    change.owner_id = find_owner(owner, &change.owner_kind);
    g_array_append_val(story->records->changes, change);
    story_set(story, owner, field, value);
    story_policy(story, owner)->modified = change.time;
}

const struct history *story_tell(struct story *story, int start, int end)
{
    history_destroy(story->history);
    story->records->window = (struct period){STORY_START + start, STORY_START + end};
    story->history = history_create(story->records, story->clusters, story->records->window);
    return story->history;
}
