#include "audit/tally/intervals.h"

#include "audit/infer/task_lists.h"
#include "audit/model/slurm_text.h"

/* Tasks with consecutive numbers. Unless they share one row, they are consecutive members too. */
struct task_run {
    uint32_t member, first, last;
    bool one_member;
};

struct lister {
    const struct tally *tally;
    const struct cohort *cohort; /* whose `runs` these are */
    GArray *runs, *picked;
    GString *name;
    void (*visit)(const struct interval *interval, void *context);
    void *context;
};

static void add_unsplit_tasks(GArray *runs, uint32_t member, const char *list)
{
    uint32_t first = 0;
    uint32_t last = 0;
    uint32_t step = 0;
    while (task_list_next(&list, &first, &last, &step)) {
        struct task_run run = {member, first, last, true};
        g_array_append_val(runs, run);
    }
}

static void find_runs(struct lister *lister, const struct cohort *cohort)
{
    const struct history *history = lister->tally->history;
    lister->cohort = cohort;
    g_array_set_size(lister->runs, 0);
    for (uint32_t m = cohort->first_member; m < cohort->first_member + cohort->member_count; m++) {
        uint32_t job = history_member(history, m)->job;
        uint32_t task = records_job(history->records, job)->array_task_id;
        struct task_run *last =
            lister->runs->len ? &g_array_index(lister->runs, struct task_run, lister->runs->len - 1)
                              : NULL;
        struct task_run run = {m, task, task, false};
        if (task_lists_text(history, job))
            add_unsplit_tasks(lister->runs, m, task_lists_text(history, job));
        else if (last && !last->one_member && last->last + 1 == task)
            last->last = task;
        else
            g_array_append_val(lister->runs, run);
    }
}

static int by_first_task(const void *a, const void *b)
{
    return COMPARE(((const struct task_run *)a)->first, ((const struct task_run *)b)->first);
}

static void pick_runs(struct lister *lister, uint32_t first, uint32_t end)
{
    const struct task_run *runs = ARRAY_DATA(lister->runs, struct task_run);
    guint low = 0;
    BISECT(low, lister->runs->len,
           runs[at].member + (runs[at].one_member ? 0 : runs[at].last - runs[at].first) < first);
    g_array_set_size(lister->picked, 0);
    for (; low < lister->runs->len && runs[low].member < end; low++) {
        struct task_run run = runs[low];
        if (!run.one_member) {
            run.last = MIN(run.last, run.first + (end - 1 - run.member));
            run.first += MAX(first, run.member) - run.member;
        }
        if (run.first != UNSET)
            g_array_append_val(lister->picked, run);
    }
    g_array_sort(lister->picked, by_first_task);
}

static void name_tasks(struct lister *lister, const struct cohort *cohort, uint32_t first,
                       uint32_t end)
{
    if (lister->cohort != cohort)
        find_runs(lister, cohort);
    pick_runs(lister, first, end);
    const struct task_run *runs = ARRAY_DATA(lister->picked, struct task_run);
    g_string_printf(lister->name, "%u_[", cohort->job_id);
    gsize list_start = lister->name->len;
    for (guint i = 0; i < lister->picked->len; i++) {
        uint32_t from = runs[i].first;
        while (i + 1 < lister->picked->len && runs[i + 1].first == runs[i].last + 1)
            i++;
        task_lists_append_range(lister->name, list_start, from, runs[i].last);
    }
    g_string_append_c(lister->name, ']');
}

static void list_stretch(struct lister *lister, const struct stretch *stretch)
{
    const struct history *history = lister->tally->history;
    const struct tally_options *options = &lister->tally->options;
    const struct cohort *cohort = history_cohort(history, stretch->cohort);
    uint32_t last = cohort->first_member + cohort->member_count;
    int64_t shortest = options->all_intervals ? 1 : MAX(1, options->min_interval);
    for (uint32_t first = cohort_first_waiting(history, cohort, stretch->start + shortest - 1),
                  end = 0;
         first < last; first = end) {
        uint32_t leave = MIN(history_member(history, first)->leave, stretch->end);
        end = !cohort->is_array       ? first + 1
              : leave == stretch->end ? last
                                      : cohort_first_waiting(history, cohort, leave);
        if (end == first + 1)
            history_job_name(history, history_member(history, first)->job,
                             g_string_truncate(lister->name, 0));
        else
            name_tasks(lister, cohort, first, end);
        lister->visit(&(struct interval){stretch, lister->name->str, leave}, lister->context);
    }
}

void intervals_visit(const struct tally *tally, guint first, guint end,
                     void (*visit)(const struct interval *interval, void *context), void *context)
{
    struct lister lister = {
        tally, NULL,   ARRAY_NEW(struct task_run), ARRAY_NEW(struct task_run), g_string_new(NULL),
        visit, context};
    for (guint i = first; i < end; i++)
        list_stretch(&lister, &g_array_index(tally->stretches, struct stretch, i));
    g_array_unref(lister.runs);
    g_array_unref(lister.picked);
    g_string_free(lister.name, TRUE);
}
