#include "audit/infer/pace.h"

#include "audit/model/scheduler_report.h"

/* Reports that lie further apart say nothing of the time between them. */
enum { LONGEST_GAP = HOUR + MINUTE };

/* Backfill sleeps half a second after every two, which sdiag leaves out. */
enum { WORK_MICROSECONDS = 2000000, SLEEP_MICROSECONDS = 500000, MICROSECONDS = 1000000 };

static uint32_t pass_seconds(const struct scheduler_report *report)
{
    int64_t work = CLAMP(MAX(report->backfill_last_cycle, report->backfill_mean_cycle), 0,
                         (int64_t)HOUR * MICROSECONDS);
    return (uint32_t)((work + work / WORK_MICROSECONDS * SLEEP_MICROSECONDS) / MICROSECONDS);
}

/* From 23.11, sdiag counts how every pass ended. Before that, only the last of each is known. */
static bool stopped_short(const struct scheduler_report *before, const struct scheduler_report *now)
{
    int64_t counts[2] = {0};
    for (int i = 0; i < BACKFILL_EXITS && before->since == now->since; i++)
        counts[i != BACKFILL_EXIT_END_OF_QUEUE] +=
            CLAMP(now->backfill_exits[i] - before->backfill_exits[i], 0, INT32_MAX);
    if (counts[false] || counts[true])
        return !counts[false];
    return scheduler_report_is_short(before) && scheduler_report_is_short(now);
}

static struct pace pace_between(const struct scheduler_report *before,
                                const struct scheduler_report *now)
{
    int64_t depth = MAX(before->backfill_last_depth, now->backfill_last_depth);
    return (struct pace){MAX(pass_seconds(before), pass_seconds(now)),
                         stopped_short(before, now) ? (uint32_t)CLAMP(depth, 0, INT32_MAX) : 0};
}

static void add_pace(struct history *history, int64_t start, struct pace pace)
{
    timed_add(history->pace_edges, start, history->paces->len);
    g_array_append_val(history->paces, pace);
    history->longest_pass = MAX(history->longest_pass, pace.pass_seconds);
}

void pace_build(struct history *history)
{
    const struct scheduler_report *before = NULL;
    ARRAY_FOREACH (const struct scheduler_report, report, history->records->scheduler_reports) {
        if (before && report->time <= before->time)
            continue;
        if (before)
            add_pace(history, before->time,
                     report->time - before->time <= LONGEST_GAP ? pace_between(before, report)
                                                                : (struct pace){0});
        before = report;
    }
    if (before && history->paces->len)
        add_pace(history, before->time, (struct pace){0});
}

static struct pace pace_at(const struct history *history, int64_t time)
{
    uint32_t begun = history->paces->len ? timed_after(history->pace_edges, time) : 0;
    return begun ? g_array_index(history->paces, struct pace, begun - 1) : (struct pace){0};
}

/* bf_interval is the pause from the end of one pass to the start of the next. */
int64_t pace_allowance(const struct history *history, const struct cluster *cluster, int64_t time)
{
    return cycle_allowance(cluster) +
           (cluster->scheduler.backfill ? pace_at(history, time).pass_seconds : 0);
}

int64_t pace_reach(const struct history *history, int64_t time)
{
    uint32_t reach = pace_at(history, time).reach;
    return reach ? reach : NEVER;
}
