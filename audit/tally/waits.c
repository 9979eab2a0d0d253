#include "audit/tally/waits.h"

#include "audit/tally/shown.h"

const struct job_record *run_shown(const struct tally *tally, const struct run *run)
{
    const struct filter *filter = &tally->options.filter;
    const struct job_record *job = records_job(tally->history->records, run->job);
    return !filter_is_set(filter) || filter_shows(filter, tally->history, job) ? job : NULL;
}

uint64_t run_cpus(const struct history *history, const struct run *run)
{
    uint64_t cpus = 0;
    for (uint32_t i = run[0].first_piece; i < run[1].first_piece; i++)
        cpus += (uint64_t)history_piece(history, i)->cpus * history_piece(history, i)->node_count;
    return cpus;
}

static void visit_cohort(const struct history *history, const struct cohort *cohort,
                         void (*visit)(const struct job_wait *, void *), void *context)
{
    struct job_wait wait = {cohort_job(history, cohort), cohort_bids(history, cohort),
                            cohort->label, .eligible = cohort->eligible};
    for (uint32_t i = 0; i < cohort->member_count; i++) {
        const struct member *member = history_member(history, cohort->first_member + i);
        if (member->leave < cohort->eligible)
            continue;
        wait.outcome = member->leave >= history->window.end                  ? OUTCOME_WAITING
                       : job_ran(records_job(history->records, member->job)) ? OUTCOME_STARTED
                                                                             : OUTCOME_CANCELLED;
        wait.end = (uint32_t)MIN(member->leave, history->window.end);
        wait.tasks = member->tasks;
        visit(&wait, context);
        wait.alike = true;
    }
}

void waits_visit(const struct tally *tally, void (*visit)(const struct job_wait *, void *context),
                 void *context)
{
    const struct history *history = tally->history;
    for (guint c = 0; c < history->cohorts->len; c++)
        if (tally->shown[c] && history_cohort(history, c)->eligible < history->window.end)
            visit_cohort(history, history_cohort(history, c), visit, context);

    /* Jobs that started as they were submitted, or as the window opened, are in no cohort. */
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        const struct run *run = history_run(history, i);
        const struct job_record *job = records_job(history->records, run->job);
        uint32_t leave = MAX(job->start, job->submit);
        if (leave != MAX(job->submit, history->window.start) || leave >= history->window.end ||
            !run_shown(tally, run))
            continue;
        struct bid bid = {history->request_of[run->job], run->payer, run->partition, 0};
        visit(&(struct job_wait){job, &bid, run->partition, false, OUTCOME_STARTED,
                                 CLAMP(job->eligible, job->submit, leave), leave, 1},
              context);
    }
}

struct gathering {
    waits_finder *find;
    void *context;
    struct waits *found;
};

static void gather(const struct job_wait *wait, void *context)
{
    struct gathering *gathering = context;
    if (!wait->alike)
        gathering->found = gathering->find(gathering->context, wait);
    gathering->found->lengths.jobs[wait->outcome][histogram_bin(wait->end - wait->eligible)] +=
        wait->tasks;
    headcount_add(&gathering->found->who, wait->job->user, wait->tasks);
}

void waits_gather(const struct tally *tally, waits_finder *find, void *context)
{
    waits_visit(tally, gather, &(struct gathering){find, context, NULL});
}

void waits_merge(struct waits *sum, const struct waits *other)
{
    histogram_add(&sum->lengths, &other->lengths);
    headcount_merge(&sum->who, &other->who);
}
