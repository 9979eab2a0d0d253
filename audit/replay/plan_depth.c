#include "audit/replay/plan_depth.h"

/* In jobs times nodes. The first allows Slurm's default of 500 jobs on 10,000 nodes. */
enum { MOST_WORK_IN_FULL = 5000000, WORK_OF_PARTITION = 32000 };

enum { LEAST_DEPTH = 32 };

int plan_depth_at(const struct site *site, int asked)
{
    const struct scheduler_settings *settings = &site->cluster->scheduler;
    if (asked != DEFAULT_PLAN_DEPTH)
        return asked;
    if (!site->described || !settings->backfill ||
        (settings->bf_max_job_test &&
         (int64_t)settings->bf_max_job_test * site->total_nodes <= MOST_WORK_IN_FULL))
        return 0;
    return MAX(LEAST_DEPTH, WORK_OF_PARTITION / MAX(1, site->total_nodes));
}
