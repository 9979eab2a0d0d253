#include "audit/infer/passes.h"

static int64_t interval_at(const struct history *history, int64_t time)
{
    return cycle_allowance(history_site_at(history, time)->cluster) - CLOCK_SLACK;
}

/* One pass can start jobs over several seconds. It is dated by the last of them. */
void passes_build(struct history *history)
{
    GArray *passes = history->passes;
    int64_t began = NONE;
    for (uint32_t i = 0; i < history_run_count(history); i++) {
        const struct run *run = history_run(history, i);
        if (!(records_job(history->records, run->job)->flags & JOB_STARTED_BY_BACKFILL))
            continue;
        if (passes->len && run->start - began <= interval_at(history, run->start) / 2) {
            g_array_index(passes, struct timed, passes->len - 1).time = run->start;
        } else {
            timed_add(passes, run->start, 0);
            began = run->start;
        }
    }
}

struct period passes_around(const struct history *history, int64_t time)
{
    int64_t interval = interval_at(history, time);
    uint32_t after = timed_after(history->passes, time);
    int64_t next_dated = timed_at(history->passes, after);
    int64_t dated = after ? timed_at(history->passes, after - 1) : 0;
    struct period around = {time - (time - dated) % interval, 0};
    /* A pass lasts a moment, so the next real one comes slightly late. */
    int64_t slack = MIN(CLOCK_SLACK, interval / 2);
    if (around.start > dated && next_dated - around.start <= slack)
        around.start -= interval;
    around.end =
        next_dated - (around.start + interval) <= slack ? next_dated : around.start + interval;
    return around;
}
