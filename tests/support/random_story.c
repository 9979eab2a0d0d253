#include "tests/support/random_story.h"

#include "audit/infer/self_audit.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"
#include "tests/support/random_site.h"
#include "tests/support/random_snapshots.h"

#include <string.h>

/* What the submitter wants; `job` points into the strings here. */
struct wish {
    struct story_job job;
    int gpus; /* on each node */
    bool flexible, exclusive;
    GString *options, *tres;
};

/* A job's hold on one node. */
struct stay {
    int node, start, end;
    int amounts[RESOURCES];
};

struct workload {
    struct dice *dice;
    const struct cluster *cluster;
    GArray *stays;
    struct period silence; /* in which nothing happens */
    uint32_t next_id;
};

static void wish_for_cpus(struct dice *dice, struct wish *wish)
{
    struct story_job *job = &wish->job;
    job->nodes = one_in(dice, 3) ? roll(dice, 2, dice->size.nodes / 2) : 1;
    int each = one_in(dice, 40) ? 20 : roll(dice, 1, 8);
    job->cpus = each * job->nodes;
    wish->flexible = one_in(dice, 4);
    if (wish->flexible && one_in(dice, 2))
        job->nodes = 1;
    if (wish->flexible)
        g_string_append_printf(wish->options, " -n%d", job->cpus);
    if ((wish->flexible && job->nodes > 1) || (!wish->flexible && one_in(dice, 2)))
        g_string_append_printf(wish->options, " -N%d", job->nodes);
    if (one_in(dice, 2))
        job->mem_per_cpu = roll(dice, 1, 4) * 500;
    else
        job->mem =
            one_in(dice, 20) ? STORY_NEVER : roll(dice, 1, 9) * (one_in(dice, 9) ? 4000 : 800);
}

static void wish_for_gres(struct dice *dice, struct wish *wish)
{
    struct story_job *job = &wish->job;
    wish->gpus = roll(dice, 1, 3);
    int total = wish->gpus * job->nodes;
    g_string_append_printf(wish->tres, ",%d=%d", STORY_GPU, total);
    if (one_in(dice, 3))
        g_string_append_printf(wish->tres, ",%d=%d", roll(dice, STORY_A100, STORY_T4), total);
    else if (one_in(dice, 3))
        g_string_append_printf(wish->options, " --gpus=%d", total);
    if (one_in(dice, 8))
        g_string_append_printf(wish->tres, ",%d=%d", STORY_FPGA, job->nodes);
    job->partition = PICK(dice, "gpu", "gpu", "gpu,batch");
}

static void wish_for_extras(struct dice *dice, struct wish *wish)
{
    struct story_job *job = &wish->job;
    wish->exclusive = one_in(dice, 10);
    if (wish->exclusive)
        g_string_append(wish->options, " --exclusive");
    else if (one_in(dice, 3))
        g_string_append(wish->options,
                        PICK(dice, " --switches=1", " --switches=2@0:30", " --contiguous",
                             " --segment=2", " -w n2", " -x n[1-3]", " --oversubscribe",
                             " --time-min=1", " --threads-per-core=1", " --spread-job",
                             " -L 'solver|viewer'", " --begin=now+60"));
    else if (one_in(dice, 40))
        g_string_append(wish->options, " --exclusive=user");
    if (one_in(dice, 8))
        job->constraint = PICK(dice, "new", "old", "old|rack2", "[rack1|rack2]", "[old*1&new*1]");
    if (one_in(dice, 8))
        g_string_append_printf(wish->tres, ",%d=%d", STORY_SOLVER, roll(dice, 1, 2));
    /* The line then differs from the row, as after an edit. */
    if (one_in(dice, 10))
        g_string_append(wish->options, PICK(dice, " --mem=40G", " -t 30", " -p side", " -q high"));
}

static void make_wish(struct dice *dice, struct wish *wish, int submit)
{
    static const unsigned reasons[] = {REASON_PARTITION_DOWN, REASON_NODE_NOT_AVAILABLE,
                                       REASON_LICENSES,       REASON_RESERVATION,
                                       REASON_HELD_BY_USER,   REASON_DEPENDENCY};
    struct story_job *job = &wish->job;
    *wish =
        (struct wish){{.submit = submit}, .options = g_string_new(""), .tres = g_string_new("")};
    job->user = PICK(dice, "ann", "bob", "cat", "dan");
    job->qos = PICK(dice, "normal", "normal", "high", "low");
    job->partition = PICK(dice, "batch", "batch", "batch", "side", "batch,side");
    job->minutes = one_in(dice, 15) ? STORY_NEVER : roll(dice, 1, 9);
    job->priority = (uint32_t)roll(dice, 1, 1000);
    job->eligible = one_in(dice, 6) ? submit + roll(dice, 1, 60) : submit;
    if (one_in(dice, 8))
        job->reason = reasons[roll(dice, 0, G_N_ELEMENTS(reasons) - 1)];
    else if (one_in(dice, 12))
        job->reason = reason_from_name(PICK(dice, "AssocGrpCpuLimit", "AssocGrpCPUMinutesLimit"));
    wish_for_cpus(dice, wish);
    if (one_in(dice, 5))
        wish_for_gres(dice, wish);
    if (strchr(job->partition, ','))
        g_string_append_printf(wish->options, " -p %s", job->partition);
    wish_for_extras(dice, wish);
    job->options = wish->options->str;
    job->tres = wish->tres->len ? wish->tres->str + 1 : NULL;
}

/* What the job would take of a node, if that is free throughout its stay. */
static bool take_node(const struct workload *workload, const struct wish *wish, int cpus_left,
                      struct stay *stay)
{
    const struct node *node = &workload->cluster->nodes[stay->node];
    const struct story_job *job = &wish->job;
    int free[RESOURCES] = {node->cpus, node->memory, (int)node_gres_count(node, "gpu", NULL)};
    ARRAY_FOREACH (const struct stay, other, workload->stays)
        if (other->node == stay->node && other->start < stay->end && other->end > stay->start)
            for (int r = 0; r < RESOURCES; r++)
                free[r] -= other->amounts[r];
    int cpus = wish->exclusive  ? node->cpus
               : wish->flexible ? CLAMP(free[RESOURCE_CPU], 1, cpus_left)
                                : job->cpus / job->nodes;
    stay->amounts[RESOURCE_CPU] = cpus;
    stay->amounts[RESOURCE_MEM] = job->mem_per_cpu          ? job->mem_per_cpu * cpus
                                  : job->mem == STORY_NEVER ? node->memory
                                                            : job->mem;
    stay->amounts[RESOURCE_GPU] = wish->gpus;
    for (int r = 0; r < RESOURCES; r++)
        if (stay->amounts[r] > free[r])
            return false;
    return true;
}

/* Fills in the hostlist and tres_alloc, if there is room from job.start to job.end. */
static bool place(struct workload *workload, const struct wish *wish, const struct story_job *job,
                  GString *on, GString *received)
{
    const struct cluster *cluster = workload->cluster;
    const struct partition *partition =
        &cluster->partitions[cluster_find_partition(cluster, job->partition)];
    guint before = workload->stays->len;
    int totals[RESOURCES] = {0};
    int nodes = 0;
    for (int i = roll(workload->dice, 0, partition->node_count / 2);
         i < partition->node_count && (nodes < job->nodes || totals[RESOURCE_CPU] < job->cpus);
         i++) {
        struct stay stay = {partition->nodes[i], job->start, job->end ? job->end : INT32_MAX, {0}};
        if (!take_node(workload, wish, MAX(1, job->cpus - totals[RESOURCE_CPU]), &stay))
            continue;
        g_array_append_val(workload->stays, stay);
        g_string_append_printf(on, "%s%s", nodes++ ? "," : "", cluster->nodes[stay.node].name);
        for (int r = 0; r < RESOURCES; r++)
            totals[r] += stay.amounts[r];
    }
    g_string_printf(received, "1=%d,2=%d,4=%d%s", totals[RESOURCE_CPU], totals[RESOURCE_MEM], nodes,
                    wish->tres->str);
    if (nodes >= job->nodes && totals[RESOURCE_CPU] >= job->cpus)
        return true;
    g_array_set_size(workload->stays, before);
    g_string_truncate(on, 0);
    return false;
}

/* Never 0, which a story takes for "not reached". */
static int outside_silence(const struct workload *workload, int time)
{
    if (time >= workload->silence.start && time < workload->silence.end)
        return (int)workload->silence.end;
    return time ? time : 1;
}

static void add_aftermath(struct workload *workload, const struct story_job *job,
                          struct job_record *record)
{
    struct dice *dice = workload->dice;
    int pause = job->start + roll(dice, 1, 40);
    if (job->end && one_in(dice, 10))
        record->state = JOB_PREEMPTED;
    if (one_in(dice, 6))
        record->flags = JOB_STARTED_BY_BACKFILL;
    if (dice->story->records->suspensions->len < 3 && one_in(dice, 40))
        story_suspend(dice->story, pause, pause + roll(dice, 1, 90));
    if (job->end && one_in(dice, 25)) {
        g_autofree char *node = g_strndup(job->on, strcspn(job->on, ","));
        story_event(dice->story, node, job->end, job->end + roll(dice, 5, 60), NODE_FLAG_DRAIN);
    }
}

static struct job_record *add_row(struct workload *workload, const struct wish *wish, bool may_run)
{
    struct dice *dice = workload->dice;
    struct story_job job = wish->job;
    g_autoptr(GString) on = g_string_new(NULL);
    g_autoptr(GString) received = g_string_new(NULL);
    g_autofree char *first = g_strndup(job.partition, strcspn(job.partition, ","));
    job.id = workload->next_id++;
    job.start = job.eligible;
    job.partition = first;
    for (int tries = 0; may_run && tries < 4 && !on->len; tries++) {
        job.start = outside_silence(workload, job.start + roll(dice, 0, 70));
        job.end = job.start + roll(dice, 0, job.minutes > 0 ? job.minutes * 45 + 30 : 200);
        job.end = one_in(dice, dice->size.submissions) ? 0 : outside_silence(workload, job.end);
        place(workload, wish, &job, on, received);
    }
    if (!on->len) {
        job.partition = wish->job.partition;
        job.end = outside_silence(workload, job.submit + roll(dice, 1, 200));
        job.eligible = one_in(dice, 15) ? STORY_NEVER : job.eligible;
        return story_job(dice->story, job);
    }
    job.on = on->str;
    job.received = received->str;
    struct job_record *record = story_job(dice->story, job);
    add_aftermath(workload, &job, record);
    return record;
}

static void add_array(struct workload *workload, const struct wish *wish)
{
    struct dice *dice = workload->dice;
    uint32_t array = workload->next_id;
    uint32_t throttle = (uint32_t)roll(dice, 0, 2);
    int split = roll(dice, 1, 4);
    for (int task = 0; task <= split; task++) {
        struct job_record *record = add_row(workload, wish, task < split);
        record->array_job_id = array;
        record->array_throttle = throttle;
        if (task < split)
            record->array_task_id = (uint32_t)task;
        else
            record->array_tasks = story_text(dice->story, PICK(dice, "5", "0-9", "6-30:3"));
    }
}

static void submit(struct workload *workload, int time)
{
    struct dice *dice = workload->dice;
    uint32_t first_id = workload->next_id;
    int components = one_in(dice, 15) ? roll(dice, 2, 3) : 1;
    for (int component = 0; component < components; component++) {
        struct wish wish;
        make_wish(dice, &wish, time);
        if (components > 1) {
            struct job_record *record = add_row(workload, &wish, true);
            record->het_job_id = first_id;
            record->het_offset = (uint16_t)component;
        } else if (one_in(dice, 10)) {
            add_array(workload, &wish);
        } else {
            int reservations = (int)dice->story->records->reservations->len;
            uint32_t reservation = one_in(dice, 6) ? (uint32_t)roll(dice, 0, reservations) : 0;
            for (int copies = one_in(dice, 10) ? 3 : 1; copies > 0; copies--)
                add_row(workload, &wish, !one_in(dice, 12))->reservation_id = reservation;
        }
        g_string_free(wish.options, TRUE);
        g_string_free(wish.tres, TRUE);
    }
}

static void forget_stays_before(GArray *stays, int time)
{
    for (guint i = stays->len; i-- > 0;)
        if (g_array_index(stays, struct stay, i).end <= time)
            g_array_remove_index_fast(stays, i);
}

struct story *random_story(uint32_t seed, struct story_size size)
{
    struct dice dice = {g_rand_new_with_seed(seed), NULL, size};
    random_site(&dice);
    struct workload workload = {&dice, dice.story->clusters->pdata[0], ARRAY_NEW(struct stay),
                                .next_id = 1};
    if (one_in(&dice, 5)) {
        workload.silence.start = roll(&dice, 1, size.seconds);
        workload.silence.end = workload.silence.start + roll(&dice, 10, 60);
        dice.story->records->registered = STORY_START + workload.silence.end;
    }
    for (int64_t i = 0; i < size.submissions; i++) {
        int time = (int)(i * (size.seconds + RANDOM_LEAD) / size.submissions) - RANDOM_LEAD;
        forget_stays_before(workload.stays, time);
        submit(&workload, outside_silence(&workload, time + roll(&dice, 2, 12)));
    }
    if (seed % 3 == 0)
        random_snapshots(&dice);
    /* Rows that never ended are then taken for runaways. */
    if (one_in(&dice, 4))
        dice.story->records->coverage[TABLE_JOBS].last += DAY;
    g_array_unref(workload.stays);
    g_rand_free(dice.random);
    return dice.story;
}

struct story *random_story_told(uint32_t seed, struct story_size size)
{
    struct story *story = random_story(seed, size);
    const struct history *history = story_tell(story, (int)(seed % 7), size.seconds);
    for (uint32_t p = 0; seed % 8 && p < keyed_count(&history->partitions); p++)
        history->audit->of_partition[p].poor = false;
    return story;
}

struct seeds random_seeds(uint32_t last)
{
    const char *range = g_getenv("SWHY_SEEDS");
    struct seeds seeds = {1, last};
    uint32_t step = 1;
    if (range)
        task_list_next(&range, &seeds.first, &seeds.last, &step);
    return seeds;
}
