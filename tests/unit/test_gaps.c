/* What sacct and sacctmgr leave out is worked out from the rest, or leaves verdicts inferred. */
#include "tests/support/story_test.h"

#define FULL "resources/cpu no-fit "

/* Job 1 fills the only node, and job 2 waits. */
static struct story *full(void)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 8);
    JOB(story, .cpus = 1);
    assert_verdict(story, "2", 60, FULL "certain");
    return story;
}

static void keep_only_total(struct job_record *job)
{
    job->mem_req = 0;
    job->flags |= JOB_MEM_FORM_UNKNOWN;
}

TEST(without_events_any_node_may_have_been_down)
{
    struct story *story = full();
    story->records->coverage[TABLE_EVENTS].available = false;
    assert_verdict(story, "2", 60, FULL "inferred");
}

TEST(before_a_change_of_size_that_lists_no_nodes_they_are_unknown)
{
    struct story *story = full();
    story_event(story, NULL, -DAY, 100, 0);
    assert_verdict(story, "2", 60, FULL "certain");
    story_event(story, NULL, 100, 0, 0);
    assert_verdict(story, "2", 99, FULL "inferred");
    assert_verdict(story, "2", 100, FULL "certain");
}

TEST(the_cpus_of_a_job_that_was_suspended_some_time_may_have_been_free)
{
    struct story *story = full();
    story->records->coverage[TABLE_SUSPENSIONS].available = false;
    ARRAY_DATA(story->records->jobs, struct job_record)->flags |= JOB_SUSPENDED_SOMETIME;
    assert_verdict(story, "2", 60, FULL "inferred");
}

TEST(a_task_that_became_eligible_late_may_have_been_throttled)
{
    struct story *story = full();
    for (uint32_t task = 0; task < 2; task++) {
        struct job_record *job = JOB(story, .eligible = (int)task * 300);
        job->array_job_id = 4;
        job->array_task_id = task;
    }
    assert_verdict(story, "4_1", 60, FULL "inferred");
}

TEST(a_job_that_received_all_memory_of_a_larger_node_asked_for_all)
{
    struct story *story =
        story_begin("NodeName=n2 CPUs=8 RealMemory=16384\n" NODES(1) "DefMemPerCPU=100", NULL);
    JOB(story, .on = "n1", .end = 100);
    JOB(story, .on = "n2", .end = 100);
    keep_only_total(
        JOB(story, .mem = 8192, .on = "n2", .start = 100, .received = "1=1,2=16384,4=1"));
    assert_verdict(story, "3", 60, "resources/fragmentation no-fit certain");
}

TEST(memory_above_the_most_for_each_cpu_brings_more_cpus)
{
    struct story *story = story_begin(NODES(1) "MaxMemPerCPU=512", NULL);
    JOB(story, .on = "n1", .cpus = 5);
    keep_only_total(JOB(story, .mem = 2048, .options = "--mem-per-cpu=2G"));
    assert_verdict(story, "2", 60, FULL "certain");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_events_any_node_may_have_been_down),
        cmocka_unit_test(before_a_change_of_size_that_lists_no_nodes_they_are_unknown),
        cmocka_unit_test(the_cpus_of_a_job_that_was_suspended_some_time_may_have_been_free),
        cmocka_unit_test(a_task_that_became_eligible_late_may_have_been_throttled),
        cmocka_unit_test(a_job_that_received_all_memory_of_a_larger_node_asked_for_all),
        cmocka_unit_test(memory_above_the_most_for_each_cpu_brings_more_cpus),
    };
    return cmocka_run_group_tests(tests, NULL, story_end);
}
