#include "tests/support/unit.h"

#include "audit/infer/self_audit.h"
#include "audit/input/tres_names.h"
#include "audit/simulate/change.h"
#include "audit/simulate/schedule.h"
#include "tests/support/random_story.h"
#include "tests/support/story.h"

#define NODES(range) "NodeName=n[" range "] CPUs=4 RealMemory=4000\n"
#define BATCH "PartitionName=batch Nodes=ALL Default=YES\n"

/* The recorded starts of these stories are late, and mean nothing. */
enum { LATE = 5000, WINDOW = 4000 };

struct trial {
    struct story *story;
    struct workload *workload;
    struct schedule *schedule;
};

static struct job_record *submit(struct story *story, int seconds, struct story_job job)
{
    job.start = LATE;
    job.end = LATE + seconds;
    job.on = job.on ? job.on : "n1";
    struct job_record *record = story_job(story, job);
    record->priority = 0;
    return record;
}

static struct trial prepare(struct story *story, int start)
{
    return (struct trial){story, workload_create(story_tell(story, start, WINDOW)), NULL};
}

static void run(struct trial *trial)
{
    trial->schedule = schedule_create(trial->workload, trial->story->clusters->pdata[0],
                                      (struct schedule_options){.runs = 1});
}

static struct trial simulate(struct story *story)
{
    struct trial trial = prepare(story, 0);
    run(&trial);
    return trial;
}

static void finish(struct trial *trial)
{
    const struct schedule *schedule = trial->schedule;
    struct history *history =
        history_create(schedule->records, schedule->clusters, schedule->records->window);
    ARRAY_FOREACH (const struct audit_failure, failure, history->audit->failures)
        fail_msg("job %u fails the self-audit: %s",
                 records_job(schedule->records, history_run(history, failure->run)->job)->job_id,
                 audit_fault_name(failure->fault));
    history_destroy(history);
    schedule_destroy(trial->schedule);
    workload_destroy(trial->workload);
    story_destroy(trial->story);
}

static const struct job_record *row(const struct trial *trial, size_t index)
{
    return records_job(trial->schedule->records, index);
}

static int start_of(const struct trial *trial, size_t index)
{
    return row(trial, index)->start ? (int)(row(trial, index)->start - STORY_START) : STORY_NEVER;
}

static const char *nodes_of(const struct trial *trial, size_t index)
{
    return records_text(trial->schedule->records, row(trial, index)->nodelist);
}

static struct story *wide_job_behind_a_running_one(const char *conf)
{
    struct story *story = story_create(conf, NULL);
    submit(story, 600, (struct story_job){.cpus = 4});
    submit(story, 100, (struct story_job){.submit = 1, .cpus = 8, .nodes = 2, .on = "n[1-2]"});
    submit(story, 50, (struct story_job){.submit = 2, .minutes = 20});
    submit(story, 50, (struct story_job){.submit = 3, .minutes = 5});
    return story;
}

TEST(backfill_starts_only_the_job_that_ends_before_the_booking)
{
    struct trial trial = simulate(wide_job_behind_a_running_one(NODES("1-2") BATCH));
    assert_int_equal(start_of(&trial, 1), 600);
    assert_int_equal(start_of(&trial, 2), 700);
    assert_int_equal(start_of(&trial, 3), 10);
    assert_int_equal(row(&trial, 3)->flags, JOB_STARTED_BY_BACKFILL);
    finish(&trial);
}

TEST(without_backfill_the_first_waiting_job_stops_its_partition)
{
    struct trial trial =
        simulate(wide_job_behind_a_running_one("SchedulerType=sched/builtin\n" NODES("1-2") BATCH));
    assert_int_equal(start_of(&trial, 3), 700);
    finish(&trial);
}

TEST(honest_time_limits_let_a_job_backfill)
{
    struct trial trial = prepare(wide_job_behind_a_running_one(NODES("1-2") BATCH), 0);
    change_time_limits(trial.workload, trial.story->clusters->pdata[0], 1.5);
    run(&trial);
    assert_int_equal(row(&trial, 2)->time_limit, 2);
    assert_int_equal(start_of(&trial, 2), 10);
    finish(&trial);
}

TEST(a_job_takes_the_fullest_node_of_the_lowest_weight)
{
    struct story *story =
        story_create("NodeName=n1 CPUs=4 RealMemory=4000 Weight=9\n" NODES("2-3") BATCH, NULL);
    submit(story, 100, (struct story_job){.cpus = 2, .options = "--nodelist=n3"});
    submit(story, 100, (struct story_job){.submit = 5, .cpus = 2});
    struct trial trial = simulate(story);
    assert_string_equal(nodes_of(&trial, 1), "n3");
    finish(&trial);
}

TEST(a_job_that_was_running_keeps_its_node_and_its_end)
{
    struct story *story = story_create(NODES("1") BATCH, NULL);
    story_job(story, (struct story_job){.start = 10, .end = 300, .on = "n1", .cpus = 4});
    submit(story, 50, (struct story_job){.submit = 20});
    struct trial trial = prepare(story, 100);
    run(&trial);
    assert_int_equal(start_of(&trial, 0), 10);
    assert_int_equal(start_of(&trial, 1), 300);
    finish(&trial);
}

TEST(a_cancelled_job_leaves_when_it_did_whether_or_not_it_starts)
{
    struct story *story = story_create(NODES("1") BATCH, NULL);
    story_job(story, (struct story_job){.end = 200, .cpus = 4, .priority = 1})->state =
        JOB_CANCELLED;
    story_job(story, (struct story_job){.submit = 1, .end = 100, .cpus = 4, .priority = 1})->state =
        JOB_CANCELLED;
    struct trial trial = simulate(story);
    assert_int_equal(start_of(&trial, 0), 0);
    assert_int_equal(row(&trial, 0)->end, STORY_START + 200);
    assert_int_equal(start_of(&trial, 1), STORY_NEVER);
    assert_int_equal(row(&trial, 1)->end, STORY_START + 100);
    finish(&trial);
}

TEST(an_unknown_run_time_is_the_users_share_of_the_limit)
{
    struct story *story = story_create(NODES("1-2") BATCH, NULL);
    for (int i = 0; i < 3; i++)
        submit(story, 150, (struct story_job){.minutes = 10});
    submit(story, 590, (struct story_job){.user = "cat", .minutes = 10});
    story_job(story, (struct story_job){.minutes = 40});
    struct trial trial = simulate(story);
    assert_int_equal(row(&trial, 4)->end - row(&trial, 4)->start, 600);
    assert_int_equal(trial.schedule->estimated_starts, 1);
    finish(&trial);
}

TEST(a_changed_limit_keeps_the_other_tres_and_outlasts_logged_edits)
{
    struct story *story = story_create(NODES("1-2") BATCH, NULL);
    story_change(story, -10, "physics", POLICY_GRP_TRES, "1=1,2=300");
    story_change(story, 20, "physics", POLICY_GRP_TRES, "1=2,2=300");
    for (int i = 0; i < 4; i++)
        submit(story, 100, (struct story_job){.submit = 30 * (i > 1)});
    tres_names_define_builtin(story->records);
    struct trial trial = prepare(story, 0);
    assert_true(change_limits(trial.workload, "Account=physics grptres=CPU=8", NULL));
    run(&trial);
    assert_int_equal(start_of(&trial, 1), 0);
    assert_int_equal(start_of(&trial, 2), 30);
    assert_int_equal(start_of(&trial, 3), 100);
    finish(&trial);
}

TEST(an_array_keeps_to_its_throttle)
{
    struct story *story = story_create(NODES("1") BATCH, NULL);
    struct job_record *array = story_job(story, (struct story_job){.minutes = 1});
    array->array_job_id = array->job_id;
    array->array_task_id = UNSET;
    array->array_tasks = story_text(story, "1-3");
    array->array_throttle = 2;
    struct trial trial = simulate(story);
    assert_int_equal(start_of(&trial, 1), 0);
    assert_int_equal(start_of(&trial, 2), 60);
    finish(&trial);
}

TEST(jobs_wait_for_licences)
{
    struct story *story = story_create("Licenses=solver:3\n" NODES("1") BATCH, NULL);
    for (int i = 0; i < 2; i++)
        submit(story, 100, (struct story_job){.options = "--licenses=solver:2"});
    struct trial trial = simulate(story);
    assert_int_equal(start_of(&trial, 1), 100);
    finish(&trial);
}

TEST(jobs_keep_clear_of_reservations_and_of_nodes_that_are_down)
{
    struct story *story = story_create(NODES("1-2") BATCH, NULL);
    story_reservation(story, "repair", "n1", 300, 900);
    story_event(story, "n2", 0, 2000, NODE_BASE_DOWN);
    submit(story, 100, (struct story_job){.minutes = 10});
    submit(story, 100, (struct story_job){.minutes = 2});
    struct trial trial = simulate(story);
    assert_int_equal(start_of(&trial, 0), 900);
    assert_int_equal(start_of(&trial, 1), 0);
    finish(&trial);
}

TEST(the_components_of_a_heterogeneous_job_start_together)
{
    struct story *story = story_create(NODES("1-2") BATCH, NULL);
    submit(story, 95, (struct story_job){.cpus = 4});
    for (uint16_t offset = 0; offset < 2; offset++) {
        struct job_record *part = submit(story, 50, (struct story_job){.submit = 5, .cpus = 4});
        part->het_job_id = 2;
        part->het_offset = offset;
    }
    struct trial trial = simulate(story);
    assert_int_equal(start_of(&trial, 1), 100);
    assert_int_equal(start_of(&trial, 2), 100);
    finish(&trial);
}

static struct trial preempt_by(const char *mode)
{
    g_autofree char *conf =
        g_strdup_printf("PreemptType=preempt/partition_prio\nPreemptMode=%s\n" NODES("1") BATCH
                        "PartitionName=urgent Nodes=ALL PriorityTier=5\n",
                        mode);
    struct story *story = story_create(conf, NULL);
    submit(story, 500, (struct story_job){.cpus = 4});
    submit(story, 200, (struct story_job){.submit = 50, .cpus = 4, .partition = "urgent"});
    struct trial trial = simulate(story);
    assert_int_equal(start_of(&trial, 1), 50);
    return trial;
}

TEST(a_requeued_job_runs_again_from_the_beginning)
{
    struct trial trial = preempt_by("REQUEUE");
    assert_int_equal(row(&trial, 0)->state, JOB_PREEMPTED);
    assert_int_equal(row(&trial, 2)->job_id, 1);
    assert_int_equal(start_of(&trial, 2), 250);
    assert_int_equal(row(&trial, 2)->end, STORY_START + 750);
    finish(&trial);
}

TEST(a_job_that_is_preempted_by_cancelling_does_not_return)
{
    struct trial trial = preempt_by("CANCEL");
    assert_int_equal(trial.schedule->records->jobs->len, 2);
    assert_int_equal(row(&trial, 0)->end, STORY_START + 50);
    finish(&trial);
}

TEST(a_suspended_job_ends_later_by_as_much)
{
    struct trial trial = preempt_by("SUSPEND,GANG");
    assert_int_equal(trial.schedule->records->suspensions->len, 1);
    assert_int_equal(row(&trial, 0)->end, STORY_START + 700);
    finish(&trial);
}

TEST(fair_share_favours_the_account_that_has_used_less)
{
    const char *const flags[] = {"", "PriorityFlags=NO_FAIR_TREE\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        g_autofree char *conf = g_strconcat(
            flags[i],
            "PriorityType=priority/multifactor\nPriorityWeightFairshare=1000\n" NODES("1") BATCH,
            NULL);
        struct story *story = story_create(conf, NULL);
        story->records->coverage[TABLE_JOBS].first = STORY_START;
        submit(story, 500, (struct story_job){.cpus = 4});
        submit(story, 100, (struct story_job){.submit = 10, .cpus = 4, .user = "bob"});
        submit(story, 100, (struct story_job){.submit = 20, .cpus = 4, .user = "cat"});
        struct trial trial = simulate(story);
        assert_int_equal(start_of(&trial, 2), 500);
        assert_int_equal(start_of(&trial, 1), 600);
        finish(&trial);
    }
}

TEST(a_priority_stored_before_the_window_sets_the_order_of_accounts)
{
    for (uint32_t favoured = 0; favoured < 2; favoured++) {
        struct story *story = story_create(
            "PriorityType=priority/multifactor\nPriorityWeightFairshare=1000\n" NODES("1") BATCH,
            NULL);
        story->records->coverage[TABLE_JOBS].first = STORY_START - YEAR;
        submit(story, 100, (struct story_job){.cpus = 4})->priority = favoured == 0 ? 900 : 100;
        submit(story, 200, (struct story_job){.cpus = 4, .user = "cat"})->priority =
            favoured == 1 ? 900 : 100;
        struct trial trial = prepare(story, 60);
        run(&trial);
        assert_int_equal(start_of(&trial, favoured), 60);
        finish(&trial);
    }
}

TEST(added_nodes_fill_blocks_of_their_own)
{
    struct story *story =
        story_create("TopologyPlugin=topology/block\n" NODES("1-4") BATCH,
                     "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\nBlockSizes=2\n");
    struct cluster *grown = change_add_nodes(story->clusters->pdata[0], "n1", 3, NULL);
    assert_string_equal(grown->nodes[6].name, "n7");
    assert_int_equal(grown->partitions->node_count, 7);
    assert_int_equal(grown->topologies->unit_count, 4);
    assert_int_equal(grown->topologies->units[2].nodes[1], 5);
    assert_int_equal(grown->topologies->units[3].node_count, 1);
    cluster_destroy(grown);
    story_destroy(story);
}

static const struct story_size random_size = {16, 150, 3000};

static void assert_same_request(const struct history *a, const struct history *b, uint32_t job,
                                uint32_t other)
{
    const struct request *x = history_request(a, a->request_of[job]);
    const struct request *y = history_request(b, b->request_of[other]);
    int32_t first[] = {x->cpus, x->min_nodes, x->max_nodes,   x->min_cpus,
                       x->gpus, x->memory,    x->memory_form, x->exclusive};
    int32_t second[] = {y->cpus, y->min_nodes, y->max_nodes,   y->min_cpus,
                        y->gpus, y->memory,    y->memory_form, y->exclusive};
    assert_memory_equal(first, second, sizeof first);
}

TEST(a_request_survives_losing_its_allocation)
{
    SEEDS_FOREACH (seed, 30) {
        struct story *story = random_story_told(seed, random_size);
        struct workload *workload = workload_create(story->history);
        struct history *history =
            history_create(workload->records, story->clusters, story->history->window);
        for (uint32_t job = 0; job < story->records->jobs->len; job++)
            for (uint32_t other = 0; other < workload->errands->len; other++)
                if (workload_job(workload, other)->job_id ==
                        records_job(story->records, job)->job_id &&
                    workload_job(workload, other)->submit ==
                        records_job(story->records, job)->submit)
                    assert_same_request(story->history, history, job, other);
        history_destroy(history);
        workload_destroy(workload);
        story_destroy(story);
    }
}

TEST(random_workloads_are_scheduled_within_every_node_and_limit)
{
    SEEDS_FOREACH (seed, 300) {
        struct story *story = random_story_told(seed, random_size);
        struct trial trial = {story, workload_create(story->history), NULL};
        run(&trial);
        assert_true(trial.schedule->starts > 0);
        finish(&trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(backfill_starts_only_the_job_that_ends_before_the_booking),
        cmocka_unit_test(without_backfill_the_first_waiting_job_stops_its_partition),
        cmocka_unit_test(honest_time_limits_let_a_job_backfill),
        cmocka_unit_test(a_job_takes_the_fullest_node_of_the_lowest_weight),
        cmocka_unit_test(a_job_that_was_running_keeps_its_node_and_its_end),
        cmocka_unit_test(a_cancelled_job_leaves_when_it_did_whether_or_not_it_starts),
        cmocka_unit_test(an_unknown_run_time_is_the_users_share_of_the_limit),
        cmocka_unit_test(a_changed_limit_keeps_the_other_tres_and_outlasts_logged_edits),
        cmocka_unit_test(an_array_keeps_to_its_throttle),
        cmocka_unit_test(jobs_wait_for_licences),
        cmocka_unit_test(jobs_keep_clear_of_reservations_and_of_nodes_that_are_down),
        cmocka_unit_test(the_components_of_a_heterogeneous_job_start_together),
        cmocka_unit_test(a_requeued_job_runs_again_from_the_beginning),
        cmocka_unit_test(a_job_that_is_preempted_by_cancelling_does_not_return),
        cmocka_unit_test(a_suspended_job_ends_later_by_as_much),
        cmocka_unit_test(fair_share_favours_the_account_that_has_used_less),
        cmocka_unit_test(a_priority_stored_before_the_window_sets_the_order_of_accounts),
        cmocka_unit_test(added_nodes_fill_blocks_of_their_own),
        cmocka_unit_test(a_request_survives_losing_its_allocation),
        cmocka_unit_test(random_workloads_are_scheduled_within_every_node_and_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
