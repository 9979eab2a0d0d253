/* One sdiag report. Counters run from `since`; durations are microseconds. */
#ifndef SWHY_SCHEDULER_REPORT_H
#define SWHY_SCHEDULER_REPORT_H

#include "audit/model/base.h"

/* Why a backfill pass ended (23.11 and later). */
enum backfill_exit {
    BACKFILL_EXIT_END_OF_QUEUE,
    BACKFILL_EXIT_MAX_JOB_START,
    BACKFILL_EXIT_MAX_JOB_TEST,
    BACKFILL_EXIT_STATE_CHANGED,
    BACKFILL_EXIT_TABLE_SIZE,
    BACKFILL_EXIT_TIMEOUT,
    BACKFILL_EXITS
};

struct scheduler_report {
    int64_t time, since;
    int64_t jobs_submitted, jobs_started, jobs_pending, jobs_backfilled, dbd_queue;
    int64_t main_cycles, main_last_cycle, main_mean_cycle, main_queue;
    int64_t backfill_cycles, backfill_last_time, backfill_last_cycle, backfill_mean_cycle;
    int64_t backfill_last_depth, backfill_last_tried, backfill_last_queue;
    int64_t backfill_exits[BACKFILL_EXITS];
};

/* Whether the last pass stopped before the end of the queue. Entries that started or were cancelled
 * meanwhile are not looked at, so this allows for a few. */
static inline bool scheduler_report_is_short(const struct scheduler_report *report)
{
    return (double)report->backfill_last_depth < 0.9 * (double)report->backfill_last_queue;
}

#endif
