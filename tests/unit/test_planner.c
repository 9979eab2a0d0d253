/* Queue order, backfill's plan and its bounds: whom the scheduler keeps waiting, and for whom. */
#include "tests/support/story_test.h"

#include <stdlib.h>
#include <time.h>

#define FREE "unexplained fits inferred"
#define CYCLE "scheduler/cycle fits inferred"
#define DEPTH "scheduler/depth fits inferred"

/* Job 1 holds n1 until 300 at the latest. Job 2 wants both nodes, and job 3 fits on n2. */
static struct story *behind_a_wide_job(const char *conf, int minutes)
{
    struct story *story = story_begin(conf, NULL);
    JOB(story, .on = "n1", .cpus = 8, .minutes = 5);
    JOB(story, .nodes = 2, .cpus = 16, .user = "cat");
    JOB(story, .minutes = minutes);
    return story;
}

#define BEHIND_2 "priority_reservation/2 fits inferred"

TEST(a_job_may_borrow_a_planned_node_only_if_it_ends_in_time)
{
    struct story *story = behind_a_wide_job(NODES(2), 3);
    assert_verdict(story, "3", 119, FREE);
    assert_verdict(story, "3", 120, BEHIND_2);
    assert_evidence(story, "3", 120,
                    "1 node in batch had room, but the scheduler kept nodes for job 2, expected to "
                    "start by 2027-01-15 08:05; this job's time limit is 3m");
}

TEST(some_jobs_get_no_place_in_the_plan)
{
    static const char *const settings[] = {
        NODES(2) "\nSchedulerParameters=bf_interval=10,bf_window=2",
        NODES(2) "\nSchedulerParameters=bf_interval=10,bf_min_age_reserve=100",
        NODES(2) "\nSchedulerParameters=bf_interval=10,bf_min_prio_reserve=2000000",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        assert_verdict(behind_a_wide_job(settings[i], 10), "3", 60, FREE);
    struct story *story = behind_a_wide_job(NODES(2), 10);
    assert_verdict(story, "3", 60, BEHIND_2);
    story_set(story, "normal", POLICY_QOS_FLAGS, "16");
    assert_verdict(story, "3", 60, FREE);
}

TEST(a_job_that_a_limit_stops_holds_nodes_only_with_assoc_limit_stop)
{
    for (int stops = 0; stops <= 1; stops++) {
        struct story *story = behind_a_wide_job(
            stops ? NODES(2) "\nSchedulerParameters=bf_interval=10,assoc_limit_stop" : NODES(2),
            10);
        story_set(story, "science", POLICY_GRP_TRES, "1=20");
        assert_verdict(story, "3", 60, stops ? BEHIND_2 : FREE);
    }
}

TEST(without_backfill_even_a_short_job_waits_behind_the_first)
{
    struct story *story = behind_a_wide_job(NODES(2) "\nSchedulerType=sched/builtin", 1);
    assert_verdict(story, "3", 60, BEHIND_2);
}

TEST(age_and_tier_change_who_is_ahead)
{
    struct story *story = behind_a_wide_job(
        NODES(2) "\nPartitionName=urgent Nodes=ALL PriorityTier=5\nPriorityWeightAge=600\n"
                 "PriorityMaxAge=10\nPriorityCalcPeriod=1",
        10);
    JOB(story, .partition = "urgent", .priority = 1);
    JOB(story, .submit = -300, .priority = 999998 - 200);
    JOB(story, .submit = -100, .priority = 999998 - 200);
    assert_verdict(story, "4", 60, FREE);
    assert_verdict(story, "5", 60, FREE);
    assert_verdict(story, "6", 60, BEHIND_2);
}

TEST(a_job_submitted_held_takes_its_priority_from_its_request)
{
    struct story *story =
        behind_a_wide_job(NODES(2) "\nPriorityWeightQOS=900000\nPriorityWeightAssoc="
                                   "90000\nPriorityWeightTRES=CPU=40000,Mem=0",
                          10);
    story_set(story, "high", POLICY_PRIORITY, "10");
    story_set(story, "physics", POLICY_PRIORITY, "3");
    JOB(story, .qos = "high", .cpus = 8)->priority = 0;
    JOB(story, .qos = "high", .cpus = 1)->priority = 0;
    assert_verdict(story, "4", 60, FREE);
    assert_verdict(story, "5", 60, BEHIND_2);
}

TEST(backfills_bounds_leave_a_job_unreached)
{
    static const char *const bounds[] = {"bf_max_job_test=1", "bf_max_job_part=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        g_autofree char *conf =
            g_strconcat(NODES(2) "\nSchedulerParameters=bf_interval=10,", bounds[i], NULL);
        struct story *story = behind_a_wide_job(conf, 1);
        assert_verdict(story, "3", 60, DEPTH);
        assert_evidence(
            story, "3", 60,
            "1 node in batch had room; backfill's passes stop before this place in the queue");
    }
    struct story *story =
        behind_a_wide_job(NODES(2) "\nSchedulerParameters=bf_interval=10,bf_max_job_user=1", 1);
    JOB(story, .user = "cat", .minutes = 1);
    assert_verdict(story, "3", 60, FREE);
    assert_verdict(story, "4", 60, DEPTH);
}

TEST(the_cycle_covers_only_the_start_of_each_stretch)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .cpus = 8);
    JOB(story, .on = "n1", .submit = 100, .start = 100, .end = 200);
    assert_verdict(story, "1", 11, CYCLE);
    assert_evidence(story, "1", 11, "1 node in batch had room; the scheduler's next pass was due");
    assert_evidence(
        story, "1", 12,
        "1 node in batch had room, and no limit, reservation or job ahead accounts for the wait");
    assert_verdict(story, "1", 211, CYCLE);
    assert_verdict(story, "1", 212, FREE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_may_borrow_a_planned_node_only_if_it_ends_in_time),
        cmocka_unit_test(some_jobs_get_no_place_in_the_plan),
        cmocka_unit_test(a_job_that_a_limit_stops_holds_nodes_only_with_assoc_limit_stop),
        cmocka_unit_test(without_backfill_even_a_short_job_waits_behind_the_first),
        cmocka_unit_test(age_and_tier_change_who_is_ahead),
        cmocka_unit_test(a_job_submitted_held_takes_its_priority_from_its_request),
        cmocka_unit_test(backfills_bounds_leave_a_job_unreached),
        cmocka_unit_test(the_cycle_covers_only_the_start_of_each_stretch),
    };
    setenv("TZ", "UTC", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, story_end);
}
