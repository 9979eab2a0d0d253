#include "audit/model/reasons.h"

#include "tests/support/unit.h"

static const char *name_for(enum owner_kind owner, enum policy_field limit, const char *type)
{
    return reason_name(reason_for_limit(owner, limit, type));
}

TEST(names_and_numbers_agree)
{
    assert_string_equal(reason_name(REASON_ARRAY_THROTTLE), "JobArrayTaskLimit");
    assert_string_equal(reason_name(REASONS - 1), "MpiPortsBusy");
    assert_string_equal(reason_name(REASONS), "");
    assert_int_equal(reason_from_name("partitiondown"), REASON_PARTITION_DOWN);
    assert_int_equal(reason_from_name(""), REASON_NONE);
    assert_int_equal(reason_from_name("Whim"), REASON_NONE);
}

TEST(each_limit_has_slurms_own_spelling)
{
    assert_string_equal(name_for(OWNER_ASSOC, POLICY_GRP_TRES, "mem"), "AssocGrpMemLimit");
    assert_string_equal(name_for(OWNER_QOS, POLICY_MAX_TRES_PER_USER, "gres"), "QOSMaxGRESPerUser");
    assert_string_equal(name_for(OWNER_QOS, POLICY_MAX_TRES, "fs"), "QOSMaxUnknownPerJob");
    assert_string_equal(name_for(OWNER_QOS, POLICY_GRP_JOBS, "cpu"), "QOSGrpJobsLimit");
    assert_string_equal(name_for(OWNER_ASSOC, POLICY_MAX_JOBS, NULL), "AssocMaxJobsLimit");
}

TEST(a_limits_reason_leads_back_to_it)
{
    enum owner_kind owner = OWNER_ASSOC;
    enum policy_field limit = POLICY_FIELDS;
    for (int field = 0; field < POLICY_MIN_PRIO_THRESHOLD; field++) {
        if (field == POLICY_MAX_JOBS)
            continue;
        assert_true(reason_is_limit(reason_for_limit(OWNER_QOS, field, "bb"), &owner, &limit));
        assert_int_equal(owner, OWNER_QOS);
        assert_int_equal(limit, field);
    }
    assert_false(reason_is_limit(REASON_NONE, &owner, &limit));
    assert_false(reason_is_limit(REASON_RESOURCES, &owner, &limit));
    assert_string_equal(policy_field_name(POLICY_GRP_TRES_RUN_MINS), "GrpTRESRunMins");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_numbers_agree),
        cmocka_unit_test(each_limit_has_slurms_own_spelling),
        cmocka_unit_test(a_limits_reason_leads_back_to_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
