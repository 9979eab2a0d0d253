/* What snapshots and sdiag's reports settle, and what stays in doubt between two of them. */
#include "tests/support/story_test.h"

#define FREE "unexplained fits inferred"
#define FULL "resources/cpu no-fit "
#define HELD "not_eligible/held no-fit "

static struct story *snapped(const char *conf)
{
    struct story *story = story_begin(conf, NULL);
    story_snapshots(story, MINUTE, STORY_LENGTH);
    return story;
}

/* Job 1 fills n1. */
static struct story *busy(const char *conf)
{
    struct story *story = snapped(conf);
    JOB(story, .on = "n1", .cpus = 8, .minutes = 60);
    return story;
}

static void sight_options(struct story *story, uint32_t id, int start, int end, const char *options)
{
    story_sighting(story, id, start, end, REASON_RESOURCES)->options = story_text(story, options);
}

TEST(the_wait_before_a_hold_comes_back)
{
    struct story *story = busy(NODES(1));
    JOB(story, .submit = 10, .eligible = 400, .reason = REASON_HELD_BY_ADMIN);
    story_sighting(story, 2, 60, 240, REASON_RESOURCES);
    story_sighting(story, 2, 240, 420, REASON_HELD_BY_ADMIN);
    story_sighting(story, 2, 420, 600, REASON_RESOURCES);
    assert_verdict(story, "2", 30, FULL "inferred");
    assert_verdict(story, "2", 180, FULL "certain");
    assert_verdict(story, "2", 181, FULL "inferred");
    assert_verdict(story, "2", 250, HELD "certain");
    assert_verdict(story, "2", 399, HELD "certain");
    assert_verdict(story, "2", 400, FULL "certain");
}

TEST(a_job_submitted_held_may_have_been_released_for_a_while)
{
    struct story *story = busy(NODES(1));
    JOB(story, .eligible = STORY_NEVER, .options = "--hold");
    story_sighting(story, 2, 0, 120, REASON_HELD_BY_USER);
    story_sighting(story, 2, 120, 240, REASON_PRIORITY);
    story_sighting(story, 2, 240, 360, REASON_HELD_BY_USER);
    assert_verdict(story, "2", 30, HELD "certain");
    assert_verdict(story, "2", 90, HELD "inferred");
    assert_verdict(story, "2", 150, FULL "certain");
    assert_evidence(story, "2", 270, "the job was held and never became eligible again");
    assert_verdict(story, "2", 500, HELD "inferred");
}

TEST(a_job_seen_held_is_not_waiting_for_a_boot)
{
    struct story *story = story_begin(NODES(1), NULL);
    story_event(story, "n1", -60, 100, NODE_FLAG_POWERED_DOWN);
    JOB(story, .on = "n1", .cpus = 8, .start = 290);
    story_sighting(story, 1, 0, 120, REASON_RESOURCES);
    story_sighting(story, 1, 120, 240, REASON_HELD_BY_USER);
    assert_true(g_str_has_prefix(story_verdict(story, "1", 150), "not_eligible/held"));
}

TEST(a_snapshot_names_the_hold_up)
{
    struct story *story = busy(NODES(1));
    JOB(story, .eligible = 200);
    assert_verdict(story, "2", 100, "not_eligible/unknown no-fit inferred");
    story_sighting(story, 2, 0, 240, REASON_DEPENDENCY);
    assert_verdict(story, "2", 100, "not_eligible/dependency no-fit certain");
    assert_verdict(story, "2", 200, FULL "certain");
}

TEST(a_held_job_keeps_no_nodes_from_those_behind)
{
    struct story *story = busy(NODES(2));
    JOB(story, .nodes = 2, .cpus = 16, .eligible = STORY_NEVER);
    JOB(story, .minutes = 120);
    story_sighting(story, 2, 0, 120, REASON_RESOURCES)->priority = UNSET;
    story_sighting(story, 2, 120, 600, REASON_HELD_BY_USER);
    assert_verdict(story, "3", 50, "priority_reservation/2 fits inferred");
    assert_verdict(story, "3", 200, FREE);
}

TEST(the_queue_is_in_the_order_that_was_seen)
{
    struct story *story = busy(NODES(2));
    JOB(story, .nodes = 2, .cpus = 16);
    JOB(story, .nodes = 2, .cpus = 16);
    JOB(story, .minutes = 120);
    story_sighting(story, 2, 0, 600, REASON_PRIORITY);
    story_sighting(story, 3, 0, 120, REASON_PRIORITY)->priority = 500;
    story_sighting(story, 3, 120, 600, REASON_PRIORITY)->priority = 2000;
    story_sighting(story, 4, 0, 600, REASON_PRIORITY)->priority = 1;
    assert_verdict(story, "4", 100, "priority_reservation/2 fits inferred");
    assert_verdict(story, "4", 130, "priority_reservation/3 fits inferred");
}

TEST(the_real_plan_stands_for_as_long_as_snapshots_repeat_it)
{
    struct story *story = busy(NODES(2));
    JOB(story, .nodes = 2, .cpus = 16);
    JOB(story, .minutes = 30);
    struct job_sighting *seen = story_sighting(story, 2, 0, 240, REASON_RESOURCES);
    seen->priority = UNSET;
    seen->planned_start = STORY_START + 20 * MINUTE;
    seen->planned_nodes = story_text(story, "n[1-2]");
    assert_verdict(story, "3", 170, "priority_reservation/2 fits inferred");
    assert_verdict(story, "3", 230, FREE);
}

TEST(options_that_were_seen_complete_the_request_until_they_change)
{
    struct story *story = busy(NODES(2));
    JOB(story, .cpus = 4);
    sight_options(story, 2, 0, 180, "--nodelist=n1");
    sight_options(story, 2, 180, 600, "--exclude=n2");
    assert_verdict(story, "2", 100, FULL "certain");
    assert_verdict(story, "2", 150, FULL "inferred");
    assert_verdict(story, "2", 300, FULL "inferred");
}

TEST(tasks_that_were_seen_do_not_free_a_job_from_its_one_node)
{
    struct story *story = snapped(NODES(2));
    JOB(story, .on = "n[1-2]", .nodes = 2, .cpus = 8, .options = "-N2 --ntasks-per-node=4");
    JOB(story, .cpus = 6);
    sight_options(story, 2, 0, 600, "--ntasks=6");
    assert_verdict(story, "2", 100, "resources/fragmentation no-fit inferred");
}

TEST(an_edit_is_dated_to_between_two_snapshots)
{
    struct story *story = busy(NODES(1) "MaxTime=60");
    JOB(story, .minutes = 30);
    sight_options(story, 2, 0, 180, "--time=120 --partition=batch");
    sight_options(story, 2, 180, 600, "--time=30 --partition=batch");
    assert_verdict(story, "2", 100, "impossible_request/time_limit no-fit certain");
    assert_verdict(story, "2", 150, FULL "inferred");
    assert_verdict(story, "2", 200, FULL "certain");
}

TEST(a_drain_is_certain_from_its_reason_to_its_last_snapshot)
{
    struct story *story = snapped(NODES(1));
    JOB(story, .on = "n1", .cpus = 4);
    JOB(story, .cpus = 4);
    story_event(story, "n1", 70, 240, NODE_FLAG_DRAIN)->observed = true;
    assert_verdict(story, "2", 69, FREE);
    assert_verdict(story, "2", 70, "resources/nodes_down no-fit certain");
    assert_verdict(story, "2", 200, "resources/nodes_down no-fit inferred");
}

TEST(a_drain_that_no_snapshot_showed_began_after_the_last)
{
    struct story *story = snapped(NODES(1));
    JOB(story, .on = "n1", .cpus = 4, .end = 150);
    JOB(story, .cpus = 4);
    story_event(story, "n1", 150, 170, NODE_FLAG_DRAIN);
    assert_verdict(story, "2", 100, FREE);
    assert_verdict(story, "2", 130, "resources/nodes_down no-fit inferred");
}

TEST(a_job_waits_for_unready_nodes_only_if_it_needs_them)
{
    struct story *story = snapped(NODES(2));
    JOB(story, .nodes = 2, .cpus = 2);
    JOB(story, .cpus = 1);
    story_event(story, "n1", 60, 90, NODE_FLAG_COMPLETING)->observed = true;
    story_event(story, "n2", 120, 150, NODE_FLAG_POWERING_UP)->observed = true;
    assert_verdict(story, "1", 70, "scheduler/completing fits inferred");
    assert_verdict(story, "2", 70, FREE);
    assert_verdict(story, "1", 95, "scheduler/cycle fits inferred");
    assert_verdict(story, "1", 130, "scheduler/powering_up fits inferred");
}

TEST(a_partition_may_have_gone_down_since_the_last_snapshot)
{
    struct story *story = busy(NODES(1));
    struct partition_outage outage = {{STORY_START + 120, STORY_START + 180},
                                      story_text(story, "batch")};
    g_array_append_val(story->records->partition_outages, outage);
    JOB(story, .cpus = 1);
    assert_verdict(story, "2", 60, FULL "certain");
    assert_verdict(story, "2", 61, FULL "inferred");
    assert_verdict(story, "2", 120, "scheduler/partition_down no-fit inferred");
    assert_verdict(story, "2", 180, FULL "certain");
}

TEST(the_configuration_may_have_changed_since_the_last_snapshot)
{
    struct story *story = snapped(NODES(1));
    story_describe(story, 120, NODES(2), NULL);
    JOB(story, .nodes = 2, .cpus = 2);
    assert_verdict(story, "1", 60, "impossible_request/nodes no-fit certain");
    assert_verdict(story, "1", 61, "impossible_request/nodes no-fit inferred");
}

TEST(passes_that_stop_short_leave_the_jobs_behind_unreached)
{
    struct story *story = busy(NODES(2));
    JOB(story, .nodes = 2, .cpus = 16);
    JOB(story, .cpus = 1);
    for (int time = 0; time <= 240; time += MINUTE) {
        struct scheduler_report *report = story_report(story, time);
        report->backfill_last_depth = time < 180 ? 1 : 2;
        report->backfill_last_queue = 2;
    }
    assert_verdict(story, "3", 100, "scheduler/depth fits inferred");
    assert_verdict(story, "3", 170, FREE);
}

TEST(exit_reasons_count_for_more_than_the_last_pass)
{
    struct story *story = busy(NODES(2));
    JOB(story, .nodes = 2, .cpus = 16);
    JOB(story, .cpus = 1);
    for (int minute = 0; minute <= 4; minute++) {
        struct scheduler_report *report = story_report(story, minute * MINUTE);
        report->backfill_last_depth = 1;
        report->backfill_last_queue = 2;
        report->backfill_exits[BACKFILL_EXIT_STATE_CHANGED] = minute;
        report->backfill_exits[BACKFILL_EXIT_END_OF_QUEUE] = MAX(0, minute - 2);
    }
    assert_verdict(story, "3", 100, "scheduler/depth fits inferred");
    assert_verdict(story, "3", 170, FREE);
}

TEST(long_passes_lengthen_the_cycle)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .submit = 100);
    assert_verdict(story, "1", 112, FREE);
    story_report(story, 0)->backfill_last_cycle = 8000000;
    story_report(story, 300);
    assert_verdict(story, "1", 121, "scheduler/cycle fits inferred");
    assert_verdict(story, "1", 122, FREE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wait_before_a_hold_comes_back),
        cmocka_unit_test(a_job_submitted_held_may_have_been_released_for_a_while),
        cmocka_unit_test(a_job_seen_held_is_not_waiting_for_a_boot),
        cmocka_unit_test(a_snapshot_names_the_hold_up),
        cmocka_unit_test(a_held_job_keeps_no_nodes_from_those_behind),
        cmocka_unit_test(the_queue_is_in_the_order_that_was_seen),
        cmocka_unit_test(the_real_plan_stands_for_as_long_as_snapshots_repeat_it),
        cmocka_unit_test(options_that_were_seen_complete_the_request_until_they_change),
        cmocka_unit_test(tasks_that_were_seen_do_not_free_a_job_from_its_one_node),
        cmocka_unit_test(an_edit_is_dated_to_between_two_snapshots),
        cmocka_unit_test(a_drain_is_certain_from_its_reason_to_its_last_snapshot),
        cmocka_unit_test(a_drain_that_no_snapshot_showed_began_after_the_last),
        cmocka_unit_test(a_job_waits_for_unready_nodes_only_if_it_needs_them),
        cmocka_unit_test(a_partition_may_have_gone_down_since_the_last_snapshot),
        cmocka_unit_test(the_configuration_may_have_changed_since_the_last_snapshot),
        cmocka_unit_test(passes_that_stop_short_leave_the_jobs_behind_unreached),
        cmocka_unit_test(exit_reasons_count_for_more_than_the_last_pass),
        cmocka_unit_test(long_passes_lengthen_the_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, story_end);
}
