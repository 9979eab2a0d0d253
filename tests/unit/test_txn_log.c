#include "audit/input/txn_log.h"
#include "audit/model/reasons.h"
#include "tests/support/unit.h"

static struct records *records;

static void add_assoc(uint32_t id, const char *user, const char *account, const char *parent,
                      bool deleted)
{
    struct assoc_record assoc = {id, texts_add(records->texts, user),
                                 texts_add(records->texts, account),
                                 texts_add(records->texts, parent), .policy.deleted = deleted};
    g_array_append_val(records->assocs, assoc);
}

static int set_up(void **state G_GNUC_UNUSED)
{
    records = records_create();
    records->cluster_name = texts_add(records->texts, "fir");
    add_assoc(1, "", "root", "", false);
    add_assoc(2, "root", "root", "", false);
    add_assoc(3, "", "lab", "root", true);
    add_assoc(4, "al", "lab", "", true);
    add_assoc(5, "", "team", "lab", true);
    add_assoc(6, "al", "team", "", true);
    add_assoc(7, "", "moved", "lab", false);
    struct qos_record qos[] = {{1, .name = texts_add(records->texts, "normal")},
                               {2, .name = texts_add(records->texts, "high")}};
    qos[1].policy.fields[POLICY_QOS_FLAGS] = texts_add(records->texts, "80");
    g_array_append_vals(records->qos, qos, 2);
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    records_destroy(records);
    return 0;
}

static void assert_changes(unsigned action, const char *name, const char *info,
                           const char *expected)
{
    guint first = records->changes->len;
    assert_int_equal(txn_log_add(records, 100, action, name, info), *expected != '\0');
    g_autoptr(GString) text = g_string_new("");
    for (guint i = first; i < records->changes->len; i++) {
        const struct policy_change *change =
            &g_array_index(records->changes, struct policy_change, i);
        assert_int_equal(change->time, 100);
        g_string_append_printf(text, "%s%c%u ", i > first ? "; " : "",
                               change->owner_kind == OWNER_QOS ? 'q' : 'a', change->owner_id);
        if (change->kind == CHANGE_SET)
            g_string_append_printf(text, "%s=%s", policy_field_name(change->field),
                                   records_text(records, change->value));
        else
            g_string_append(text, change->kind == CHANGE_CREATED ? "created" : "removed");
    }
    assert_string_equal(text->str, expected);
}

TEST(an_addition_lists_only_what_is_set)
{
    assert_changes(TXN_ADD_ASSOC, "id_assoc=4",
                   "mod_time=1, acct='a, max_jobs=9', `partition`='', grp_jobs=NULL, max_jobs=0, "
                   "grp_tres='1=64,2=1024'",
                   "a4 created; a4 MaxJobs=0; a4 GrpTRES=1=64,2=1024");
    assert_changes(TXN_ADD_QOS, "high", "description='it\\'s (', usage_factor=1.500000",
                   "q2 created; q2 UsageFactor=1.5");
}

TEST(a_scalar_applies_to_every_owner_and_tres_to_one)
{
    assert_changes(TXN_MODIFY_ASSOC, "(id_assoc=3 || id_assoc=4)",
                   "grp_jobs=NULL, grp_tres = if (id_assoc=3, ',1=364,2=34', grp_tres), "
                   "grp_tres = if (id_assoc=4, '', grp_tres)",
                   "a3 GrpJobs=; a4 GrpJobs=; a3 GrpTRES=1=364,2=34; a4 GrpTRES=");
    assert_changes(TXN_MODIFY_QOS, "(name='normal' or name='high')",
                   "grp_jobs=2, grp_tres = if (id=2, '1=32', grp_tres)",
                   "q1 GrpJobs=2; q2 GrpJobs=2; q2 GrpTRES=1=32");
}

TEST(relative_flags_build_on_the_log_or_else_on_today)
{
    assert_changes(TXN_MODIFY_QOS, "(name='high')", "flags=(flags | 64)", "q2 Flags=80");
    assert_changes(TXN_MODIFY_QOS, "(name='high')", "flags=(flags & ~16)", "q2 Flags=64");
    assert_changes(TXN_ADD_QOS, "high", "", "q2 created");
    assert_changes(TXN_MODIFY_QOS, "(name='high')", "flags=(flags | 128)", "q2 Flags=128");
}

TEST(preemption_lists_are_set_extended_and_shortened)
{
    assert_changes(TXN_MODIFY_QOS, "(name='high')", "preempt=',1,13,'", "q2 Preempt=1,13");
    assert_changes(TXN_MODIFY_QOS, "(name='high')",
                   "preempt=if(replace(concat(replace(preempt, ',3,', ''), ',3,'), ',,', ',')=',', "
                   "'', replace(concat(replace(preempt, ',3,', ''), ',3,'), ',,', ','))",
                   "q2 Preempt=1,13,3");
    assert_changes(TXN_MODIFY_QOS, "(name='high')",
                   "preempt=if(replace(preempt, ',1,', ',')=',', '', replace(preempt, ',1,', ','))",
                   "q2 Preempt=13,3");
}

TEST(a_clusters_limits_are_those_of_its_root_account)
{
    assert_changes(TXN_ADD_CLUSTER, "fir", "grp_jobs=5", "a1 created; a1 GrpJobs=5");
    assert_changes(TXN_ADD_CLUSTER, "oak", "grp_jobs=5", "");
    assert_changes(TXN_MODIFY_CLUSTER, "name='fir'", "control_port=6817, flags=128", "");
}

TEST(removals_reach_every_association_that_went)
{
    assert_changes(TXN_REMOVE_ASSOC, "id_assoc=4 or id_assoc=6", NULL, "a4 removed; a6 removed");
    assert_changes(TXN_REMOVE_USER, "name in('al','gone')", NULL, "a4 removed; a6 removed");
    assert_changes(TXN_REMOVE_ACCOUNT, "name='lab'", NULL,
                   "a3 removed; a4 removed; a5 removed; a6 removed");
    assert_changes(TXN_REMOVE_QOS, "id='2'", NULL, "q2 removed");
}

TEST(what_is_not_understood_is_skipped)
{
    assert_changes(1402, "lab", "grp_jobs=1", "");
    assert_changes(TXN_MODIFY_ASSOC, NULL, NULL, "");
    assert_changes(TXN_MODIFY_QOS, "(name='unknown')", "grp_jobs=1", "");
    assert_changes(TXN_MODIFY_ASSOC, "(id_assoc=3)",
                   "grp_jobs=f(1, 2), =,, max_jobs=2, grp_tres='1", "a3 MaxJobs=2");
}

#define LOG_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOG_TEST(an_addition_lists_only_what_is_set),
        LOG_TEST(a_scalar_applies_to_every_owner_and_tres_to_one),
        LOG_TEST(relative_flags_build_on_the_log_or_else_on_today),
        LOG_TEST(preemption_lists_are_set_extended_and_shortened),
        LOG_TEST(a_clusters_limits_are_those_of_its_root_account),
        LOG_TEST(removals_reach_every_association_that_went),
        LOG_TEST(what_is_not_understood_is_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
