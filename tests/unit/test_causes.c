/* Each cause in the order of the table, with the sentence that an administrator would quote. */
#include "tests/support/story_test.h"

#include <stdlib.h>
#include <time.h>

#define FREE "unexplained fits inferred"
#define NO_CPUS "resources/cpu no-fit certain"

#define GPU_NODES "NodeName=DEFAULT Gres=gpu:a100:2,gpu:t4:2,fpga:1\n" NODES(2)

TEST(not_eligible_says_until_when)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .eligible = 120, .options = "--begin=08:02");
    JOB(story, .eligible = STORY_NEVER, .reason = REASON_DEPENDENCY_NEVER_SATISFIED);
    assert_evidence(story, "1", 60,
                    "the job was waiting for its begin time until 2027-01-15 08:02");
    assert_evidence(story, "2", 60,
                    "the job was waiting for another job and never became eligible");
}

TEST(an_impossible_request_names_the_first_thing_that_is_too_much)
{
    static const struct {
        const char *conf;
        struct story_job job;
        const char *detail, *evidence;
    } cases[] = {
        {NODES(2),
         {.cpus = 9, .mem = 9216, .options = "-c9"},
         "cpu",
         "the job needs 9 CPUs on one node; the largest in batch has 8"},
        {NODES(2), {.cpus = 17, .options = "-n17"}, "cpu", "the job needs 17 CPUs; batch has 16"},
        {NODES(2),
         {.cpus = 15, .options = "-n3 -c5"},
         "cpu",
         "no set of nodes in batch has the CPUs in the form that the job asks for"},
        {NODES(2),
         {.mem = 9216},
         "mem",
         "the job needs 9G on one node; the largest in batch has 8G"},
        {NODES(2) "MaxMemPerNode=1024",
         {.mem = 2048},
         "mem",
         "the job needs 2G on one node; batch allows at most 1G"},
        {GPU_NODES,
         {.tres = "1001=5", .options = "--gres=gpu:5"},
         "gres",
         "the job needs 5 GPUs on one node; the largest in batch has 4"},
        {GPU_NODES,
         {.tres = "1001=3,1003=3"},
         "gres",
         "no set of nodes in batch has the GRES in the form that the job asks for"},
        {NODES(2), {.nodes = 3}, "nodes", "the job needs 3 nodes; batch has 2"},
        {NODES(2) "MaxNodes=1",
         {.nodes = 2},
         "nodes",
         "the job needs 2 nodes; batch allows at most 1"},
        {NODES(2) "MinNodes=2",
         {.options = "-N1"},
         "nodes",
         "the job needs 1 node; batch allows no fewer than 2"},
        {NODES(2),
         {.constraint = "fast"},
         "features",
         "too few nodes in batch can hold the job and satisfy fast"},
        {NODES(2) "MaxTime=5",
         {.minutes = STORY_NEVER},
         "time_limit",
         "the job's time limit is unlimited; batch allows 5m"},
        {NODES(2) "AllowAccounts=biology",
         {0},
         "access",
         "batch does not admit the job's account or QOS"},
        {NODES(2) "DenyQos=normal", {0}, "access", "batch does not admit the job's account or QOS"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct story *story = story_begin(cases[i].conf, NULL);
        g_autofree char *start = g_strdup_printf("impossible_request/%s ", cases[i].detail);
        story_job(story, cases[i].job);
        assert_evidence(story, "1", 60, cases[i].evidence);
        assert_true(g_str_has_prefix(story_verdict(story, "1", 60), start));
    }
}

TEST(a_partition_admits_the_accounts_below_one_that_it_lists)
{
    struct story *story = story_begin(NODES(1) "AllowAccounts=science", NULL);
    JOB(story, .user = "ann");
    assert_verdict(story, "1", 60, FREE);
}

TEST(a_qos_may_override_the_partitions_bounds)
{
    struct story *story = story_begin(NODES(2) "MaxTime=5 MaxNodes=1", NULL);
    JOB(story, .nodes = 2);
    story_set(story, "normal", POLICY_QOS_FLAGS, "6");
    assert_verdict(story, "1", 60, FREE);
}

TEST(resources_names_the_first_total_that_is_short)
{
    struct story *story = story_begin(GPU_NODES, NULL);
    JOB(story, .on = "n[1-2]", .nodes = 2, .cpus = 10, .mem = 7168, .tres = "1001=4,1002=4,1004=2");
    JOB(story, .cpus = 7, .mem = 4096);
    JOB(story, .mem = 4096);
    JOB(story, .tres = "1001=1,1002=1");
    JOB(story, .tres = "1004=1");
    JOB(story, .cpus = 4);
    JOB(story, .tres = "1001=3");
    assert_evidence(story, "2", 60,
                    "the nodes of batch that the job may use had 6 CPUs free; it needs 7");
    assert_evidence(story, "3", 60,
                    "the nodes of batch that the job may use had 2G of memory free; it needs 4G");
    assert_evidence(story, "4", 60,
                    "the nodes of batch that the job may use had 0 GPUs free; it needs 1");
    assert_evidence(story, "5", 60,
                    "the nodes of batch that the job may use had 0 GRES units free; it needs 1");
    assert_evidence(story, "6", 60,
                    "6 CPUs stood idle, but 0 nodes in batch had room; the job needs 1");
    assert_evidence(story, "7", 60,
                    "4 GPUs stood idle, but 0 nodes in batch had room; the job needs 1");
}

TEST(nodes_down_is_for_a_job_that_would_fit_with_them)
{
    struct story *story = story_begin(NODES(3), NULL);
    story_event(story, "n3", -60, 0, NODE_BASE_DOWN);
    JOB(story, .on = "n1", .cpus = 8);
    JOB(story, .cpus = 12, .options = "-n12");
    JOB(story, .cpus = 20, .options = "-n20");
    assert_evidence(story, "2", 60,
                    "nodes in batch had room for 8 CPUs; the job needs 12, and would fit with "
                    "every node in service");
    assert_verdict(story, "3", 60, NO_CPUS);
}

TEST(a_powered_down_node_can_be_had_and_its_boot_is_the_schedulers)
{
    struct story *story = story_begin(NODES(1), NULL);
    story_event(story, "n1", -60, 100, NODE_FLAG_POWERED_DOWN);
    JOB(story, .on = "n1", .cpus = 8, .start = 150);
    assert_verdict(story, "1", 99, FREE);
    assert_verdict(story, "1", 100, "scheduler/powering_up fits inferred");
    assert_evidence(story, "1", 100, "the job had its nodes, which were booting");
}

TEST(nothing_is_scheduled_while_the_controller_or_the_partition_is_down)
{
    struct story *story = story_begin(NODES(1) "State=DOWN", NULL);
    story_event(story, NULL, 50, 100, NODE_BASE_DOWN);
    JOB(story, .user = "ann");
    assert_evidence(story, "1", 49, "partition batch was down");
    assert_evidence(story, "1", 50, "the controller was recorded as down");
}

TEST(a_registration_that_ends_a_silence_shows_that_the_controller_was_gone)
{
    struct story *story = story_begin(NODES(1), NULL);
    story->records->registered = STORY_START + 200;
    JOB(story, .on = "n1", .submit = 10, .start = 203);
    assert_verdict(story, "1", 100, "scheduler/controller_down fits inferred");
    assert_evidence(story, "1", 100, "nothing was recorded until the controller registered again");
}

TEST(a_reservation_bites_once_the_time_limit_reaches_into_it)
{
    struct story *story = story_begin(NODES(1), NULL);
    struct reservation_record *outage = story_reservation(story, "outage", "n1", 420, 900);
    outage->flags = RESERVATION_MAINT;
    JOB(story, .minutes = 5);
    JOB(story, .minutes = STORY_NEVER, .reason = REASON_NODE_NOT_AVAILABLE);
    assert_verdict(story, "1", 120, FREE);
    assert_verdict(story, "1", 121, "reservation/maintenance/outage fits inferred");
    assert_verdict(story, "1", 420, "reservation/maintenance/outage fits certain");
    assert_verdict(story, "2", 0, "reservation/maintenance/outage fits certain");
    assert_evidence(story, "1", 121,
                    "1 node in batch had room, but reservation outage takes nodes from 2027-01-15 "
                    "08:07; this job's time limit is 5m");
    assert_evidence(story, "2", 0,
                    "1 node in batch had room, but reservation outage takes nodes from 2027-01-15 "
                    "08:07; this job set no time limit");
}

TEST(a_reservation_did_not_exist_before_an_outsider_ran_into_it)
{
    struct story *story = story_begin(NODES(1), NULL);
    story_reservation(story, "course", "n1", 400, 900);
    JOB(story, .minutes = 20);
    JOB(story, .on = "n1", .submit = 100, .start = 100, .minutes = 20);
    assert_verdict(story, "1", 100, FREE);
    assert_verdict(story, "1", 101, "reservation/advance/course fits inferred");
}

TEST(a_job_stays_inside_its_own_reservation_unless_that_is_flexible)
{
    struct story *story = story_begin(NODES(2), NULL);
    struct reservation_record *course = story_reservation(story, "course", "n1", -60, 900);
    JOB(story, .on = "n1", .cpus = 8)->reservation_id = course->id;
    JOB(story, .cpus = 8)->reservation_id = course->id;
    assert_evidence(story, "2", 60,
                    "1 node in batch had room, but too few of them lie in its reservation course");
    course->flags = RESERVATION_FLEX;
    assert_verdict(story, "2", 60, FREE);
}

TEST(a_magnetic_reservation_draws_in_only_those_that_it_admits)
{
    struct story *story = story_begin(NODES(1), NULL);
    struct reservation_record *course = story_reservation(story, "course", "n1", -60, 900);
    course->flags = RESERVATION_MAGNETIC;
    course->assocs = story_text(story, "3");
    JOB(story, .user = "ann");
    JOB(story, .user = "cat");
    assert_verdict(story, "1", 60, FREE);
    assert_verdict(story, "2", 60, "reservation/advance/course fits certain");
}

TEST(a_reservation_of_cores_leaves_the_rest_of_the_node)
{
    struct story *story = story_begin(NODES(1), NULL);
    story_reservation(story, "cores", "n1", -60, 900)->tres = story_text(story, "1=3");
    JOB(story, .cpus = 5);
    JOB(story, .cpus = 6);
    assert_verdict(story, "1", 60, FREE);
    assert_verdict(story, "2", 60, "reservation/advance/cores fits inferred");
}

TEST(a_stored_reason_stands_in_for_unexplained)
{
    struct story *story = story_begin(NODES(4), NULL);
    JOB(story, .reason = REASON_PARTITION_DOWN);
    JOB(story, .reason = REASON_NODE_NOT_AVAILABLE);
    JOB(story, .reason = REASON_LICENSES, .options = "-L outside");
    JOB(story, .reason = REASON_PRIORITY);
    assert_verdict(story, "1", 60, "scheduler/partition_down fits inferred");
    assert_verdict(story, "2", 60, "reservation/maintenance fits inferred");
    assert_verdict(story, "3", 60, "license/outside fits inferred");
    assert_verdict(story, "4", 60, FREE);
    assert_evidence(
        story, "1", 60,
        "4 nodes in batch had room, but Slurm stored the reason PartitionDown for this job");
}

TEST(a_job_fits_on_what_it_may_preempt_but_suspension_leaves_the_memory)
{
    struct story *story =
        story_begin(NODES(1) "\nPreemptType=preempt/qos\nPreemptMode=REQUEUE", NULL);
    story_change(story, -DAY, "high", POLICY_PREEMPT, "3");
    JOB(story, .on = "n1", .cpus = 8, .mem = 8000, .qos = "low", .end = 200)->state = JOB_PREEMPTED;
    JOB(story, .mem = 1000, .qos = "high", .on = "n1", .start = 203);
    JOB(story, .mem = 1000);
    assert_evidence(story, "2", 60,
                    "1 node in batch had room; the jobs that it preempted had yet to leave");
    assert_verdict(story, "3", 60, NO_CPUS);
    story_set(story, "low", POLICY_PREEMPT_MODE, "1");
    assert_verdict(story, "2", 60, "resources/mem no-fit certain");
}

TEST(preemption_follows_the_rules_of_the_moment)
{
    struct story *story =
        story_begin(NODES(1) "\nPreemptType=preempt/qos\nPreemptMode=CANCEL", NULL);
    story_change(story, -DAY, "high", POLICY_PREEMPT, "");
    story_change(story, 100, "high", POLICY_PREEMPT, "1");
    JOB(story, .on = "n1", .cpus = 8);
    JOB(story, .qos = "high");
    assert_verdict(story, "2", 99, NO_CPUS);
    assert_verdict(story, "2", 200, FREE);
}

TEST(of_several_partitions_the_one_that_gets_furthest_counts)
{
    struct story *story =
        story_begin(NODES(2) "Nodes=n1\nPartitionName=short Nodes=n2 MaxTime=5", NULL);
    JOB(story, .on = "n1", .cpus = 8);
    JOB(story, .partition = "short,batch");
    JOB(story, .partition = "short,batch", .minutes = 5);
    assert_verdict(story, "2", 60, NO_CPUS);
    assert_verdict(story, "3", 60, FREE);
}

TEST(a_component_that_could_start_takes_the_cause_of_one_that_cannot)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 4);
    JOB(story, .cpus = 1)->het_job_id = 2;
    struct job_record *second = JOB(story, .cpus = 6);
    second->het_job_id = 2;
    second->het_offset = 1;
    assert_verdict(story, "2+0", 60, NO_CPUS);
    assert_evidence(story, "2+0", 60,
                    "for another component, the nodes of batch that the job may use had 4 CPUs "
                    "free; it needs 6");
}

TEST(the_request_before_an_edit_stands_where_only_it_explains_the_wait)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .mem = 1024, .options = "--mem=9G", .on = "n1", .start = 200);
    assert_verdict(story, "1", 60, "impossible_request/mem no-fit inferred");
    assert_evidence(
        story, "1", 60,
        "as first submitted, the job needs 9G on one node; the largest in batch has 8G");
}

TEST(a_difference_that_a_job_had_from_its_first_second_is_no_edit)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .mem = 1024, .options = "--mem=9G", .on = "n1", .start = 200);
    JOB(story, .mem = 1024, .options = "--mem=9G", .on = "n1", .submit = 300, .start = 300);
    assert_verdict(story, "1", 60, FREE);
}

TEST(memory_that_is_not_consumed_only_filters_nodes)
{
    struct story *story = story_begin(NODES(1) "\nSelectTypeParameters=CR_Core", NULL);
    JOB(story, .on = "n1", .mem = 8000);
    JOB(story, .mem = 8000);
    JOB(story, .mem = 9000);
    assert_verdict(story, "2", 60, FREE);
    assert_verdict(story, "3", 60, "impossible_request/mem no-fit certain");
}

TEST(a_node_that_a_user_owns_admits_only_that_user)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .options = "--exclusive=user");
    JOB(story, .user = "ann");
    JOB(story, .user = "bob");
    assert_verdict(story, "2", 60, FREE);
    assert_verdict(story, "3", 60, "resources/fragmentation no-fit certain");
}

TEST(gpus_for_the_job_may_come_from_several_nodes_and_for_each_task_bound_its_cpus)
{
    struct story *story = story_begin("NodeName=DEFAULT Gres=gpu:4\n" NODES(2), NULL);
    JOB(story, .on = "n1", .tres = "1001=2");
    JOB(story, .cpus = 2, .tres = "1001=6", .options = "--gpus=6");
    JOB(story, .cpus = 6, .tres = "1001=6", .options = "-n6 --gpus-per-task=1");
    JOB(story, .cpus = 7, .tres = "1001=7", .options = "-n7 --gpus-per-task=1");
    JOB(story, .tres = "1001=4", .mem = 12000, .options = "--gres=gpu:4 --mem-per-gpu=3000");
    assert_verdict(story, "2", 60, FREE);
    assert_verdict(story, "3", 60, FREE);
    assert_verdict(story, "4", 60, "resources/gres no-fit certain");
    assert_verdict(story, "5", 60, "impossible_request/mem no-fit certain");
}

TEST(partitions_past_those_that_are_followed_leave_no_certainty)
{
    g_autoptr(GString) conf = g_string_new(NODES(1));
    g_autoptr(GString) list = g_string_new("batch");
    for (int p = 0; p < 256; p++) {
        g_string_append_printf(conf, "\nPartitionName=p%d Nodes=ALL", p);
        g_string_append_printf(list, ",p%d", p);
    }
    struct story *story = story_begin(conf->str, NULL);
    JOB(story, .on = "n1", .cpus = 8);
    JOB(story, .partition = list->str);
    JOB(story, .partition = list->str + strlen("batch,"));
    assert_verdict(story, "2", 60, "resources/cpu no-fit inferred");
    assert_verdict(story, "3", 60, NO_CPUS);
}

TEST(a_node_may_have_more_cpus_and_gpus_than_a_lane_packs)
{
    static const struct {
        struct story_job job;
        const char *beside_job_1;
    } cases[] = {
        {{.cpus = 16382, .options = "-c16382"}, NULL},
        {{.cpus = 16383, .options = "-c16383"}, NULL},
        {{.cpus = 30000, .options = "-c30000"}, NULL},
        {{.cpus = 30001, .options = "-c30001"}, NO_CPUS},
        {{.tres = "1001=4095", .options = "--gres=gpu:4095"}, NULL},
        {{.tres = "1001=4096", .options = "--gres=gpu:4096"}, NULL},
        {{.tres = "1001=5001", .options = "--gres=gpu:5001"}, "resources/gres no-fit certain"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct story *story = story_begin("NodeName=n1 CPUs=40000 RealMemory=8192 Gres=gpu:6000\n"
                                          "PartitionName=batch Default=YES Nodes=ALL",
                                          NULL);
        JOB(story, .on = "n1", .cpus = 10000, .tres = "1001=1000", .start = 30);
        JOB(story, .on = "n1", .cpus = 30000, .tres = "1001=5000", .end = 60);
        story_job(story, cases[i].job);
        assert_verdict(story, "3", 59, NO_CPUS);
        assert_verdict(story, "3", 90, cases[i].beside_job_1 ? cases[i].beside_job_1 : FREE);
    }
}

TEST(a_shortage_may_be_of_petabytes)
{
    struct story *story = story_begin("NodeName=n[1-16] CPUs=8 RealMemory=268435456\n"
                                      "PartitionName=batch Default=YES Nodes=ALL",
                                      NULL);
    JOB(story, .on = "n[1-5]", .nodes = 5, .cpus = 5, .mem = 1 << 28);
    JOB(story, .on = "n6", .mem = 1 << 28, .end = 60);
    JOB(story, .nodes = 12, .cpus = 12, .mem = 7 << 25);
    assert_evidence(
        story, "3", 30,
        "the nodes of batch that the job may use had 2560T of memory free; it needs 2688T");
    assert_verdict(story, "3", 90, "resources/fragmentation no-fit certain");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(not_eligible_says_until_when),
        cmocka_unit_test(an_impossible_request_names_the_first_thing_that_is_too_much),
        cmocka_unit_test(a_partition_admits_the_accounts_below_one_that_it_lists),
        cmocka_unit_test(a_qos_may_override_the_partitions_bounds),
        cmocka_unit_test(resources_names_the_first_total_that_is_short),
        cmocka_unit_test(nodes_down_is_for_a_job_that_would_fit_with_them),
        cmocka_unit_test(a_powered_down_node_can_be_had_and_its_boot_is_the_schedulers),
        cmocka_unit_test(nothing_is_scheduled_while_the_controller_or_the_partition_is_down),
        cmocka_unit_test(a_registration_that_ends_a_silence_shows_that_the_controller_was_gone),
        cmocka_unit_test(a_reservation_bites_once_the_time_limit_reaches_into_it),
        cmocka_unit_test(a_reservation_did_not_exist_before_an_outsider_ran_into_it),
        cmocka_unit_test(a_job_stays_inside_its_own_reservation_unless_that_is_flexible),
        cmocka_unit_test(a_magnetic_reservation_draws_in_only_those_that_it_admits),
        cmocka_unit_test(a_reservation_of_cores_leaves_the_rest_of_the_node),
        cmocka_unit_test(a_stored_reason_stands_in_for_unexplained),
        cmocka_unit_test(a_job_fits_on_what_it_may_preempt_but_suspension_leaves_the_memory),
        cmocka_unit_test(preemption_follows_the_rules_of_the_moment),
        cmocka_unit_test(of_several_partitions_the_one_that_gets_furthest_counts),
        cmocka_unit_test(a_component_that_could_start_takes_the_cause_of_one_that_cannot),
        cmocka_unit_test(the_request_before_an_edit_stands_where_only_it_explains_the_wait),
        cmocka_unit_test(a_difference_that_a_job_had_from_its_first_second_is_no_edit),
        cmocka_unit_test(memory_that_is_not_consumed_only_filters_nodes),
        cmocka_unit_test(a_node_that_a_user_owns_admits_only_that_user),
        cmocka_unit_test(
            gpus_for_the_job_may_come_from_several_nodes_and_for_each_task_bound_its_cpus),
        cmocka_unit_test(partitions_past_those_that_are_followed_leave_no_certainty),
        cmocka_unit_test(a_node_may_have_more_cpus_and_gpus_than_a_lane_packs),
        cmocka_unit_test(a_shortage_may_be_of_petabytes),
    };
    setenv("TZ", "UTC", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, story_end);
}
