#include <time.h>

#include "audit/input/sacct/span.h"
#include "audit/model/job_selection.h"
#include "audit/model/reasons.h"
#include "tests/support/sacct_text.h"
#include "tests/support/unit.h"

#define HEADER "JobID|Partition|Submit|Eligible|Start|End|NodeList|NCPUS"
#define TIMES "1700000000|1700000000|1700000060|1700000120"
#define ROW(id) id "|main|" TIMES "|n1|4"

static void use_zone(const char *zone)
{
    g_setenv("TZ", zone, TRUE);
    tzset();
}

static int use_utc(void **state G_GNUC_UNUSED)
{
    use_zone("UTC0");
    return 0;
}

TEST(a_row_gives_what_the_database_holds)
{
    const struct records *records = sacct_text_read(
        "State|JobIDRaw|JobID|Cluster|User|Account|AssocID|QOS|QOSRAW|Partition|Priority|Reason|"
        "Flags|Submit|Eligible|Start|End|Timelimit|ReqMem|ReqTRES|AllocTRES|NodeList|SubmitLine\n"
        "CANCELLED by "
        "7|15|12_3|Fir|ana|lab|9|high|2|gpu|1500|Licenses|SchedBackfill,StartRecieved|2023-11-"
        "14T22:13:20|2023-11-14 22:13:30|2023-11-15T00:14:00+02:00|1700000100|1-02:00:00|1.50G|"
        "billing=2,cpu=2,gres/gpu=1,mem=1.50G,node=1|cpu=4,energy=18446744073709551614,gres/"
        "gpu=1,mem=1.50G,node=1|g[1-2]|sbatch -c2 secret.sh\n",
        "Type|Name|ID\ngres|gpu|1001\n");
    const struct job_record *job = records_job(records, 0);
    assert_text_equal(records, records->cluster_name, "fir");
    assert_true(job->job_id == 15 && job->array_job_id == 12 && job->array_task_id == 3);
    assert_true(job->submit == 1700000000 && job->eligible == 1700000010);
    assert_true(job->start == 1700000040 && job->end == 1700000100);
    assert_true(job->assoc_id == 9 && job->qos_id == 2 && job->priority == 1500);
    assert_true(job->state == JOB_CANCELLED && job->reason == REASON_LICENSES);
    assert_int_equal(job->flags, JOB_STARTED_BY_BACKFILL | JOB_MEM_FORM_UNKNOWN);
    assert_int_equal(job->time_limit, 26 * 60);
    assert_text_equal(records, job->tres_req, "1=2,2=1536,4=1,5=2,1001=1");
    assert_text_equal(records, job->tres_alloc, "1=4,2=1536,4=1,1001=1");
    assert_text_equal(records, job->submit_options, "--cpus-per-task=2");
    assert_int_equal(records->gaps & (GAP_TRES | GAP_SUBMIT_LINES | GAP_OTHER_JOBS), 0);
}

TEST(files_as_people_save_them_read_alike)
{
    static const char *const forms[] = {
        HEADER "\r\n\r\n" ROW("7") "\r\n|||||||\r\n",
        "\xef\xbb\xbf" HEADER "|\n" ROW("7") "|",
        "JobID |Partition |Submit |Eligible |Start |End |NodeList |NCPUS \n" ROW("7"),
        "Jobs of last week\n\n" HEADER "\n" ROW("7") "\n" HEADER "\n" ROW("7") "\n",
        HEADER "\n" ROW("7") "\n7.batch||" TIMES "|n1|1\n7.0||" TIMES "|n1|1\n",
        "job id; partition; submit; eligible; start; end; node_list; alloccpus\n7; main; "
        "1700000000; 1700000000; 1700000060; 1700000120; n1; 4\n",
        "\"JobID\",\"Partition\",\"Submit\",\"Eligible\",\"Start\",\"End\",\"NodeList\","
        "\"NCPUS\"\n\"7\",\"main\",\"1700000000\",\"1700000000\",\"1700000060\",\"1700000120\","
        "\"n1\",\"4\"\n",
        "JobID|#Partition|#Submit|#Eligible|#Start|#End|#NodeList|#NCPUS\n7|#main|#1700000000|#"
        "1700000000|#1700000060|#1700000120|#n1|#4\n",
        "JobID  Partition     Submit   Eligible      Start        End NodeList NCPUS \n"
        "----- ---------- ---------- ---------- ---------- ---------- -------- ----- \n"
        "7           main 1700000000 1700000000 1700000060 1700000120       n1     4 \n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        const struct records *records = sacct_text_read(forms[i], NULL);
        assert_int_equal(records->jobs->len, 1);
        assert_true(records_job(records, 0)->job_id == 7 &&
                    records_job(records, 0)->start == 1700000060);
        assert_text_equal(records, records_job(records, 0)->tres_alloc, "1=4,4=1");
        assert_false(records_have_note(records, "left out"));
    }
}

TEST(a_file_with_no_header_needs_its_format)
{
    static const char *const rows[] = {
        ROW("7"), ROW("7") "|", "7;;main;;1700000000;;1700000000;;1700000060;;1700000120;;n1;;4"};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct records *records = sacct_text_try(
            rows[i], "jobid%20,part,Submit,elig,Start,End,NodeList,ncpus", NULL, NULL);
        assert_int_equal(records_job(records, 0)->end, 1700000120);
        records_destroy(records);
    }
    assert_sacct_refused(ROW("7"), NULL, "--sacct-format");
}

TEST(delimiters_and_line_breaks_in_values_are_put_back)
{
    const struct records *records =
        sacct_text_read("Comment|Constraints|JobID|JobName|SubmitLine|Partition|Submit|Eligible|"
                        "Start|End|NodeList|NCPUS\n"
                        "|a|b|1|x||main|" TIMES "|n1|4\n"
                        "||2|two\n\nlines|sbatch -N2|main|" TIMES "|n1|4\n"
                        "||3|y||main|" TIMES "|n1|4\n",
                        NULL);
    assert_int_equal(records->jobs->len, 3);
    assert_text_equal(records, records_job(records, 0)->constraints, "a|b");
    assert_text_equal(records, records_job(records, 1)->name, "two\n\nlines");
    assert_text_equal(records, records_job(records, 1)->submit_options, "--nodes=2");
}

TEST(commas_as_delimiters_are_told_from_those_in_lists)
{
    const struct records *records =
        sacct_text_read("JobID,Partition,Submit,Eligible,Start,End,ReqTRES,AllocTRES,NodeList\n"
                        "5_[1,3],a,b,1700000000,1700000000,1700000060,1700000120,cpu=2,node=2,cpu="
                        "4,node=2,n[1,3]\n",
                        NULL);
    assert_text_equal(records, records_job(records, 0)->array_tasks, "1,3");
    assert_text_equal(records, records_job(records, 0)->partition, "a,b");
    assert_text_equal(records, records_job(records, 0)->tres_alloc, "1=4,4=2");
    assert_text_equal(records, records_job(records, 0)->nodelist, "n[1,3]");
}

TEST(a_script_in_the_last_column_is_no_lost_row)
{
    const struct records *records =
        sacct_text_read(HEADER "|SubmitLine\n" ROW("1") "|sbatch -N2 --wrap=cd x\na | b | c\nd | e "
                                                        "| f\ng | h\njobid,start\n" ROW("2") "|\n",
                        NULL);
    assert_int_equal(records->jobs->len, 2);
    assert_int_equal(records->gaps & GAP_OTHER_JOBS, 0);
}

TEST(a_row_with_two_readings_is_refused_by_line)
{
    assert_sacct_refused(HEADER "|Comment|Constraints\n" ROW("1") "||\n" ROW("2") "|note|a|b\n",
                         NULL, "jobs:3: a value holds the delimiter");
}

TEST(a_cut_row_is_named_and_does_not_swallow_the_next)
{
    const struct records *records =
        sacct_text_read(HEADER "|JobName\n" ROW("1") "|a\n2|main|17\n" ROW("3") "|c\n", NULL);
    assert_int_equal(records->jobs->len, 2);
    assert_int_equal(records_job(records, 1)->job_id, 3);
    assert_true(records_have_note(records, "line 3 was left out"));
    assert_true(records->gaps & GAP_OTHER_JOBS);
}

TEST(rows_that_all_lack_a_column_are_not_joined_in_pairs)
{
    assert_sacct_refused(HEADER "|JobName|Group\n" ROW("1") "|a\n" ROW("2") "|b\n", NULL,
                         "jobs:2: no row has the 10 columns");
}

TEST(rows_that_never_fit_are_refused_early)
{
    g_autoptr(GString) text = g_string_new(HEADER "|User\n" ROW("1") "|ana\n");
    for (int i = 0; i < 3000; i++)
        g_string_append(text, ROW("2") "\n");
    assert_sacct_refused(text->str, NULL, "jobs:3: over 1000 lines do not fit");
}

TEST(what_cannot_be_read_is_refused_with_the_cause)
{
    assert_sacct_refused("JobID|Partition|Submit|End|NodeList|NCPUS\n", NULL,
                         "lacks the column Eligible, Start; export with");
    assert_sacct_refused("", NULL, "is empty");
    assert_sacct_refused(HEADER "\r" ROW("1") "\r", NULL, "CR alone");
    assert_sacct_refused(HEADER "\n1|main|01/02/2024 10:00|0|0|0|n1|4\n", NULL,
                         "jobs:2: Submit is '01/02/2024 10:00'");
    assert_sacct_refused(HEADER "\n1|main|2024-02-30T10:00:00|0|0|0|n1|4\n", NULL, "Submit is");
    assert_sacct_refused(HEADER "\n1|main|" TIMES "|n1|many\n", NULL, "NCPUS is 'many'");
    assert_sacct_refused(
        "JobID  Partition     Submit   Eligible      Start        End NodeList NCPUS \n"
        "----- ---------- ---------- ---------- ---------- ---------- -------- ----- \n"
        "7           main 1700000000 1700000000 1700000060 1700000120 n[1-3,5+     4 \n",
        NULL, "jobs:3: NodeList is cut off");
}

TEST(arrays_and_heterogeneous_jobs_get_ids_without_the_raw_column)
{
    const struct records *records =
        sacct_text_read(HEADER "\n" ROW("10_0") "\n" ROW("10_1") "\n" ROW("20+1") "\n" ROW(
                            "10_[2-9:2%3]") "\n" ROW("30_[1,3,5...]") "\n",
                        NULL);
    assert_int_not_equal(records_job(records, 0)->job_id, records_job(records, 1)->job_id);
    assert_true(records_job(records, 0)->job_id > 30);
    assert_true(records_job(records, 2)->job_id == 21 && records_job(records, 2)->het_job_id == 20);
    assert_text_equal(records, records_job(records, 3)->array_tasks, "2-9:2");
    assert_int_equal(records_job(records, 3)->array_throttle, 3);
    assert_text_equal(records, records_job(records, 4)->array_tasks, "1,3");
    assert_true(records_have_note(records, "SLURM_BITSTR_LEN"));
}

TEST(old_columns_are_turned_into_tres)
{
    const struct records *records = sacct_text_read(
        HEADER
        "|ReqCPUS|NNodes|ReqMem|ReqGRES|Timelimit\n"
        "1|main|" TIMES "|n[1-2]|8|6|2|1000Mc|gpu:k80:2|Partition_Limit\n"
        "2|main|1700000000|1700000000|1700000060|1700000060|None assigned|4|4|1|48Gn||UNLIMITED\n",
        "Type|Name|ID\ngres|gpu|1001\ngres|gpu:k80|1002\n");
    const struct job_record *ran = records_job(records, 0);
    const struct job_record *cancelled = records_job(records, 1);
    assert_text_equal(records, ran->tres_req, "1=6,2=6000,4=2,1001=4,1002=4");
    assert_text_equal(records, ran->tres_alloc, "1=8,2=8000,4=2,1001=4,1002=4");
    assert_true(ran->mem_req == (MEM_PER_CPU | 1000) && ran->time_limit == UNSET);
    assert_true(!cancelled->start && !cancelled->nodelist && !cancelled->tres_alloc);
    assert_true(cancelled->mem_req == 48 * 1024 && cancelled->time_limit == UNLIMITED);
    assert_true(records->gaps & GAP_TRES);
}

TEST(json_of_old_and_new_releases_is_read)
{
    const struct records *records = sacct_text_read(
        "{\"meta\": {\"slurm\": {\"release\": \"24.05.1\"}}, \"jobs\": ["
        "{\"job_id\": 8, \"name\": \"}\\\"]\", \"partition\": \"main\", \"nodes\": \"n1\", "
        "\"state\": {\"current\": [\"PENDING\", \"REQUEUED\"]},"
        " \"array\": {\"job_id\": 5, \"task_id\": {\"set\": true, \"number\": 0}}, \"steps\": "
        "[{\"job_id\": 1}],"
        " \"required\": {\"memory_per_cpu\": {\"set\": true, \"number\": 500}, "
        "\"memory_per_node\": {\"set\": false, \"number\": 0}},"
        " \"time\": {\"submission\": 1700000000, \"eligible\": 1700000000, \"start\": 1700000060, "
        "\"end\": 0, \"limit\": {\"set\": false, \"infinite\": true}},"
        " \"tres\": {\"requested\": [{\"type\": \"cpu\", \"name\": \"\", \"count\": 2}], "
        "\"allocated\": [{\"type\": \"cpu\", \"count\": 4},"
        " {\"type\": \"energy\", \"count\": 18446744073709551614}]}},"
        "{\"job_id\": 5, \"partition\": \"main\", \"nodes\": \"None assigned\", \"reservation\": "
        "{\"id\": 0, \"name\": 0},"
        " \"array\": {\"job_id\": 5, \"task_id\": null, \"task\": \"0x6\"},"
        " \"time\": {\"submission\": 1700000000, \"eligible\": 4294967295, \"start\": 0, \"end\": "
        "0, \"limit\": 30}}]}",
        NULL);
    const struct job_record *task = records_job(records, 0);
    const struct job_record *rest = records_job(records, 1);
    assert_text_equal(records, records->release, "24.05");
    assert_true(task->array_task_id == 0 && task->state == JOB_REQUEUED &&
                task->time_limit == UNLIMITED);
    assert_true(task->mem_req == (MEM_PER_CPU | 500));
    assert_text_equal(records, task->tres_alloc, "1=4");
    assert_text_equal(records, rest->array_tasks, "1-2");
    assert_true(rest->time_limit == 30 && !rest->reservation_id);
    assert_sacct_refused("{\"jobs\": [{\"job_id\": 1", NULL, "cut off");
    assert_sacct_refused("{\"nodes\": []}", NULL, "no list of jobs");
}

TEST(of_overlapping_exports_the_finished_row_is_kept)
{
    const struct records *records = sacct_text_read(
        HEADER "\n" ROW("1") "\n" HEADER
                             "\n1|main|1700000000|1700000000|Unknown|Unknown|None assigned|4\n"
                             "1|main|1700000120|1700000240|Unknown|Unknown|None assigned|4\n",
        NULL);
    assert_int_equal(records->jobs->len, 2);
    assert_int_equal(records_job(records, 0)->end, 1700000120);
}

TEST(clusters_are_never_mixed)
{
    const struct records *records =
        sacct_text_read(HEADER "|Cluster\n" ROW("1") "|fir\n" ROW("2") "|oak\n", NULL);
    assert_int_equal(records->jobs->len, 1);
    assert_true(records_have_note(records, "such as oak, use -M"));
    assert_sacct_refused(HEADER "|Cluster\n" ROW("1") "|fir.\n", NULL, "Cluster is 'fir.'");
}

TEST(the_hour_that_comes_twice_is_resolved_by_order)
{
    enum { FIRST_TWO = 1698537600 }; /* 02:00 in summer time; it comes again an hour later */
    use_zone("CET-1CEST,M3.5.0,M10.5.0/3");
    const struct records *records =
        sacct_text_read(HEADER "|Elapsed\n"
                               "1|main|2023-10-29T01:00:00|2023-10-29T01:00:00|2023-10-29T01:50:00|"
                               "2023-10-29T02:10:00|n1|4|01:20:00\n"
                               "2|main|2023-10-29T02:50:00|2023-10-29T02:50:00|2023-10-29T02:05:00|"
                               "2023-10-29T02:06:00|n1|4|00:01:00\n"
                               "3|main|2023-10-29T02:10:00|2023-10-29T02:10:00|2023-10-29T02:10:00|"
                               "2023-10-29T02:11:00|n1|4|00:01:00\n",
                        NULL);
    use_zone("UTC0");
    assert_int_equal(records_job(records, 0)->end, FIRST_TWO + 70 * MINUTE);
    assert_int_equal(records_job(records, 1)->submit, FIRST_TWO + 50 * MINUTE);
    assert_int_equal(records_job(records, 1)->start, FIRST_TWO + 65 * MINUTE);
    assert_int_equal(records_job(records, 2)->submit, FIRST_TWO + 70 * MINUTE);
    assert_false(records_have_note(records, "came twice"));
}

enum { FIRST = 1700000000, JOBS = 3000, FROM = FIRST + 1000 * MINUTE, TO = FIRST + 2000 * MINUTE };
enum selection { ALL, ONE_USER, IN_PERIOD, ENDED_IN_PERIOD };

/* A job comes each minute. Every third runs for ten hours, and the others for a minute. */
static char *export_of(enum selection selection)
{
    GString *text = g_string_new(HEADER "|User\n");
    for (int id = 1; id <= JOBS; id++) {
        int submit = FIRST + id * MINUTE;
        int end = submit + (id % 3 ? MINUTE : 10 * HOUR);
        bool chosen[] = {true, id % 4 == 0, end >= FROM && submit < TO, end >= FROM && end < TO};
        if (chosen[selection])
            g_string_append_printf(text, "%d|main|%d|%d|%d|%d|n1|1|u%d\n", id, submit, submit,
                                   submit, end, id % 4);
    }
    return g_string_free(text, FALSE);
}

TEST(a_history_that_cannot_be_complete_is_noticed)
{
    static const char *const notes[] = {NULL, "one user's", NULL, "only the jobs that ended"};
    for (int selection = ALL; selection <= ENDED_IN_PERIOD; selection++) {
        g_autofree char *text = export_of(selection);
        const struct records *records = sacct_text_read(text, NULL);
        assert_int_equal(!!(records->gaps & GAP_OTHER_JOBS), notes[selection] != NULL);
        assert_true(!notes[selection] || records_have_note(records, notes[selection]));
    }
}

TEST(an_export_of_a_period_covers_only_that_period)
{
    g_autofree char *text = export_of(IN_PERIOD);
    struct records *records = sacct_text_try(text, NULL, NULL, NULL);
    assert_in_range(records->window.start, FROM, FROM + MINUTE);
    assert_in_range(records->window.end, TO - MINUTE, TO);
    sacct_span_check_window(records);
    assert_false(records->gaps & GAP_OTHER_JOBS);
    job_selection_narrow(records, (struct period){FROM - 5 * HOUR, TO});
    sacct_span_check_window(records);
    assert_true(records->gaps & GAP_OTHER_JOBS);
    records_destroy(records);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_gives_what_the_database_holds),
        cmocka_unit_test(files_as_people_save_them_read_alike),
        cmocka_unit_test(a_file_with_no_header_needs_its_format),
        cmocka_unit_test(delimiters_and_line_breaks_in_values_are_put_back),
        cmocka_unit_test(commas_as_delimiters_are_told_from_those_in_lists),
        cmocka_unit_test(a_script_in_the_last_column_is_no_lost_row),
        cmocka_unit_test(a_row_with_two_readings_is_refused_by_line),
        cmocka_unit_test(a_cut_row_is_named_and_does_not_swallow_the_next),
        cmocka_unit_test(rows_that_all_lack_a_column_are_not_joined_in_pairs),
        cmocka_unit_test(rows_that_never_fit_are_refused_early),
        cmocka_unit_test(what_cannot_be_read_is_refused_with_the_cause),
        cmocka_unit_test(arrays_and_heterogeneous_jobs_get_ids_without_the_raw_column),
        cmocka_unit_test(old_columns_are_turned_into_tres),
        cmocka_unit_test(json_of_old_and_new_releases_is_read),
        cmocka_unit_test(of_overlapping_exports_the_finished_row_is_kept),
        cmocka_unit_test(clusters_are_never_mixed),
        cmocka_unit_test(the_hour_that_comes_twice_is_resolved_by_order),
        cmocka_unit_test(a_history_that_cannot_be_complete_is_noticed),
        cmocka_unit_test(an_export_of_a_period_covers_only_that_period),
    };
    return cmocka_run_group_tests(tests, use_utc, sacct_text_teardown);
}
