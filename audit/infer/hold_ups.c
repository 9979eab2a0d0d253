#include "audit/infer/hold_ups.h"

#include "audit/infer/options.h"
#include "audit/model/reasons.h"

void hold_ups_init(struct hold_ups *hold_ups, const struct history *history)
{
    hold_ups->history = history;
    keyed_init(&hold_ups->requeues, sizeof(bool));
    ARRAY_FOREACH (const struct job_record, job, history->records->jobs) {
        uint32_t key[] = {job->job_id, job->end};
        if (job->state == JOB_REQUEUED || job->state == JOB_PREEMPTED ||
            job->state == JOB_NODE_FAIL)
            keyed_number(&hold_ups->requeues, key, sizeof key, NULL);
    }
}

void hold_ups_clear(struct hold_ups *hold_ups)
{
    keyed_clear(&hold_ups->requeues);
}

static bool was_requeued(const struct hold_ups *hold_ups, const struct job_record *job)
{
    for (uint32_t before = 0; before <= CLOCK_SLACK; before++) {
        uint32_t key[] = {job->job_id, job->submit - before};
        if (keyed_find(&hold_ups->requeues, key, sizeof key) != NONE)
            return true;
    }
    return false;
}

enum hold_up hold_up_of_reason(unsigned reason)
{
    switch (reason) {
    case REASON_HELD_BY_ADMIN:
    case REASON_HELD_BY_USER:
    case REASON_HELD_AFTER_REQUEUES:
        return HOLD_UP_HELD;
    case REASON_DEPENDENCY:
    case REASON_DEPENDENCY_NEVER_SATISFIED:
        return HOLD_UP_DEPENDENCY;
    case REASON_BEGIN_TIME:
        return HOLD_UP_BEGIN_TIME;
    default:
        return HOLD_UP_UNKNOWN;
    }
}

/* What is left when neither the options nor the stored reason say. */
static enum hold_up guess(const struct history *history, const struct job_record *job)
{
    bool has_priorities = !(history->records->gaps & GAP_PRIORITIES);
    if (has_priorities && !job->priority)
        return HOLD_UP_HELD;
    /* Only a begin time is known in advance. A reservation that opens later acts like one. */
    if ((job->modified && job->eligible > job->modified + CLOCK_SLACK &&
         job->eligible != UNLIMITED) ||
        job->reservation_id)
        return HOLD_UP_BEGIN_TIME;
    return has_priorities && !job->eligible ? HOLD_UP_DEPENDENCY : HOLD_UP_UNKNOWN;
}

void hold_ups_explain(const struct hold_ups *hold_ups, const struct job_record *job,
                      struct cohort *cohort)
{
    const struct job_options *options = options_of(hold_ups->history, job);
    enum hold_up stored = hold_up_of_reason(job->reason);
    bool requeued = was_requeued(hold_ups, job);
    bool signs[] = {
        [HOLD_UP_HELD] = options->hold && !requeued,
        [HOLD_UP_DEPENDENCY] = options->dependency && !requeued,
        [HOLD_UP_BEGIN_TIME] = options->begin || requeued,
    };
    /* A hold that came later erased whatever wait went before it. */
    bool held_later = stored == HOLD_UP_HELD && !signs[HOLD_UP_HELD] && job->priority;
    signs[stored] = true;

    int count = 0;
    cohort->hold_up = (uint8_t)guess(hold_ups->history, job);
    for (int sign = HOLD_UP_BEGIN_TIME; sign > HOLD_UP_UNKNOWN; sign--) {
        if (signs[sign]) {
            cohort->hold_up = (uint8_t)sign;
            count++;
        }
    }
    /* A begin time is stored from the start, so a job without one has another hold-up too. */
    cohort->hold_up_estimated =
        count != 1 || held_later || (cohort->hold_up == HOLD_UP_BEGIN_TIME && !job->eligible);
}
