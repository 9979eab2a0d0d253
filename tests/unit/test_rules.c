/* Association and QOS limits: which one applies, and as of when. */
#include "tests/support/story_test.h"

#define FREE "unexplained fits inferred"

/* ann's job 1 holds 4 of the 32 CPUs, and her job 2 waits for 4 more. */
static struct story *two_jobs(const char *conf)
{
    struct story *story = story_begin(conf, NULL);
    JOB(story, .submit = -60, .start = -60, .on = "n1", .cpus = 4, .mem = 1024, .minutes = 20);
    JOB(story, .cpus = 4, .mem = 1024);
    return story;
}

TEST(a_job_may_land_exactly_on_a_cap)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "physics", POLICY_GRP_TRES, "1=8");
    assert_verdict(story, "2", 60, FREE);
    story_set(story, "physics", POLICY_GRP_TRES, "1=7");
    assert_verdict(story, "2", 60, "limit/AssocGrpCpuLimit/physics fits certain");
    assert_evidence(story, "2", 60, "physics held 4 of GrpTRES cpu=7; this job needs 4");
}

TEST(limits_count_only_where_they_are_enforced)
{
    struct story *story = two_jobs(NODES(4) "\nAccountingStorageEnforce=associations");
    story_set(story, "physics", POLICY_GRP_JOBS, "1");
    assert_verdict(story, "2", 60, FREE);
}

TEST(a_group_limit_binds_at_every_ancestor_and_counts_its_whole_subtree)
{
    struct story *story = two_jobs(NODES(4));
    JOB(story, .user = "cat", .submit = -9, .start = -9, .on = "n2", .cpus = 8);
    story_set(story, "physics", POLICY_GRP_TRES, "1=10");
    story_set(story, "science", POLICY_GRP_TRES, "1=15");
    assert_verdict(story, "2", 60, "limit/AssocGrpCpuLimit/science fits certain");
}

TEST(the_nearest_per_job_limit_hides_a_stricter_one_above)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "science", POLICY_MAX_TRES, "1=2");
    assert_verdict(story, "2", 60, "impossible_request/limit/science fits certain");
    assert_evidence(story, "2", 60, "science has MaxTRES cpu=2; this job alone asks for 4");
    story_set(story, "ann", POLICY_MAX_TRES, "1=4");
    assert_verdict(story, "2", 60, FREE);
}

TEST(an_inherited_max_jobs_counts_only_the_users_own)
{
    struct story *story = two_jobs(NODES(4));
    JOB(story, .user = "bob");
    story_set(story, "physics", POLICY_MAX_JOBS, "1");
    assert_verdict(story, "2", 60, "limit/AssocMaxJobsLimit/physics fits certain");
    assert_evidence(story, "2", 60, "ann ran 1 job of MaxJobs=1");
    assert_verdict(story, "3", 60, FREE);
}

TEST(an_inherited_limit_is_tested_before_the_parents_group_limit)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "physics", POLICY_GRP_JOBS, "1");
    story_set(story, "physics", POLICY_MAX_JOBS, "1");
    assert_verdict(story, "2", 60, "limit/AssocMaxJobsLimit/physics fits certain");
}

TEST(a_qos_limit_hides_the_associations_for_that_tres_only)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "physics", POLICY_GRP_TRES, "1=4");
    story_set(story, "normal", POLICY_GRP_TRES, "1=100");
    assert_verdict(story, "2", 60, FREE);
    story_set(story, "physics", POLICY_GRP_TRES, "1=4,2=1536");
    assert_verdict(story, "2", 60, "limit/AssocGrpMemLimit/physics fits certain");
}

TEST(a_qos_limit_per_user_hides_max_jobs_but_no_group_limit)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "ann", POLICY_MAX_JOBS, "1");
    story_set(story, "normal", POLICY_MAX_JOBS_PER_USER, "9");
    story_set(story, "normal", POLICY_MAX_TRES_PER_USER, "1=100");
    assert_verdict(story, "2", 60, FREE);
    story_set(story, "ann", POLICY_GRP_TRES, "1=6");
    assert_verdict(story, "2", 60, "limit/AssocGrpCpuLimit/ann fits certain");
}

TEST(the_partitions_qos_wins_even_if_looser_unless_the_jobs_overrides_it)
{
    struct story *story = two_jobs(NODES(4) "QOS=low");
    story_set(story, "low", POLICY_MAX_TRES_PER_USER, "1=100");
    story_set(story, "normal", POLICY_MAX_TRES_PER_USER, "1=6");
    assert_verdict(story, "2", 60, FREE);
    story_set(story, "normal", POLICY_QOS_FLAGS, "128");
    assert_verdict(story, "2", 60, "limit/QOSMaxCpuPerUserLimit/normal fits certain");
}

TEST(running_jobs_are_charged_to_the_partitions_qos)
{
    struct story *story = two_jobs(NODES(4) "QOS=low");
    story_set(story, "low", POLICY_GRP_TRES, "1=6");
    assert_verdict(story, "2", 60, "limit/QOSGrpCpuLimit/low fits certain");
    assert_evidence(story, "2", 60, "QOS low held 4 of GrpTRES cpu=6; this job needs 4");
}

TEST(counts_of_jobs_come_before_any_tres_and_cpus_before_memory)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "normal", POLICY_GRP_TRES, "2=1536,1=6");
    assert_verdict(story, "2", 60, "limit/QOSGrpCpuLimit/normal fits certain");
    story_set(story, "root", POLICY_GRP_JOBS, "1");
    assert_verdict(story, "2", 60, "limit/AssocGrpJobsLimit/root fits certain");
}

TEST(a_limit_per_account_counts_that_account_within_the_qos)
{
    struct story *story = two_jobs(NODES(4));
    JOB(story, .user = "cat", .cpus = 4);
    JOB(story, .user = "bob", .cpus = 4, .qos = "high");
    story_set(story, "normal", POLICY_MAX_TRES_PER_ACCOUNT, "1=6");
    assert_verdict(story, "2", 60, "limit/MaxCpuPerAccount/normal fits certain");
    assert_verdict(story, "3", 60, FREE);
    assert_verdict(story, "4", 60, FREE);
}

TEST(a_job_that_wants_none_of_a_tres_passes_its_exhausted_limit)
{
    struct story *story = two_jobs("NodeName=DEFAULT Gres=gpu:4\n" NODES(4));
    JOB(story, .submit = -9, .start = -9, .on = "n2", .tres = "1001=3");
    JOB(story, .tres = "1001=1");
    story_set(story, "physics", POLICY_GRP_TRES, "1001=2");
    assert_verdict(story, "2", 60, FREE);
    assert_verdict(story, "4", 60, "limit/AssocGrpGRES/physics fits certain");
}

TEST(a_node_that_the_group_holds_already_costs_nothing)
{
    struct story *story = two_jobs(NODES(4));
    JOB(story, .cpus = 5);
    story_set(story, "physics", POLICY_GRP_TRES, "4=1");
    assert_verdict(story, "2", 60, FREE);
    assert_verdict(story, "3", 60, "limit/AssocGrpNodeLimit/physics fits certain");
}

TEST(an_exclusive_job_is_charged_its_whole_node)
{
    struct story *story = two_jobs(NODES(4));
    JOB(story, .options = "--exclusive");
    story_set(story, "physics", POLICY_GRP_TRES, "1=11");
    assert_evidence(story, "3", 60, "physics held 4 of GrpTRES cpu=11; this job needs 8");
}

TEST(a_suspended_job_frees_its_cpus_but_keeps_its_memory_and_its_charge)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 8, .mem = 6000);
    story_suspend(story, 50, 100);
    JOB(story, .cpus = 8);
    JOB(story, .user = "cat", .mem = 4000);
    story_set(story, "physics", POLICY_GRP_JOBS, "1");
    assert_verdict(story, "2", 60, "limit/AssocGrpJobsLimit/physics fits certain");
    assert_verdict(story, "3", 60, "resources/mem no-fit certain");
    assert_verdict(story, "2", 100, "limit/AssocGrpJobsLimit/physics no-fit certain");
}

TEST(limit_factor_scales_an_associations_tres_but_not_its_jobs_or_a_qos)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "physics", POLICY_GRP_TRES, "1=4");
    story_set(story, "ann", POLICY_MAX_TRES, "1=2");
    story_set(story, "normal", POLICY_LIMIT_FACTOR, "2.0");
    assert_verdict(story, "2", 60, FREE);
    story_set(story, "normal", POLICY_MAX_TRES_PER_USER, "1=4");
    assert_verdict(story, "2", 60, "limit/QOSMaxCpuPerUserLimit/normal fits certain");
    story_set(story, "ann", POLICY_GRP_JOBS, "1");
    assert_verdict(story, "2", 60, "limit/AssocGrpJobsLimit/ann fits certain");
}

TEST(a_limit_factor_that_is_not_positive_is_ignored)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "physics", POLICY_GRP_TRES, "1=8");
    story_set(story, "normal", POLICY_LIMIT_FACTOR, "-1.0");
    assert_verdict(story, "2", 60, FREE);
}

TEST(a_relative_qos_counts_percent_of_the_cluster_rounded_down)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "normal", POLICY_QOS_FLAGS, "1024");
    story_set(story, "normal", POLICY_GRP_TRES, "1=25");
    assert_verdict(story, "2", 60, FREE);
    story_set(story, "normal", POLICY_GRP_TRES, "1=24");
    assert_evidence(story, "2", 60, "QOS normal held 4 of GrpTRES cpu=7; this job needs 4");
}

TEST(a_relative_qos_on_a_partition_counts_percent_of_that)
{
    struct story *story = two_jobs(NODES(4) "Nodes=n[1-2] QOS=low");
    story_set(story, "low", POLICY_QOS_FLAGS, "1024");
    story_set(story, "low", POLICY_GRP_TRES, "1=40");
    assert_evidence(story, "2", 60, "QOS low held 4 of GrpTRES cpu=6; this job needs 4");
}

TEST(limits_on_one_job_make_it_impossible)
{
    static const struct {
        enum policy_field field;
        const char *value, *evidence;
    } cases[] = {
        {POLICY_MAX_WALL, "5", "normal has MaxWall=5m; this job alone asks for 10m"},
        {POLICY_MAX_TRES_MINS, "1=39", "normal has MaxTRESMins cpu=39; this job alone asks for 40"},
        {POLICY_MAX_TRES_PER_NODE, "1=3",
         "normal has MaxTRESPerNode cpu=3; this job alone asks for 4"},
        {POLICY_MIN_TRES, "1001=1", "normal has MinTRES gres/gpu=1; this job alone asks for 0"},
        {POLICY_GRP_TRES, "2=512", "normal has GrpTRES mem=512M; this job alone asks for 1G"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct story *story = two_jobs(NODES(4));
        story_set(story, "normal", cases[i].field, cases[i].value);
        assert_verdict(story, "2", 60, "impossible_request/limit/normal fits certain");
        assert_evidence(story, "2", 60, cases[i].evidence);
    }
}

/* Job 1 has 4 x 19 CPU-minutes left at first, and job 2 wants 40. */
TEST(running_minutes_lift_as_the_running_jobs_use_up_their_time)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "physics", POLICY_GRP_TRES_RUN_MINS, "1=108");
    assert_verdict(story, "2", 119, "limit/AssocGrpCPURunMinutesLimit/physics fits certain");
    assert_evidence(story, "2", 60,
                    "physics had pledged 72 of GrpTRESRunMins cpu=108; this job needs 40");
    assert_verdict(story, "2", 120, "scheduler/cycle fits inferred");
}

TEST(usage_factor_scales_running_jobs_and_with_the_safe_flag_the_candidate)
{
    struct story *story = two_jobs(NODES(4));
    story_set(story, "physics", POLICY_GRP_TRES_RUN_MINS, "1=100");
    story_set(story, "normal", POLICY_USAGE_FACTOR, "2");
    assert_evidence(story, "2", 60,
                    "physics had pledged 144 of GrpTRESRunMins cpu=100; this job needs 40");
    story_set(story, "normal", POLICY_QOS_FLAGS, "512");
    assert_evidence(story, "2", 60,
                    "physics had pledged 144 of GrpTRESRunMins cpu=100; this job needs 80");
}

static void add_usage(struct story *story, int ended, uint64_t cpu_minutes)
{
    struct usage_record row = {{STORY_START + ended - 2, STORY_START + ended},
                               cpu_minutes * MINUTE,
                               OWNER_ASSOC,
                               records_job(story->records, 0)->assoc_id,
                               TRES_CPU};
    g_array_append_val(story->records->usage, row);
}

TEST(past_usage_decays_and_is_only_an_estimate)
{
    struct story *story = two_jobs(NODES(4) "\nPriorityDecayHalfLife=1-0");
    add_usage(story, -DAY, 2000);
    story_set(story, "science", POLICY_GRP_TRES_MINS, "1=900");
    assert_verdict(story, "2", 0, "limit/AssocGrpCPUMinutesLimit/science fits inferred");
    assert_evidence(story, "2", 0,
                    "science had used about 1003 of GrpTRESMins cpu=900; this job needs 40");
    story_set(story, "science", POLICY_GRP_TRES_MINS, "1=1100");
    assert_verdict(story, "2", 60, FREE);
}

TEST(a_reset_forgets_past_usage)
{
    struct story *story =
        two_jobs(NODES(4) "\nPriorityDecayHalfLife=0\nPriorityUsageResetPeriod=MONTHLY");
    add_usage(story, -40 * DAY, 2000);
    story_set(story, "science", POLICY_GRP_TRES_MINS, "1=900");
    assert_verdict(story, "2", 60, FREE);
    add_usage(story, -HOUR, 2000);
    assert_verdict(story, "2", 60, "limit/AssocGrpCPUMinutesLimit/science fits inferred");
}

TEST(a_limit_applies_as_it_stood_then)
{
    struct story *story = two_jobs(NODES(4));
    story_change(story, -DAY, "physics", POLICY_GRP_JOBS, "1");
    story_change(story, 100, "physics", POLICY_GRP_JOBS, "5");
    assert_verdict(story, "2", 99, "limit/AssocGrpJobsLimit/physics fits certain");
    assert_verdict(story, "2", 100, "scheduler/cycle fits inferred");
}

TEST(what_the_first_logged_change_replaced_is_unknown)
{
    struct story *story = two_jobs(NODES(1));
    JOB(story, .cpus = 8);
    story_change(story, 100, "physics", POLICY_GRP_JOBS, "5");
    assert_verdict(story, "3", 99, "resources/cpu no-fit inferred");
    assert_verdict(story, "3", 100, "resources/cpu no-fit certain");
}

TEST(a_stored_reason_names_a_limit_whose_value_is_lost)
{
    struct story *story = two_jobs(NODES(4));
    JOB(story, .reason = reason_from_name("AssocGrpJobsLimit"));
    story_change(story, 100, "physics", POLICY_GRP_JOBS, "5");
    assert_verdict(story, "3", 60, "limit/AssocGrpJobsLimit fits inferred");
}

TEST(a_limit_older_than_the_log_is_certain_only_from_its_last_edit)
{
    struct story *story = two_jobs(NODES(4));
    story->records->coverage[TABLE_TRANSACTIONS].first = STORY_START + HOUR;
    story_set(story, "physics", POLICY_GRP_JOBS, "1");
    story_policy(story, "physics")->modified = STORY_START + 100;
    assert_verdict(story, "2", 99, "limit/AssocGrpJobsLimit/physics fits inferred");
    assert_verdict(story, "2", 100, "limit/AssocGrpJobsLimit/physics fits certain");
}

TEST(a_start_over_a_limit_fails_the_self_audit_and_casts_doubt_on_it)
{
    struct story *story = two_jobs(NODES(4));
    JOB(story, .submit = 5, .start = 5, .on = "n2");
    story_set(story, "physics", POLICY_GRP_JOBS, "1");
    assert_int_equal(story_faults(story, FAULT_LIMIT), 1);
    assert_verdict(story, "2", 60, "limit/AssocGrpJobsLimit/physics fits inferred");
}

TEST(a_start_just_before_the_end_that_made_room_is_no_fault)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 8, .end = 101);
    JOB(story, .on = "n1", .cpus = 8, .start = 100);
    story_set(story, "physics", POLICY_GRP_JOBS, "1");
    assert_int_equal(story_tell(story, 0, STORY_LENGTH)->audit->total.failures, 0);
}

TEST(licences_in_use_or_reserved_stop_a_job)
{
    struct story *story = story_begin(NODES(4) "\nLicenses=solver:4", NULL);
    JOB(story, .on = "n1", .tres = "1005=2", .end = 100);
    JOB(story, .tres = "1005=3");
    assert_verdict(story, "2", 60, "license/solver fits certain");
    assert_evidence(story, "2", 60,
                    "2 of the 4 unreserved licences for solver were in use; this job needs 3");
    assert_verdict(story, "2", 200, FREE);
    story_reservation(story, "course", NULL, 300, 400)->tres = story_text(story, "1005=2");
    assert_verdict(story, "2", 200, "license/solver fits certain");
}

TEST(licences_past_those_that_are_followed_leave_no_certainty)
{
    struct story *story = story_begin(NODES(1) "\nLicenses=a,b,c,d,e,f,g,h,i", NULL);
    JOB(story, .on = "n1", .cpus = 8);
    JOB(story, .options = "-L a,b");
    JOB(story, .options = "-L a,b,c,d,e,f,g,h,i");
    assert_verdict(story, "2", 60, "resources/cpu no-fit certain");
    assert_verdict(story, "3", 60, "resources/cpu no-fit inferred");
}

TEST(a_gres_past_those_that_a_node_can_count_leaves_no_certainty)
{
    struct story *story =
        story_begin("NodeName=DEFAULT Gres=a:1,b:1,c:1,d:1,e:1,f:1\n" NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 8);
    JOB(story, .options = "--gres=a:1");
    JOB(story, .options = "--gres=f:1");
    assert_verdict(story, "2", 60, "resources/cpu no-fit certain");
    assert_non_null(strstr(story_verdict(story, "3", 60), "inferred"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_may_land_exactly_on_a_cap),
        cmocka_unit_test(limits_count_only_where_they_are_enforced),
        cmocka_unit_test(a_group_limit_binds_at_every_ancestor_and_counts_its_whole_subtree),
        cmocka_unit_test(the_nearest_per_job_limit_hides_a_stricter_one_above),
        cmocka_unit_test(an_inherited_max_jobs_counts_only_the_users_own),
        cmocka_unit_test(an_inherited_limit_is_tested_before_the_parents_group_limit),
        cmocka_unit_test(a_qos_limit_hides_the_associations_for_that_tres_only),
        cmocka_unit_test(a_qos_limit_per_user_hides_max_jobs_but_no_group_limit),
        cmocka_unit_test(the_partitions_qos_wins_even_if_looser_unless_the_jobs_overrides_it),
        cmocka_unit_test(running_jobs_are_charged_to_the_partitions_qos),
        cmocka_unit_test(counts_of_jobs_come_before_any_tres_and_cpus_before_memory),
        cmocka_unit_test(a_limit_per_account_counts_that_account_within_the_qos),
        cmocka_unit_test(a_job_that_wants_none_of_a_tres_passes_its_exhausted_limit),
        cmocka_unit_test(a_node_that_the_group_holds_already_costs_nothing),
        cmocka_unit_test(an_exclusive_job_is_charged_its_whole_node),
        cmocka_unit_test(a_suspended_job_frees_its_cpus_but_keeps_its_memory_and_its_charge),
        cmocka_unit_test(limit_factor_scales_an_associations_tres_but_not_its_jobs_or_a_qos),
        cmocka_unit_test(a_limit_factor_that_is_not_positive_is_ignored),
        cmocka_unit_test(a_relative_qos_counts_percent_of_the_cluster_rounded_down),
        cmocka_unit_test(a_relative_qos_on_a_partition_counts_percent_of_that),
        cmocka_unit_test(limits_on_one_job_make_it_impossible),
        cmocka_unit_test(running_minutes_lift_as_the_running_jobs_use_up_their_time),
        cmocka_unit_test(usage_factor_scales_running_jobs_and_with_the_safe_flag_the_candidate),
        cmocka_unit_test(past_usage_decays_and_is_only_an_estimate),
        cmocka_unit_test(a_reset_forgets_past_usage),
        cmocka_unit_test(a_limit_applies_as_it_stood_then),
        cmocka_unit_test(what_the_first_logged_change_replaced_is_unknown),
        cmocka_unit_test(a_stored_reason_names_a_limit_whose_value_is_lost),
        cmocka_unit_test(a_limit_older_than_the_log_is_certain_only_from_its_last_edit),
        cmocka_unit_test(a_start_over_a_limit_fails_the_self_audit_and_casts_doubt_on_it),
        cmocka_unit_test(a_start_just_before_the_end_that_made_room_is_no_fault),
        cmocka_unit_test(licences_in_use_or_reserved_stop_a_job),
        cmocka_unit_test(licences_past_those_that_are_followed_leave_no_certainty),
        cmocka_unit_test(a_gres_past_those_that_a_node_can_count_leaves_no_certainty),
    };
    return cmocka_run_group_tests(tests, NULL, story_end);
}
