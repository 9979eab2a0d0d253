#include "tests/support/ledgers.h"

#include "audit/infer/phases.h"
#include "audit/model/slurm_text.h"
#include "audit/tally/intervals.h"
#include "audit/tally/summary.h"
#include "reports/audit_csv.h"
#include "reports/review_csv.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

static void add_interval(const struct interval *interval, void *context)
{
    uint64_t *seconds = context;
    const char *list = strchr(interval->job_name, '[');
    uint64_t tasks = !list;
    uint32_t first = 0;
    uint32_t last = 0;
    uint32_t step = 0;
    g_autofree char *inside = list ? g_strndup(list + 1, strlen(list) - 2) : NULL;
    for (list = inside; list && task_list_next(&list, &first, &last, &step);)
        tasks += (last - first) / step + 1;
    assert_true(interval->end > interval->stretch->start);
    seconds[interval->stretch->verdict.ruling.cause] +=
        tasks * (interval->end - interval->stretch->start);
}

static int64_t eligible_seconds(const struct history *history, const struct cohort *cohort,
                                int64_t end)
{
    int64_t seconds = 0;
    for (int64_t time = MAX(cohort->submit, history->window.start); time < end;) {
        struct phase phase = phase_at(history, cohort, time);
        seconds += phase.eligible ? MIN(phase.end, end) - time : 0;
        time = phase.end;
    }
    return seconds;
}

static void add_members(const struct tally *tally, uint32_t number, uint64_t seconds[CAUSES])
{
    const struct history *history = tally->history;
    const struct cohort *cohort = history_cohort(history, number);
    for (uint32_t m = cohort->first_member; m < cohort->first_member + cohort->member_count; m++) {
        const struct member *member = history_member(history, m);
        int64_t left = MIN(member->leave, history->window.end);
        int64_t pending = left - MAX(cohort->submit, history->window.start);
        int64_t eligible = eligible_seconds(history, cohort, left);
        const struct member_wait *wait = &tally->waits[m];
        assert_int_equal(member_wait_seconds(wait) + wait->by_cause[CAUSE_NOT_ELIGIBLE], pending);
        /* A component is not eligible either while another is not. */
        assert_in_range(member_wait_seconds(wait), cohort->next_component == NONE ? eligible : 0,
                        eligible);
        assert_true(wait->fitted <= eligible);
        for (int cause = 0; cause < CAUSES; cause++)
            seconds[cause] += (uint64_t)wait->by_cause[cause] * member->tasks;
    }
}

static void assert_waiting_adds_up(const struct tally *tally)
{
    uint64_t of_jobs[CAUSES] = {0};
    uint64_t of_intervals[CAUSES] = {0};
    uint64_t of_hours[3][CAUSES] = {0};
    uint64_t of_summary[3][CAUSES] = {0};
    g_autoptr(GArray) summary = summary_by_partition(tally);
    for (uint32_t c = 0; c < tally->history->cohorts->len; c++)
        if (tally->shown[c])
            add_members(tally, c, of_jobs);
    intervals_visit(tally, 0, tally->stretches->len, add_interval, of_intervals);
    ARRAY_FOREACH (const struct waiting_hour, row, tally->waiting) {
        of_hours[0][row->cause] += row->seconds;
        of_hours[1][row->cause] += row->cpu_seconds;
        of_hours[2][row->cause] += row->gpu_seconds;
    }
    ARRAY_FOREACH (const struct summary_row, row, summary) {
        of_summary[0][row->key.ruling.cause] += row->seconds;
        of_summary[1][row->key.ruling.cause] += row->cpu_seconds;
        of_summary[2][row->key.ruling.cause] += row->gpu_seconds;
        assert_in_range(row->users, 1, row->jobs);
    }
    uint64_t eligible = 0;
    for (int cause = 0; cause < CAUSES; cause++) {
        assert_int_equal(of_intervals[cause], of_jobs[cause]);
        assert_int_equal(of_hours[0][cause], of_jobs[cause]);
        for (int unit = 0; unit < 3; unit++)
            assert_int_equal(of_summary[unit][cause], of_hours[unit][cause]);
        eligible += cause == CAUSE_NOT_ELIGIBLE ? 0 : of_jobs[cause];
    }
    assert_int_equal(tally->totals.all, eligible);
}

int64_t capacity_total(const struct tally *tally, enum resource resource, int class_number)
{
    int64_t total = 0;
    ARRAY_FOREACH (const struct capacity_hour, row, tally->capacity)
        if (row->resource == resource &&
            (class_number == CLASSES || row->class_number == class_number))
            total += row->seconds;
    return total;
}

/* Without a filter, what the jobs claimed is what the ledger gives to their causes. */
static void assert_claims_add_up(const struct tally *tally, enum resource resource)
{
    int64_t claimed[CAUSES] = {0};
    for (uint32_t c = 0; c < tally->history->cohorts->len; c++)
        if (!tally->shown[c])
            return;
    ARRAY_FOREACH (const struct share_of_wait, share, tally->shares)
        claimed[share->ruling.cause] += (int64_t)share->claimed[resource];
    for (int cause = 0; cause < CAUSES; cause++)
        if (cause != CAUSE_RESOURCES)
            assert_int_equal(claimed[cause], capacity_total(tally, resource, CLASS_CAUSE + cause));
}

void assert_ledgers_add_up(const struct tally *tally)
{
    assert_waiting_adds_up(tally);
    ARRAY_FOREACH (const struct capacity_hour, row, tally->capacity)
        if (row->seconds < 0)
            fail_msg("%s of %s is negative", capacity_class_name(row->class_number),
                     resource_name(row->resource));
    for (enum resource resource = 0; resource < RESOURCES; resource++)
        assert_claims_add_up(tally, resource);
}

char *tally_csv_text(const struct tally *tally)
{
    g_autofree char *folder = g_dir_make_tmp("swhy-test-XXXXXX", NULL);
    GString *all = g_string_new(NULL);
    struct review *review = review_create(tally, &(struct review_options){0});
    assert_true(audit_csv_write(tally, folder, NULL) &&
                audit_csv_write_nodes(tally, folder, NULL) &&
                review_csv_write(review, folder, NULL));
    review_destroy(review);
    g_autoptr(GList) names = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(listing));)
        names = g_list_insert_sorted(names, (char *)g_intern_string(name), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_build_filename(folder, name->data, NULL);
        g_autofree char *text = NULL;
        assert_true(g_file_get_contents(path, &text, NULL, NULL));
        g_string_append(all, text);
        remove(path);
    }
    remove(folder);
    return g_string_free(all, FALSE);
}
