#include "tests/support/unit.h"

#include "audit/advice/job_id.h"

static struct job_id parsed(const char *text)
{
    struct job_id id;
    assert_true(job_id_parse(text, &id));
    return id;
}

static struct records *records_of(const struct job_record *jobs, guint count)
{
    struct records *records = records_create();
    records->window = (struct period){0, 100000};
    g_array_append_vals(records->jobs, jobs, count);
    return records;
}

/* The rows of the id's latest use, as a mask. */
static unsigned latest_rows(const struct records *records, const char *text, guint uses_expected)
{
    struct job_id id = parsed(text);
    g_autoptr(GArray) uses = job_id_uses(&id, records);
    unsigned mask = 0;
    assert_int_equal(uses->len, uses_expected);
    if (!uses->len)
        return 0;
    g_autoptr(GArray) rows =
        job_id_rows(&id, &ARRAY_DATA(uses, struct job_use)[uses->len - 1], records);
    ARRAY_FOREACH (const uint32_t, row, rows)
        mask |= 1U << *row;
    return mask;
}

TEST(ids_are_read_as_squeue_and_sacct_print_them)
{
    static const char *const pairs[][2] = {{"12", "12"},       {"12_3", "12_3"},
                                           {"12+1", "12+1"},   {"12_[3-9%2]", "12"},
                                           {"12.batch", "12"}, {"12_0.1", "12_0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        struct job_id id = parsed(pairs[i][0]);
        g_autofree char *text = job_id_text(&id);
        assert_string_equal(text, pairs[i][1]);
    }
}

TEST(other_words_are_no_ids)
{
    static const char *const words[] = {"",    "0",   "-1",   "x",      "12_",
                                        "12+", "12x", "12_[", "12_3_4", "99999999999"};
    struct job_id id;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        assert_false(job_id_parse(words[i], &id));
}

TEST(a_requeue_continues_a_job_and_a_later_submission_is_another)
{
    struct job_record jobs[] = {
        {.job_id = 5, .submit = 100, .end = 200, .user = 1},
        {.job_id = 5, .submit = 90000, .end = 90100, .user = 1, .state = JOB_REQUEUED},
        {.job_id = 5, .submit = 90100, .user = 1},
        {.job_id = 6, .submit = 100, .end = 200, .user = 1},
        {.job_id = 6, .submit = 201, .user = 2},
    };
    struct records *records = records_of(jobs, G_N_ELEMENTS(jobs));
    assert_int_equal(latest_rows(records, "5", 2), 0x6);
    assert_int_equal(latest_rows(records, "6", 2), 0x10);
    assert_int_equal(latest_rows(records, "7", 0), 0);
    records_destroy(records);
}

TEST(a_task_is_its_own_row_or_else_the_row_of_unsplit_tasks)
{
    struct job_record jobs[] = {
        {.job_id = 8, .submit = 10, .array_job_id = 8, .array_task_id = UNSET},
        {.job_id = 9, .submit = 10, .array_job_id = 8, .array_task_id = 1},
    };
    struct records *records = records_of(jobs, G_N_ELEMENTS(jobs));
    ARRAY_DATA(records->jobs, struct job_record)->array_tasks = texts_add(records->texts, "1-7:2");
    assert_int_equal(latest_rows(records, "8", 1), 0x3);
    assert_int_equal(latest_rows(records, "8_1", 1), 0x2);
    assert_int_equal(latest_rows(records, "9", 1), 0x2);
    assert_int_equal(latest_rows(records, "8_5", 1), 0x1);
    assert_int_equal(latest_rows(records, "8_4", 0), 0);
    records_destroy(records);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_are_read_as_squeue_and_sacct_print_them),
        cmocka_unit_test(other_words_are_no_ids),
        cmocka_unit_test(a_requeue_continues_a_job_and_a_later_submission_is_another),
        cmocka_unit_test(a_task_is_its_own_row_or_else_the_row_of_unsplit_tasks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
