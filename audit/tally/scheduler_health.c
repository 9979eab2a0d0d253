#include "audit/tally/scheduler_health.h"

#include <inttypes.h>

#define MICROSECOND 1e-6

/* Passes that stop short less often than one in this many are not worth a change. */
enum { RARE = 10, YIELD_SECONDS = 2 };

static const struct {
    const char *name, *setting, *remedy;
} exits[BACKFILL_EXITS] = {
    [BACKFILL_EXIT_END_OF_QUEUE] = {"reached the end of the queue", NULL, NULL},
    [BACKFILL_EXIT_MAX_JOB_START] = {"hit bf_max_job_start", "bf_max_job_start",
                                     "Raise or remove bf_max_job_start"},
    [BACKFILL_EXIT_MAX_JOB_TEST] = {"hit bf_max_job_test", "bf_max_job_test",
                                    "Raise bf_max_job_test"},
    [BACKFILL_EXIT_STATE_CHANGED] = {"stopped because jobs or nodes changed", "bf_continue",
                                     "Set bf_continue"},
    [BACKFILL_EXIT_TABLE_SIZE] = {"filled the table of time slices", "bf_node_space_size",
                                  "Raise bf_node_space_size or bf_resolution"},
    [BACKFILL_EXIT_TIMEOUT] =
        {"ran out of time", "bf_max_time",
         "Raise bf_max_time, or make passes cheaper with a larger bf_resolution"},
};

const char *backfill_exit_name(enum backfill_exit reason)
{
    return exits[reason].name;
}

/* At midnight UTC, at a restart and on sdiag -r. */
static bool was_reset(const struct scheduler_report *before, const struct scheduler_report *now)
{
    return now->since != before->since || now->main_cycles < before->main_cycles ||
           now->backfill_cycles < before->backfill_cycles;
}

/* Until the end, `mean` holds the sum. */
static void add_cycles(struct cycle_times *times, int64_t cycles, double microseconds, int64_t last)
{
    times->cycles += cycles;
    times->mean += microseconds * MICROSECOND;
    times->longest = MAX(times->longest, (double)last * MICROSECOND);
}

static double product(int64_t a, int64_t b)
{
    return (double)a * (double)b;
}

static void add_counters(struct scheduler_health *health, const struct scheduler_report *before,
                         const struct scheduler_report *now)
{
    add_cycles(&health->main, now->main_cycles - before->main_cycles,
               product(now->main_cycles, now->main_mean_cycle) -
                   product(before->main_cycles, before->main_mean_cycle),
               now->main_last_cycle);
    add_cycles(&health->backfill, now->backfill_cycles - before->backfill_cycles,
               product(now->backfill_cycles, now->backfill_mean_cycle) -
                   product(before->backfill_cycles, before->backfill_mean_cycle),
               now->backfill_last_cycle);
    health->jobs_submitted += MAX(now->jobs_submitted - before->jobs_submitted, 0);
    health->jobs_started += MAX(now->jobs_started - before->jobs_started, 0);
    health->longest_dbd_queue = MAX(health->longest_dbd_queue, now->dbd_queue);
    for (int i = 0; i < BACKFILL_EXITS; i++) {
        health->exits[i] += MAX(now->backfill_exits[i] - before->backfill_exits[i], 0);
        health->has_exits |= health->exits[i] > 0;
    }
}

/* Until the end, the means hold sums. */
static void add_pass(struct scheduler_health *health, const struct scheduler_report *report)
{
    health->sampled_passes++;
    health->short_passes += scheduler_report_is_short(report);
    health->mean_depth += (double)report->backfill_last_depth;
    health->mean_tried += (double)report->backfill_last_tried;
    health->mean_queue += (double)report->backfill_last_queue;
    health->most_tried = MAX(health->most_tried, report->backfill_last_tried);
    health->longest_queue = MAX(health->longest_queue, report->backfill_last_queue);
}

/* `before` is the previous report, in the window or not, or NULL. */
static void add_report(struct scheduler_health *health, const struct scheduler_report *before,
                       const struct scheduler_report *now)
{
    static const struct scheduler_report zero;
    bool reset = before && was_reset(before, now);
    health->resets += reset && health->reports;
    add_counters(health, before && !reset ? before : &zero, now);
    /* Only a restart resets this counter. */
    bool runs_on = before && now->jobs_backfilled >= before->jobs_backfilled;
    health->jobs_backfilled += now->jobs_backfilled - (runs_on ? before->jobs_backfilled : 0);
    if (now->backfill_last_queue &&
        (!health->reports || !before || now->backfill_last_time != before->backfill_last_time))
        add_pass(health, now);
    if (!health->reports++)
        health->period.start = now->time;
    health->period.end = now->time + 1;
}

static void take_means(struct scheduler_health *health)
{
    double passes = MAX(health->sampled_passes, 1);
    health->main.mean = MAX(health->main.mean, 0) / (double)MAX(health->main.cycles, 1);
    health->backfill.mean = MAX(health->backfill.mean, 0) / (double)MAX(health->backfill.cycles, 1);
    health->mean_depth /= passes;
    health->mean_tried /= passes;
    health->mean_queue /= passes;
}

/* Before 23.11 sdiag does not say why a pass ended, so the numbers must. */
static enum backfill_exit likely_exit(const struct scheduler_health *health,
                                      const struct scheduler_settings *settings)
{
    if (!settings)
        return BACKFILL_EXIT_END_OF_QUEUE;
    if (settings->bf_max_job_test && health->most_tried >= settings->bf_max_job_test)
        return BACKFILL_EXIT_MAX_JOB_TEST;
    if (!settings->bf_continue && health->backfill.longest >= YIELD_SECONDS * 0.9)
        return BACKFILL_EXIT_STATE_CHANGED;
    /* A fifth of a long pass is sleep, which its time leaves out. */
    if (health->backfill.longest >= settings->bf_interval * 0.7)
        return BACKFILL_EXIT_TIMEOUT;
    return settings->bf_max_job_start ? BACKFILL_EXIT_MAX_JOB_START : BACKFILL_EXIT_END_OF_QUEUE;
}

static void add_remedy(struct scheduler_health *health, enum backfill_exit reason,
                       const struct scheduler_settings *settings, GString *out)
{
    health->setting = exits[reason].setting;
    g_string_append_printf(out, " %s", exits[reason].remedy);
    if (reason == BACKFILL_EXIT_MAX_JOB_TEST && settings)
        g_string_append_printf(out, " from %d", settings->bf_max_job_test);
    if (reason == BACKFILL_EXIT_MAX_JOB_TEST && health->longest_queue)
        g_string_append_printf(out, " towards the longest queue, %" PRId64, health->longest_queue);
    g_string_append_c(out, '.');
}

static bool describe_exits(struct scheduler_health *health,
                           const struct scheduler_settings *settings, GString *out)
{
    enum backfill_exit worst = BACKFILL_EXIT_MAX_JOB_START;
    int64_t all = 0;
    for (int i = 0; i < BACKFILL_EXITS; i++) {
        all += health->exits[i];
        if (i != BACKFILL_EXIT_END_OF_QUEUE && health->exits[i] > health->exits[worst])
            worst = i;
    }
    if (!all || (all - health->exits[BACKFILL_EXIT_END_OF_QUEUE]) * RARE < all)
        return false;
    g_string_printf(out, "%" PRId64 " of %" PRId64 " backfill passes %s.", health->exits[worst],
                    all, exits[worst].name);
    add_remedy(health, worst, settings, out);
    return true;
}

static bool describe_depth(struct scheduler_health *health,
                           const struct scheduler_settings *settings, GString *out)
{
    if (health->has_exits || !health->short_passes ||
        health->short_passes * RARE < health->sampled_passes)
        return false;
    g_string_printf(out,
                    "%d of %d sampled backfill passes stopped short; on average a pass looked at "
                    "%.0f of %.0f queue entries.",
                    health->short_passes, health->sampled_passes, health->mean_depth,
                    health->mean_queue);
    enum backfill_exit reason = likely_exit(health, settings);
    if (reason != BACKFILL_EXIT_END_OF_QUEUE)
        add_remedy(health, reason, settings, out);
    else
        g_string_append(
            out,
            " The reports do not say why; look at bf_max_job_test, bf_continue and bf_max_time.");
    return true;
}

/* Jobs beyond these caps count towards the depth, but are not tried. */
static bool describe_caps(struct scheduler_health *health,
                          const struct scheduler_settings *settings, GString *out)
{
    if (!settings || health->mean_tried * 2 >= health->mean_depth)
        return false;
    const struct {
        const char *name;
        int value;
    } caps[] = {{"bf_max_job_assoc", settings->bf_max_job_assoc},
                {"bf_max_job_user", settings->bf_max_job_user},
                {"bf_max_job_user_part", settings->bf_max_job_user_part},
                {"bf_max_job_part", settings->bf_max_job_part}};
    for (size_t i = 0; i < G_N_ELEMENTS(caps); i++) {
        if (!caps[i].value || caps[i].value > health->most_tried)
            continue;
        health->setting = caps[i].name;
        g_string_printf(out,
                        "On average backfill tried %.0f of the %.0f queue entries that it looked "
                        "at. If jobs that fit "
                        "are left waiting, raise %s from %d.",
                        health->mean_tried, health->mean_depth, caps[i].name, caps[i].value);
        return true;
    }
    return false;
}

static void describe(struct scheduler_health *health, const struct scheduler_settings *settings)
{
    g_autoptr(GString) out =
        g_string_new("Backfill reached the end of the queue in nearly every pass.");
    if (settings && !settings->backfill)
        g_string_assign(
            out, "Backfill is off, so no job starts ahead of one that is waiting for nodes.");
    else if (!health->sampled_passes && !health->has_exits)
        g_string_assign(out, "The reports show no backfill pass over a queue.");
    else if (!describe_exits(health, settings, out) && !describe_depth(health, settings, out))
        describe_caps(health, settings, out);
    g_strlcpy(health->finding, out->str, sizeof health->finding);
}

struct scheduler_health scheduler_health_of(const GArray *reports, struct period window,
                                            const struct scheduler_settings *settings)
{
    struct scheduler_health health = {0};
    const struct scheduler_report *before = NULL;
    if (!reports->len)
        return health;
    ARRAY_FOREACH (const struct scheduler_report, report, reports) {
        if (report->time >= window.start && report->time < window.end)
            add_report(&health, before, report);
        before = report;
    }
    if (!health.reports)
        return scheduler_health_of(reports, (struct period){-NEVER, NEVER}, settings);
    take_means(&health);
    describe(&health, settings);
    return health;
}
