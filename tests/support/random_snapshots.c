#include "tests/support/random_snapshots.h"

#include "audit/infer/cohorts.h"
#include "audit/model/reasons.h"

static text_id some_node(struct dice *dice)
{
    g_autofree char *node = g_strdup_printf("n%d", roll(dice, 1, dice->size.nodes));
    return story_text(dice->story, node);
}

static void sight_job(struct dice *dice, const struct job_record *job, int interval)
{
    static const unsigned reasons[] = {REASON_PRIORITY, REASON_PRIORITY,     REASON_RESOURCES,
                                       REASON_NONE,     REASON_HELD_BY_USER, REASON_DEPENDENCY};
    int submit = (int)MAX(0, (int64_t)job->submit - STORY_START);
    int64_t leave = MIN((int64_t)job_leave(job) - STORY_START, dice->size.seconds);
    for (int time = (submit + interval - 1) / interval * interval; time < leave;) {
        int end = time + interval * roll(dice, 1, 3);
        struct job_sighting *sighting = story_sighting(
            dice->story, job->job_id, time, end, reasons[roll(dice, 0, G_N_ELEMENTS(reasons) - 1)]);
        sighting->priority *= (uint32_t)roll(dice, 1, 100);
        sighting->options = story_text(dice->story, PICK(dice, "", "", "", "", "--exclude=n1"));
        if (one_in(dice, 4)) {
            sighting->planned_start = STORY_START + time + roll(dice, 0, 10 * MINUTE);
            sighting->planned_nodes = some_node(dice);
        }
        time = end + (one_in(dice, 8) ? interval : 0);
    }
}

static void sight_scheduler(struct dice *dice, int time, int interval)
{
    struct scheduler_report *report = story_report(dice->story, time);
    report->backfill_last_cycle = one_in(dice, 4) ? roll(dice, 1, 8000000) : 0;
    report->backfill_last_depth = roll(dice, 1, 6);
    report->backfill_last_queue = roll(dice, 1, 10);
    if (one_in(dice, 2)) {
        struct event_record *event =
            story_event(dice->story, NULL, time, time + interval,
                        one_in(dice, 3) ? NODE_FLAG_POWERING_UP : NODE_FLAG_COMPLETING);
        event->node = some_node(dice);
        event->observed = true;
    }
}

void random_snapshots(struct dice *dice)
{
    int interval = roll(dice, 5, 40);
    story_snapshots(dice->story, interval, dice->size.seconds);
    for (int time = 0; time < dice->size.seconds; time += interval)
        sight_scheduler(dice, time, interval);
    ARRAY_FOREACH (const struct job_record, job, dice->story->records->jobs)
        if (!one_in(dice, 4))
            sight_job(dice, job, interval);
}
