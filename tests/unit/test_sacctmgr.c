#include "audit/model/cluster.h"
#include "tests/support/sacct_text.h"
#include "tests/support/unit.h"

#define JOBS "JobID|Partition|Submit|Eligible|Start|End|NodeList|NCPUS|User|Account"
#define JOB(id, partition) id "|" partition "|1700000000|1700000000|1700000060|Unknown|n1|4|"
#define ASSOCS "Cluster|Account|User|Partition|Share|GrpTRES|MaxJobs|MaxTRES|Def QOS|\n"
#define LOG "Time|Action|Actor|Where|Info\n"

static const struct assoc_record *assoc_of(const struct records *records, const char *account,
                                           const char *user)
{
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs)
        if (g_str_equal(records_text(records, assoc->account), account) &&
            g_str_equal(records_text(records, assoc->user), user))
            return assoc;
    fail_msg("no association of %s and %s", account, user);
    return ARRAY_DATA(records->assocs, struct assoc_record);
}

TEST(jobs_resolve_without_any_listing)
{
    const struct records *records = sacct_text_read(JOBS "\n" JOB("1", "main") "ana|lab\n", NULL);
    assert_int_equal(records_job(records, 0)->assoc_id, assoc_of(records, "lab", "ana")->id);
    assert_int_equal(records_job(records, 0)->qos_id,
                     ARRAY_DATA(records->qos, struct qos_record)->id);
    assert_text_equal(records, assoc_of(records, "lab", "")->parent_account, "root");
    assert_true(records->gaps & GAP_ASSOC_PARENTS);
    assert_false(records->coverage[TABLE_ASSOCS].available);
}

TEST(the_association_for_the_partition_is_preferred)
{
    const struct records *records = sacct_text_read(
        JOBS "\n" JOB("1", "gpu") "ana|lab\n" JOB("2", "main") "ana|lab\n",
        "ID|Account|User|Partition|ParentName\n3|lab|||root\n4|lab|ana||\n5|lab|ana|gpu|\n");
    assert_int_equal(records_job(records, 0)->assoc_id, 5);
    assert_int_equal(records_job(records, 1)->assoc_id, 4);
    assert_false(records->gaps & GAP_ASSOC_PARENTS);
}

TEST(the_order_of_a_default_listing_gives_some_parents)
{
    const struct records *records =
        sacct_text_read(NULL, ASSOCS "c|root|||1|||||\nc|science|||1|||||\nc|botany|||1|||||\nc|"
                                     "geology|||1|||||\nc|vision|||1|||||\n");
    assert_text_equal(records, assoc_of(records, "geology", "")->parent_account, "science");
    assert_text_equal(records, assoc_of(records, "vision", "")->parent_account, "root");
    assert_true(records->gaps & GAP_ASSOC_PARENTS);
}

TEST(inherited_limits_are_not_taken_as_set)
{
    const struct records *records = sacct_text_read(
        NULL, ASSOCS "c|lab|||1|cpu=0|4|cpu=8||\nc|lab|ana||parent||4|cpu=8,node=2||\n");
    const struct policy *user = &assoc_of(records, "lab", "ana")->policy;
    assert_text_equal(records, assoc_of(records, "lab", "")->policy.fields[POLICY_GRP_TRES], "1=0");
    assert_text_equal(records, user->fields[POLICY_MAX_JOBS], "");
    assert_text_equal(records, user->fields[POLICY_MAX_TRES], "4=2");
    assert_text_equal(records, user->fields[POLICY_SHARES], "2147483647");
}

TEST(a_listing_without_parent_limits_is_taken_as_it_stands)
{
    const struct records *records =
        sacct_text_read(NULL, ASSOCS "c|lab|||1||4|||\nc|lab|ana||1||4|||\nc|lab|bo||1|||||\n");
    assert_text_equal(records, assoc_of(records, "lab", "ana")->policy.fields[POLICY_MAX_JOBS],
                      "4");
}

TEST(the_log_gives_ids_parents_and_past_limits)
{
    const struct records *records = sacct_text_read(
        NULL, ASSOCS
        "c|dept|||1|||||\nc|lab|||1||2|||\nName|Flags|MaxTRESPU\nhigh|OverPartQOS|cpu=8\n" LOG
        "1700000000|Add Associations|root|id_assoc=7|mod_time=1, acct='lab', parent_acct='dept', "
        "user='', max_jobs=1\n"
        "1700000100|Modify Associations|root|(id_assoc=7 || id_assoc=99)|max_jobs=2\n"
        "1700000200|Modify QOS|root|(name='high')|flags=(flags | 128), max_tres_pu = if (id=3, "
        "'1=8', max_tres_pu)\n");
    const struct assoc_record *lab = assoc_of(records, "lab", "");
    const struct policy_change *last =
        &g_array_index(records->changes, struct policy_change, records->changes->len - 1);
    assert_true(lab->id == 7 && lab->policy.modified == 1700000100);
    assert_text_equal(records, lab->parent_account, "dept");
    assert_int_equal(ARRAY_DATA(records->qos, struct qos_record)->id, 3);
    assert_true(last->owner_id == 3 && last->field == POLICY_MAX_TRES_PER_USER);
    assert_true(records_have_note(records, "ids are not listed"));
}

TEST(a_log_that_may_be_another_clusters_is_not_applied)
{
    const struct records *records =
        sacct_text_read(JOBS "|Cluster|AssocID\n" JOB("1", "main") "ana|lab|c|7\n",
                        ASSOCS "c|lab|ana||1|||||\nd|lab|ana||1|||||\n" LOG
                               "1700000100|Modify Associations|root|(id_assoc=7)|max_jobs=2\n");
    assert_int_equal(records->changes->len, 0);
    assert_false(records->coverage[TABLE_TRANSACTIONS].available);
}

TEST(qos_are_read_alike_from_listings_and_json)
{
    static const char *const forms[] = {
        "ID|Name|Preempt|PreemptMode|Flags|GrpTRES|MaxWall|MaxJobsPU\n1|low||requeue||||\n2|high|"
        "low|cluster|DenyOnLimit,OverPartQOS|mem=112.50T|1-00:00:00|3\n",
        "{\"qos\": [{\"id\": 1, \"name\": \"low\", \"preempt\": {\"mode\": [\"REQUEUE\"]}}, "
        "{\"id\": 2, \"name\": \"high\","
        " \"flags\": [\"DENY_LIMIT\", \"OVERRIDE_PARTITION_QOS\"], \"preempt\": {\"list\": "
        "[\"low\"]}, \"limits\": {\"max\": {"
        "\"active_jobs\": {\"count\": {\"set\": false, \"infinite\": true, \"number\": 0}}, "
        "\"jobs\": {\"active_jobs\": {\"per\": {\"user\": 3}}},"
        " \"tres\": {\"total\": [{\"type\": \"mem\", \"count\": 117964800}]}, \"wall_clock\": "
        "{\"per\": {\"job\": {\"set\": true, \"number\": 1440}}}}}}]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        const struct records *records = sacct_text_read(NULL, forms[i]);
        const struct qos_record *qos = ARRAY_DATA(records->qos, struct qos_record);
        assert_text_equal(records, qos[0].policy.fields[POLICY_PREEMPT_MODE], "2");
        assert_text_equal(records, qos[1].policy.fields[POLICY_PREEMPT], "1");
        assert_text_equal(records, qos[1].policy.fields[POLICY_QOS_FLAGS], "192");
        assert_text_equal(records, qos[1].policy.fields[POLICY_GRP_TRES], "2=117964800");
        assert_text_equal(records, qos[1].policy.fields[POLICY_GRP_JOBS], "");
        assert_text_equal(records, qos[1].policy.fields[POLICY_MAX_WALL], "1440");
        assert_text_equal(records, qos[1].policy.fields[POLICY_MAX_JOBS_PER_USER], "3");
    }
}

TEST(events_keep_their_flags_and_reasons)
{
    const struct records *records = sacct_text_read(
        NULL,
        "Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User\n"
        "c||1700000000|Unknown||Cluster Registered TRES|\nc|n1|1700000100|1700000200|DRAIN*|fan | "
        "psu|root(0)\nc|n2|1700000100|Unknown|IDLE~|Powered down|\n");
    const struct event_record *events = ARRAY_DATA(records->events, struct event_record);
    assert_true(events[0].state == 0 && !events[0].node);
    assert_true(events[1].state & NODE_FLAG_DRAIN && events[1].end == 1700000200);
    assert_text_equal(records, events[1].reason, "fan | psu");
    assert_true(events[2].state == (2 | NODE_FLAG_POWERED_DOWN) && !events[2].end);
}

TEST(default_reservations_lack_nodes_but_match_their_jobs)
{
    const struct records *records =
        sacct_text_read(JOBS "|Reservation\n" JOB("1", "main") "ana|lab|class\n",
                        "Cluster|Name|TRES|TimeStart|TimeEnd|UnusedWall\nc|class|cpu=32|1700000000|"
                        "1700009000|0.000000\n");
    assert_int_not_equal(records_job(records, 0)->reservation_id, 0);
    assert_int_equal(records_job(records, 0)->reservation_id,
                     ARRAY_DATA(records->reservations, struct reservation_record)->id);
    assert_true(records->gaps & GAP_RESERVATION_NODES);
}

TEST(runaway_jobs_stop_holding_nodes)
{
    const struct records *records =
        sacct_text_read(JOBS "\n" JOB("1", "main") "ana|lab\n" JOB("2", "main") "ana|lab\n",
                        "NOTE: these jobs are "
                        "lost\nID|Name|Partition|Cluster|State|TimeSubmit|TimeStart|TimeEnd\n2|a|b|"
                        "main|c|RUNNING|1700000000|1700000060|Unknown\n\n"
                        "Would you like to fix these runaway jobs?\n(N/y):\n");
    assert_int_equal(records_job(records, 0)->end, 0);
    assert_int_equal(records_job(records, 1)->end, 1700000060);
    assert_true(records_have_note(records, "1 runaway"));
    assert_false(records_have_note(records, "left out"));
}

TEST(other_listings_and_bad_limits_are_refused)
{
    assert_sacct_refused(NULL, "User|Def Acct|Admin\nana|lab|None\n", "not those of a listing");
    assert_sacct_refused(NULL, ASSOCS "c|lab|||1|cpu=lots||||\n",
                         "listings:2: GrpTRES is 'cpu=lots'");
    assert_sacct_refused(NULL, ASSOCS "c|lab|||1|||||\nd|lab|||1|||||\n", "choose with -M");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_resolve_without_any_listing),
        cmocka_unit_test(the_association_for_the_partition_is_preferred),
        cmocka_unit_test(the_order_of_a_default_listing_gives_some_parents),
        cmocka_unit_test(inherited_limits_are_not_taken_as_set),
        cmocka_unit_test(a_listing_without_parent_limits_is_taken_as_it_stands),
        cmocka_unit_test(the_log_gives_ids_parents_and_past_limits),
        cmocka_unit_test(a_log_that_may_be_another_clusters_is_not_applied),
        cmocka_unit_test(qos_are_read_alike_from_listings_and_json),
        cmocka_unit_test(events_keep_their_flags_and_reasons),
        cmocka_unit_test(default_reservations_lack_nodes_but_match_their_jobs),
        cmocka_unit_test(runaway_jobs_stop_holding_nodes),
        cmocka_unit_test(other_listings_and_bad_limits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, sacct_text_teardown);
}
