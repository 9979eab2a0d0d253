#include "tests/support/unit.h"

#include "audit/model/job_selection.h"

/* Its reach is 100 to 200 + LATE. */
static const struct period WINDOW = {100 + MARGIN_BEFORE, 200 + MARGIN_BEFORE};
enum { LATE = MARGIN_BEFORE + MARGIN_AFTER };

static struct records *sample(void)
{
    struct records *records = records_create();
    text_id user = texts_add(records->texts, "ada");
    struct job_record jobs[] = {
        {.job_id = 1, .submit = 10, .start = 20, .end = 30},
        {.job_id = 2, .submit = 10, .start = 20, .end = 150, .array_job_id = 3, .user = user},
        {.job_id = 3, .submit = 10, .array_job_id = 3},
        {.job_id = 4, .submit = 200 + LATE},
    };
    struct suspension_record suspensions[] = {{22, 25, 0}, {110, 120, 1}};
    g_array_append_vals(records->jobs, jobs, G_N_ELEMENTS(jobs));
    g_array_append_vals(records->suspensions, suspensions, G_N_ELEMENTS(suspensions));
    records->window = (struct period){10, 300 + LATE};
    return records;
}

TEST(narrowing_keeps_what_waited_or_ran_and_its_suspensions)
{
    struct records *records = sample();
    job_selection_narrow(records, WINDOW);
    assert_int_equal(records->jobs->len, 2);
    assert_int_equal(records_job(records, 1)->job_id, 3);
    assert_int_equal(records->suspensions->len, 1);
    const struct suspension_record *kept =
        ARRAY_DATA(records->suspensions, struct suspension_record);
    assert_int_equal(kept->start, 110);
    assert_int_equal(records_job(records, kept->job)->job_id, 2);
    records_destroy(records);
}

TEST(jobs_in_the_margins_are_kept_but_not_counted)
{
    struct records *records = sample();
    g_array_append_vals(records->jobs, &(struct job_record){.job_id = 5, .submit = 199 + LATE}, 1);
    job_selection_narrow(records, WINDOW);
    assert_int_equal(records->window.start, WINDOW.start);
    assert_int_equal(records->window.end, WINDOW.end);
    assert_int_equal(records->jobs->len, 3);
    assert_true(job_selection_in_margin(records, records_job(records, 0)));
    assert_true(job_selection_in_margin(records, records_job(records, 2)));
    assert_int_equal(job_selection_count(records), 1);
    records_destroy(records);
}

TEST(narrowing_keeps_the_task_that_dates_an_array)
{
    struct records *records = sample();
    struct job_record ended[] = {
        {.job_id = 5, .submit = 10, .eligible = 15, .end = 30, .array_job_id = 3},
        {.job_id = 6, .submit = 10, .eligible = 12, .end = 30, .array_job_id = 3},
        {.job_id = 7, .submit = 10, .eligible = 10, .end = 30, .array_job_id = 7},
    };
    g_array_append_vals(records->jobs, ended, G_N_ELEMENTS(ended));
    job_selection_narrow(records, WINDOW);
    assert_int_equal(records->jobs->len, 3);
    assert_int_equal(records_job(records, 2)->job_id, 6);
    records_destroy(records);
}

TEST(an_array_id_finds_every_task_and_outlives_the_records)
{
    struct records *records = sample();
    struct records *found = job_selection_by_id(records, (uint32_t[]){3, 0}, 2);
    records_destroy(records);
    assert_int_equal(found->jobs->len, 2);
    assert_string_equal(records_text(found, records_job(found, 0)->user), "ada");
    records_destroy(found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrowing_keeps_what_waited_or_ran_and_its_suspensions),
        cmocka_unit_test(jobs_in_the_margins_are_kept_but_not_counted),
        cmocka_unit_test(narrowing_keeps_the_task_that_dates_an_array),
        cmocka_unit_test(an_array_id_finds_every_task_and_outlives_the_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
