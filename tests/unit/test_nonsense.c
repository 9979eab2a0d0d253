/* Records that make no sense must give a report that adds up, and no undefined behaviour. */
#include "tests/support/ledgers.h"
#include "tests/support/random_site.h"
#include "tests/support/story_test.h"

#define FREE "unexplained fits inferred"

TEST(a_job_that_ends_before_its_start_holds_nothing)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 8, .start = 50, .end = 20);
    JOB(story, .cpus = 8, .user = "bob");
    assert_verdict(story, "2", 60, FREE);
}

TEST(after_the_clock_goes_back_a_start_may_precede_the_submission)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 8, .submit = 100, .start = 50, .end = 200);
    JOB(story, .submit = 30, .eligible = 10);
    assert_verdict(story, "1", 100, "");
    assert_verdict(story, "2", 29, "");
    assert_verdict(story, "2", 60, "resources/cpu no-fit certain");
}

TEST(after_a_resize_the_first_start_on_the_later_row_does_not_count_twice)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .id = 1, .on = "n1", .cpus = 6, .start = 10, .end = 100)->state = JOB_RESIZING;
    JOB(story, .id = 1, .on = "n1", .cpus = 2, .submit = 100, .start = 10, .end = 200);
    JOB(story, .id = 2, .cpus = 2, .user = "bob");
    assert_verdict(story, "2", 60, FREE);
}

TEST(an_outage_or_reservation_that_ends_before_its_start_takes_nothing)
{
    struct story *story = story_begin(NODES(1), NULL);
    story_event(story, "n1", 50, 20, NODE_BASE_DOWN);
    story_reservation(story, "backwards", "n1", 100, 20);
    JOB(story, .cpus = 8);
    assert_verdict(story, "1", 60, FREE);
}

TEST(a_job_in_an_unknown_partition_has_no_claim_about_fit)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .partition = "gone");
    assert_verdict(story, "1", 60, "unexplained fit-unknown inferred");
}

TEST(an_unknown_association_may_have_had_limits)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .on = "n1", .cpus = 8);
    JOB(story, .cpus = 8)->assoc_id = 999;
    assert_verdict(story, "2", 60, "resources/cpu no-fit inferred");
}

TEST(unknown_tres_and_nodes_are_passed_over)
{
    struct story *story = story_begin(NODES(1), NULL);
    JOB(story, .tres = "4711=3", .options = "-x nowhere");
    story_event(story, "nowhere", 10, 0, NODE_BASE_DOWN);
    story_reservation(story, "elsewhere", "nowhere", 10, 500);
    assert_verdict(story, "1", 60, FREE);
}

TEST(limits_still_bind_in_a_cycle_of_accounts)
{
    struct story *story = story_begin(NODES(1), NULL);
    ARRAY_DATA(story->records->assocs, struct assoc_record)->parent_account =
        story_text(story, "physics");
    story_set(story, "physics", POLICY_GRP_JOBS, "1");
    JOB(story, .on = "n1");
    JOB(story, .user = "bob");
    assert_verdict(story, "2", 60, "limit/AssocGrpJobsLimit/physics fits certain");
}

TEST(counts_near_two_to_the_64_do_not_wrap)
{
    struct story *story = story_begin(NODES(2), NULL);
    story_set(story, "biology", POLICY_GRP_TRES, "1=18446744073709551000");
    JOB(story, .on = "n1", .submit = -9, .start = -9, .received = "1=18446744073709551000,4=1");
    JOB(story, .user = "bob")->tres_req = story_text(story, "1=18446744073709551000,4=1");
    JOB(story, .user = "cat", .nodes = 2);
    assert_verdict(story, "2", 60, "impossible_request/cpu no-fit certain");
    assert_verdict(story, "3", 60, "resources/fragmentation no-fit certain");
}

static uint32_t odd_number(struct dice *dice)
{
    static const uint32_t edges[] = {0, 1, 2, 65535, 65536, INT32_MAX, 1U << 31, UNSET, UNLIMITED};
    return one_in(dice, 4) ? g_rand_int(dice->random)
                           : edges[roll(dice, 0, G_N_ELEMENTS(edges) - 1)];
}

static uint32_t odd_time(struct dice *dice)
{
    return one_in(dice, 2) ? odd_number(dice) : (uint32_t)(STORY_START + roll(dice, -200, 400));
}

static const char *odd_count(struct dice *dice)
{
    return PICK(dice, "0", "1", "7", "65536", "2147483647", "4294967295", "9007199254740993",
                "9223372036854775808", "18446744073709551000", "18446744073709551614",
                "99999999999999999999999", "-1", "1e308", "nan", "");
}

static text_id odd_tres(struct dice *dice)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = roll(dice, 0, 5); count > 0; count--) {
        g_string_append(text, PICK(dice, "1=", "1=", "2=", "2=", "4=", "5=", "1001=", "1002=",
                                   "1004=", "1005=", "0=", "777=", "="));
        g_string_append_c(g_string_append(text, odd_count(dice)), ',');
    }
    return story_text(dice->story, text->str);
}

static text_id odd_nodes(struct dice *dice)
{
    return story_text(dice->story, PICK(dice, "", "n1", "n1,n1,n1", "n[1-8],n[1-8]", "n[8-1]", "x1",
                                        "x1", "n[7-12]", "n[", "None assigned", "n[1-99999999]"));
}

static text_id odd_options(struct dice *dice)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = roll(dice, 1, 4); count > 0; count--) {
        g_string_append(
            text, PICK(dice, " --nodes=", " --nodes=2-",
                       " --ntasks=", " --cpus-per-task=", " --ntasks-per-node=", " --mincpus=",
                       " --mem=", " --mem-per-cpu=", " --mem-per-gpu=", " --gpus=", " --gres=gpu:",
                       " --gres=fpga:", " --gpus-per-task=", " --time=", " --time-min=",
                       " --switches=", " --segment=", " --licenses=solver:", " --array=0-9%",
                       " --nodelist=n1,n1,n", " --partition=batch,batch,"));
        g_string_append(text, odd_count(dice));
    }
    return story_text(dice->story, text->str);
}

static void spoil_job(struct dice *dice, struct job_record *job)
{
    uint32_t *times[] = {&job->submit, &job->eligible, &job->start, &job->end, &job->modified};
    uint32_t *numbers[] = {&job->job_id,         &job->array_job_id, &job->array_task_id,
                           &job->array_throttle, &job->het_job_id,   &job->assoc_id,
                           &job->qos_id,         &job->priority,     &job->reservation_id,
                           &job->time_limit,     &job->cpus_req,     &job->state};
    uint16_t *small_numbers[] = {&job->het_offset, &job->reason, &job->flags, &job->segment_size};
    switch (roll(dice, 0, 11)) {
    case 0:
    case 1:
        *times[roll(dice, 0, G_N_ELEMENTS(times) - 1)] = odd_time(dice);
        break;
    case 2:
    case 3:
        *numbers[roll(dice, 0, G_N_ELEMENTS(numbers) - 1)] = odd_number(dice);
        break;
    case 4:
        *small_numbers[roll(dice, 0, G_N_ELEMENTS(small_numbers) - 1)] = (uint16_t)odd_number(dice);
        break;
    case 5:
        job->mem_req = (uint64_t)odd_number(dice) << roll(dice, 0, 33);
        break;
    case 6:
        *(one_in(dice, 2) ? &job->tres_req : &job->tres_alloc) = odd_tres(dice);
        break;
    case 7:
        job->nodelist = odd_nodes(dice);
        break;
    case 8:
        job->submit_options = odd_options(dice);
        break;
    case 9:
        job->array_tasks =
            story_text(dice->story, PICK(dice, "", "5-1", "0-4294967295", "3,3,2", "1-9:0", "x"));
        break;
    case 10:
        job->partition = story_text(dice->story, PICK(dice, "", ",", "gone", "batch,gone,batch"));
        break;
    default:
        job->constraints =
            story_text(dice->story, PICK(dice, "[", "old*0", "[old*2147483647&new*9]", "[|]", "&"));
    }
}

static void spoil_policy(struct dice *dice, struct policy *policy)
{
    enum policy_field field = (enum policy_field)roll(dice, 0, POLICY_FIELDS - 1);
    policy->fields[field] = field >= POLICY_GRP_TRES_MINS && field < POLICY_MIN_PRIO_THRESHOLD
                                ? odd_tres(dice)
                                : story_text(dice->story, odd_count(dice));
    policy->deleted = one_in(dice, 10);
}

static void spoil_owners(struct dice *dice, struct records *records)
{
    ARRAY_FOREACH (struct assoc_record, assoc, records->assocs) {
        spoil_policy(dice, &assoc->policy);
        if (one_in(dice, 8))
            assoc->parent_account = story_text(dice->story, PICK(dice, "physics", "root", "gone"));
        if (one_in(dice, 20))
            assoc->id = odd_number(dice);
    }
    ARRAY_FOREACH (struct qos_record, qos, records->qos)
        for (int count = roll(dice, 0, 4); count > 0; count--)
            spoil_policy(dice, &qos->policy);
    ARRAY_FOREACH (struct policy_change, change, records->changes) {
        if (one_in(dice, 4))
            change->time = odd_time(dice);
        if (one_in(dice, 8))
            change->kind = (enum change_kind)roll(dice, CHANGE_SET, CHANGE_REMOVED);
    }
    struct usage_record usage = {.period.end = odd_time(dice), .owner_id = 5, .tres_id = TRES_CPU};
    usage.tres_seconds = (uint64_t)odd_number(dice) << 32;
    g_array_append_val(records->usage, usage);
}

static void add_odd_rows(struct dice *dice, struct records *records)
{
    struct event_record *event = story_event(dice->story, PICK(dice, "", "n1", "x1"), 0, 0, 0);
    event->start = odd_time(dice);
    event->end = odd_time(dice);
    event->state = odd_number(dice);
    event->cluster_nodes = odd_nodes(dice);
    event->tres = odd_tres(dice);
    struct reservation_record *reservation = story_reservation(dice->story, "odd", NULL, 0, 0);
    reservation->start = odd_time(dice);
    reservation->end = odd_time(dice);
    reservation->flags = odd_number(dice);
    reservation->nodelist = odd_nodes(dice);
    reservation->tres = odd_tres(dice);
    struct suspension_record pause = {.job = (uint32_t)roll(dice, 0, (int)records->jobs->len - 1)};
    for (int count = 0; count < 2; count++) {
        pause.start = odd_time(dice);
        pause.end = odd_time(dice);
        g_array_append_val(records->suspensions, pause);
    }
}

TEST(random_nonsense_gives_a_report_that_adds_up)
{
    SEEDS_FOREACH (seed, 300) {
        struct story_size size = {8, 40, 200};
        struct dice dice = {g_rand_new_with_seed(seed), random_story(seed, size), size};
        struct records *records = dice.story->records;
        ARRAY_FOREACH (struct job_record, job, records->jobs)
            while (one_in(&dice, 2))
                spoil_job(&dice, job);
        if (one_in(&dice, 2))
            spoil_owners(&dice, records);
        while (one_in(&dice, 2))
            add_odd_rows(&dice, records);
        if (one_in(&dice, 10))
            g_ptr_array_set_size(dice.story->clusters, 0);
        struct tally *tally =
            tally_create(story_tell(dice.story, 0, size.seconds), &TALLY_EVERYTHING);
        assert_ledgers_add_up(tally);
        g_free(tally_csv_text(tally));
        tally_destroy(tally);
        story_destroy(dice.story);
        g_rand_free(dice.random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_that_ends_before_its_start_holds_nothing),
        cmocka_unit_test(after_the_clock_goes_back_a_start_may_precede_the_submission),
        cmocka_unit_test(after_a_resize_the_first_start_on_the_later_row_does_not_count_twice),
        cmocka_unit_test(an_outage_or_reservation_that_ends_before_its_start_takes_nothing),
        cmocka_unit_test(a_job_in_an_unknown_partition_has_no_claim_about_fit),
        cmocka_unit_test(an_unknown_association_may_have_had_limits),
        cmocka_unit_test(unknown_tres_and_nodes_are_passed_over),
        cmocka_unit_test(limits_still_bind_in_a_cycle_of_accounts),
        cmocka_unit_test(counts_near_two_to_the_64_do_not_wrap),
        cmocka_unit_test(random_nonsense_gives_a_report_that_adds_up),
    };
    return cmocka_run_group_tests(tests, NULL, story_end);
}
