/* What is made of rows that do not say all, or that are not what they seem. */
#include "audit/infer/history.h"
#include "tests/support/story_test.h"

#define FREE "unexplained fits inferred"

TEST(a_job_of_fixed_shape_is_split_evenly)
{
    struct story *story = story_begin(NODES(3), NULL);
    JOB(story, .on = "n[1-3]", .nodes = 3, .cpus = 12, .options = "-N3 --ntasks-per-node=4");
    JOB(story, .cpus = 5, .options = "-c5");
    assert_string_equal(story_split(story, 1), "n1=4 n2=4 n3=4");
    assert_verdict(story, "2", 60, "resources/fragmentation no-fit certain");
}

TEST(whole_nodes_of_different_sizes_are_each_taken_whole)
{
    struct story *story = story_begin("NodeName=n3 CPUs=16 RealMemory=8192\n" NODES(2), NULL);
    JOB(story, .on = "n[2-3]", .nodes = 2, .received = "1=24,2=200,4=2");
    assert_string_equal(story_split(story, 1), "n2=8 n3=16");
}

TEST(free_tasks_that_take_all_that_was_left_are_no_estimate)
{
    struct story *story = story_begin(NODES(3), NULL);
    JOB(story, .on = "n1", .cpus = 5, .end = 50);
    JOB(story, .on = "n[1-2]", .cpus = 11, .start = 5, .options = "-n11");
    JOB(story, .nodes = 2, .cpus = 12, .options = "-N2 -c6");
    assert_string_equal(story_split(story, 2), "n1=3 n2=8");
    assert_verdict(story, "3", 60, "resources/fragmentation no-fit certain");
}

TEST(a_verdict_that_tasks_in_an_unseen_script_would_change_is_inferred)
{
    struct story *story = story_begin(NODES(2), NULL);
    JOB(story, .on = "n[1-2]", .nodes = 2, .cpus = 8, .options = "-N2 -c4");
    JOB(story, .cpus = 6);
    JOB(story, .cpus = 6, .options = "-N1");
    JOB(story, .cpus = 6)->script_options = story_text(story, "--time=10");
    JOB(story, .nodes = 2, .cpus = 10);
    assert_verdict(story, "2", 60, "resources/fragmentation no-fit inferred");
    assert_verdict(story, "3", 60, "resources/fragmentation no-fit certain");
    assert_verdict(story, "4", 60, "resources/fragmentation no-fit certain");
    assert_verdict(story, "5", 60, "resources/cpu no-fit certain");
}

TEST(a_verdict_that_another_split_would_change_is_inferred)
{
    struct story *story = story_begin(NODES(2), NULL);
    JOB(story, .on = "n[1-2]", .cpus = 10, .options = "-n10");
    JOB(story, .nodes = 2, .cpus = 4, .options = "-N2 -c2");
    assert_string_equal(story_split(story, 1), "n1=8 n2=2");
    assert_verdict(story, "2", 60, "resources/fragmentation no-fit inferred");
}

TEST(enough_free_in_total_is_certain_only_without_the_nodes_of_an_estimate)
{
    struct story *story =
        story_begin("NodeName=n3 CPUs=8 RealMemory=8192 Features=far\n" NODES(2), NULL);
    JOB(story, .on = "n[2-3]", .cpus = 10, .options = "-n10");
    JOB(story, .on = "n1", .cpus = 8);
    JOB(story, .cpus = 6, .mem = 8192, .constraint = "far");
    assert_string_equal(story_split(story, 1), "n2=8 n3=2");
    assert_verdict(story, "3", 60, "resources/mem no-fit inferred");
}

TEST(a_later_start_corrects_the_split_from_its_beginning)
{
    struct story *story = story_begin(NODES(2), NULL);
    JOB(story, .on = "n[1-2]", .cpus = 10, .options = "-n10");
    JOB(story, .on = "n1", .cpus = 5, .submit = 300, .start = 300);
    assert_string_equal(story_split(story, 1), "n1=3 n2=7");
    assert_int_equal(story_faults(story, FAULT_NODE_OVERFILLED), 0);
}

TEST(memory_for_each_cpu_corrects_the_split_too)
{
    struct story *story = story_begin(NODES(2), NULL);
    JOB(story, .on = "n[1-2]", .cpus = 10, .mem_per_cpu = 1024, .options = "-n10");
    JOB(story, .on = "n1", .mem = 4096, .submit = 300, .start = 300);
    assert_string_equal(story_split(story, 1), "n1=4 n2=6");
}

TEST(within_a_second_fixed_shapes_are_placed_first)
{
    struct story *story = story_begin(NODES(2), NULL);
    JOB(story, .on = "n[1-2]", .cpus = 10, .options = "-n10");
    JOB(story, .on = "n1", .cpus = 6);
    assert_string_equal(story_split(story, 1), "n1=2 n2=8");
}

TEST(tasks_of_several_cpus_stay_whole)
{
    struct story *story = story_begin(NODES(2), NULL);
    JOB(story, .on = "n[1-2]", .cpus = 9, .options = "-n3 -c3");
    assert_string_equal(story_split(story, 1), "n1=6 n2=3");
}

TEST(a_thread_left_over_from_a_core_is_not_free)
{
    struct story *story = story_begin("NodeName=n1 CoresPerSocket=4 ThreadsPerCore=2 "
                                      "RealMemory=8192\nPartitionName=batch Nodes=ALL",
                                      NULL);
    JOB(story, .on = "n1", .cpus = 5);
    JOB(story, .cpus = 3);
    assert_verdict(story, "2", 60, "resources/cpu no-fit certain");
}

TEST(a_socket_with_specialised_cores_is_smaller_but_can_be_had)
{
    struct story *story = story_begin("SelectTypeParameters=CR_Socket_Memory\n"
                                      "NodeName=n1 Sockets=2 CoresPerSocket=4 CoreSpecCount=1 "
                                      "RealMemory=8192\nPartitionName=batch Nodes=ALL",
                                      NULL);
    JOB(story, .cpus = 6);
    assert_verdict(story, "1", 60, FREE);
}

TEST(a_row_that_never_ended_is_taken_to_end_at_its_time_limit)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 8, .minutes = 2);
    JOB(story, .cpus = 8);
    assert_verdict(story, "2", 200, "resources/cpu no-fit certain");
    story->records->coverage[TABLE_JOBS].last = STORY_START + DAY;
    assert_verdict(story, "2", 60, "resources/cpu no-fit inferred");
    assert_verdict(story, "2", 200, FREE);
    assert_int_equal(story->history->audit->runaways, 1);
}

TEST(the_self_audit_names_the_likely_reason_of_each_failure)
{
    static const struct {
        struct story_job job;
        enum audit_fault fault;
    } cases[] = {
        {{.on = "n1", .partition = "gone"}, FAULT_UNKNOWN_PARTITION},
        {{.on = "x1"}, FAULT_UNKNOWN_NODE},
        {{.on = "n2", .partition = "first"}, FAULT_OUTSIDE_PARTITION},
        {{.on = "n3", .cpus = 9}, FAULT_NODE_TOO_SMALL},
        {{.on = "n1", .cpus = 5}, FAULT_NODE_OVERFILLED},
        {{.on = "n2", .cpus = 5}, FAULT_BESIDE_OPEN_JOB},
        {{.on = "n4", .start = 90}, FAULT_NODE_DOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct story *story = story_begin(NODES(4) "\nPartitionName=first Nodes=n1", NULL);
        JOB(story, .on = "n1", .cpus = 4, .submit = -9, .start = -9, .end = 500);
        JOB(story, .on = "n2", .cpus = 4, .submit = -9, .start = -9);
        story_event(story, "n4", 10, 0, NODE_BASE_DOWN);
        story_job(story, cases[i].job);
        assert_int_equal(story_faults(story, cases[i].fault), 1);
        assert_true(story->history->audit->total.poor);
        assert_true(*audit_fault_name(cases[i].fault) && *audit_fault_reason(cases[i].fault));
    }
}

TEST(a_start_refutes_a_description_by_which_the_job_was_impossible)
{
    struct story *story = story_begin(NODES(1) "MaxTime=5", NULL);
    JOB(story, .on = "n1", .start = 100);
    JOB(story, .user = "bob");
    assert_verdict(story, "1", 60, FREE);
    assert_verdict(story, "2", 60, "impossible_request/time_limit fits certain");
}

TEST(a_reused_job_id_is_another_job)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .id = 7, .on = "n1", .cpus = 8, .end = 200);
    JOB(story, .id = 7, .user = "cat", .submit = 50, .on = "n1", .start = 300, .end = 400);
    JOB(story, .id = 8, .cpus = 8, .submit = 310);
    assert_verdict(story, "7", 60, "resources/cpu no-fit certain");
    assert_verdict(story, "8", 350, "resources/cpu no-fit certain");
    assert_verdict(story, "8", 450, FREE);
}

TEST(a_federations_revoked_copy_neither_waits_nor_runs)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 8, .start = 100, .end = 500)->state = JOB_REVOKED;
    JOB(story, .cpus = 8);
    assert_verdict(story, "1", 60, "");
    assert_verdict(story, "2", 200, FREE);
}

TEST(a_resized_job_frees_nodes_without_waiting_again)
{
    struct story *story = story_begin(NODES(2), NULL);
    JOB(story, .id = 1, .on = "n[1-2]", .nodes = 2, .cpus = 16, .end = 100)->state = JOB_RESIZING;
    JOB(story, .id = 1, .on = "n1", .cpus = 8, .submit = 100, .start = 100);
    JOB(story, .cpus = 8);
    assert_verdict(story, "3", 99, "resources/cpu no-fit certain");
    assert_verdict(story, "3", 100, "scheduler/cycle fits inferred");
    assert_verdict(story, "1", 100, "");
    assert_int_equal(story->history->audit->total.failures, 0);
}

TEST(a_requeued_job_waits_for_its_begin_time_although_first_submitted_held)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .id = 1, .on = "n1", .end = 100, .options = "--hold")->state = JOB_REQUEUED;
    JOB(story, .id = 1, .submit = 100, .eligible = 221, .options = "--hold");
    assert_verdict(story, "1", 220, "not_eligible/begin_time fits certain");
    assert_verdict(story, "1", 221, "scheduler/cycle fits inferred");
}

TEST(why_a_job_was_not_eligible_is_certain_only_with_exactly_one_sign)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .eligible = 100, .options = "-d afterok:9");
    JOB(story, .eligible = 100, .options = "-d afterok:9 --hold");
    JOB(story, .eligible = 100);
    JOB(story, .eligible = STORY_NEVER, .user = "bob")->priority = 0;
    assert_verdict(story, "1", 60, "not_eligible/dependency fits certain");
    assert_verdict(story, "2", 60, "not_eligible/held fits inferred");
    assert_verdict(story, "3", 60, "not_eligible/unknown fits inferred");
    assert_verdict(story, "4", 60, "not_eligible/held fits inferred");
}

TEST(a_start_time_without_nodes_is_a_cancellation)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .end = 100)->start = STORY_START + 100;
    assert_verdict(story, "1", 99, FREE);
    assert_verdict(story, "1", 100, "");
    assert_int_equal(history_run_count(story->history), 0);
}

static struct job_record *task(struct story *story, uint32_t number, struct story_job job)
{
    struct job_record *record = story_job(story, job);
    record->array_job_id = 50;
    record->array_task_id = number;
    return record;
}

TEST(tasks_with_a_row_of_their_own_leave_a_stale_list)
{
    struct story *story = story_begin(NODES(1), NULL);
    task(story, 0, (struct story_job){.on = "n1", .cpus = 8});
    task(story, 3, (struct story_job){.cpus = 8, .end = 100});
    task(story, UNSET, (struct story_job){.id = 50, .cpus = 8})->array_tasks =
        story_text(story, "0-5,8-12:2");
    assert_verdict(story, "50_[1-2,4-5,8,10,12]", 60, "resources/cpu no-fit certain");
    assert_verdict(story, "50_3", 60, "resources/cpu no-fit certain");
}

TEST(a_list_of_which_no_task_is_left_does_not_wait)
{
    struct story *story = story_begin(NODES(1), NULL);
    task(story, 1, (struct story_job){.on = "n1"});
    task(story, UNSET, (struct story_job){.id = 50})->array_tasks = story_text(story, "1");
    assert_int_equal(story_tell(story, 0, STORY_LENGTH)->cohorts->len, 0);
}

TEST(a_throttled_task_is_eligible_from_the_arrays_first)
{
    struct story *story = story_begin(NODES(1), NULL);
    task(story, 0, (struct story_job){.on = "n1", .end = 200});
    task(story, 1, (struct story_job){.on = "n1", .eligible = 200, .start = 205})->array_throttle =
        1;
    assert_verdict(story, "50_1", 60, "limit/JobArrayTaskLimit fits certain");
    assert_evidence(story, "50_1", 60, "1 task of the array ran, and its throttle is %1");
}

TEST(a_removed_node_counts_as_an_estimate_with_its_namesakes_size)
{
    struct story *story = story_begin(NODES(2), NULL);
    JOB(story, .on = "n[1-2]", .nodes = 2, .cpus = 16, .submit = -9, .start = -9);
    JOB(story, .on = "n3", .cpus = 2, .submit = -9, .start = -9);
    JOB(story, .cpus = 6);
    JOB(story, .cpus = 7, .priority = 1);
    assert_verdict(story, "3", 60, FREE);
    assert_verdict(story, "4", 60, "resources/cpu no-fit certain");
}

TEST(a_removed_node_takes_its_size_from_an_event_if_there_is_one)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "big", .submit = -9, .start = -9, .tres = "1001=1");
    JOB(story, .cpus = 63);
    story_event(story, "big", -90, -80, NODE_BASE_DOWN)->tres = story_text(story, "1=64,2=9000");
    assert_verdict(story, "2", 60, FREE);
}

TEST(a_node_that_is_not_yet_added_is_not_down)
{
    struct story *story = story_begin(NODES(2), NULL);
    story_event(story, NULL, -DAY, 100, 0)->cluster_nodes = story_text(story, "n1");
    story_event(story, NULL, 100, 0, 0)->cluster_nodes = story_text(story, "n[1-2]");
    JOB(story, .nodes = 2);
    assert_verdict(story, "1", 99, "impossible_request/nodes no-fit certain");
    assert_verdict(story, "1", 200, FREE);
}

TEST(a_future_node_comes_into_service_with_its_first_job)
{
    struct story *story =
        story_begin("NodeName=n2 CPUs=8 RealMemory=8192 State=FUTURE\n" NODES(1), NULL);
    JOB(story, .nodes = 2);
    JOB(story, .on = "n2", .submit = 100, .start = 100);
    assert_verdict(story, "1", 99, "impossible_request/nodes no-fit certain");
    assert_verdict(story, "1", 200, FREE);
}

TEST(a_drain_may_have_begun_at_the_nodes_last_start)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .start = 50, .end = 200);
    JOB(story, .user = "bob");
    story_event(story, "n1", 201, 0, NODE_FLAG_DRAIN);
    assert_verdict(story, "2", 49, FREE);
    assert_verdict(story, "2", 50, "resources/nodes_down no-fit inferred");
    assert_verdict(story, "2", 201, "resources/nodes_down no-fit certain");
}

TEST(each_description_holds_until_the_next)
{
    struct story *story = story_begin(NODES(1), NULL);
    story_describe(story, 100, NODES(2), NULL);
    JOB(story, .nodes = 2);
    assert_verdict(story, "1", 99, "impossible_request/nodes no-fit certain");
    assert_verdict(story, "1", 200, FREE);
}

TEST(without_a_description_only_limits_explain_and_fit_is_unknown)
{
    struct story *story = story_begin(NULL, NULL);
    JOB(story, .on = "n1", .end = 100);
    JOB(story, .user = "bob");
    story_set(story, "physics", POLICY_GRP_JOBS, "1");
    assert_verdict(story, "2", 60, "limit/AssocGrpJobsLimit/physics fit-unknown inferred");
    assert_verdict(story, "2", 100, "unexplained fit-unknown inferred");
    assert_evidence(story, "2", 100,
                    "no limit stopped the job, and what was free in batch is not known");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_of_fixed_shape_is_split_evenly),
        cmocka_unit_test(whole_nodes_of_different_sizes_are_each_taken_whole),
        cmocka_unit_test(free_tasks_that_take_all_that_was_left_are_no_estimate),
        cmocka_unit_test(a_verdict_that_tasks_in_an_unseen_script_would_change_is_inferred),
        cmocka_unit_test(a_verdict_that_another_split_would_change_is_inferred),
        cmocka_unit_test(enough_free_in_total_is_certain_only_without_the_nodes_of_an_estimate),
        cmocka_unit_test(a_later_start_corrects_the_split_from_its_beginning),
        cmocka_unit_test(memory_for_each_cpu_corrects_the_split_too),
        cmocka_unit_test(within_a_second_fixed_shapes_are_placed_first),
        cmocka_unit_test(tasks_of_several_cpus_stay_whole),
        cmocka_unit_test(a_thread_left_over_from_a_core_is_not_free),
        cmocka_unit_test(a_socket_with_specialised_cores_is_smaller_but_can_be_had),
        cmocka_unit_test(a_row_that_never_ended_is_taken_to_end_at_its_time_limit),
        cmocka_unit_test(the_self_audit_names_the_likely_reason_of_each_failure),
        cmocka_unit_test(a_start_refutes_a_description_by_which_the_job_was_impossible),
        cmocka_unit_test(a_reused_job_id_is_another_job),
        cmocka_unit_test(a_federations_revoked_copy_neither_waits_nor_runs),
        cmocka_unit_test(a_resized_job_frees_nodes_without_waiting_again),
        cmocka_unit_test(a_requeued_job_waits_for_its_begin_time_although_first_submitted_held),
        cmocka_unit_test(why_a_job_was_not_eligible_is_certain_only_with_exactly_one_sign),
        cmocka_unit_test(a_start_time_without_nodes_is_a_cancellation),
        cmocka_unit_test(tasks_with_a_row_of_their_own_leave_a_stale_list),
        cmocka_unit_test(a_list_of_which_no_task_is_left_does_not_wait),
        cmocka_unit_test(a_throttled_task_is_eligible_from_the_arrays_first),
        cmocka_unit_test(a_removed_node_counts_as_an_estimate_with_its_namesakes_size),
        cmocka_unit_test(a_removed_node_takes_its_size_from_an_event_if_there_is_one),
        cmocka_unit_test(a_node_that_is_not_yet_added_is_not_down),
        cmocka_unit_test(a_future_node_comes_into_service_with_its_first_job),
        cmocka_unit_test(a_drain_may_have_begun_at_the_nodes_last_start),
        cmocka_unit_test(each_description_holds_until_the_next),
        cmocka_unit_test(without_a_description_only_limits_explain_and_fit_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, story_end);
}
