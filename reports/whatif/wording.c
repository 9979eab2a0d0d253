#include "reports/whatif/wording.h"

#include "audit/infer/self_audit.h"

const char whatif_doubt_note[] =
    "? marks an effect that is no larger than the model's error in that row.";

static struct figure joined(const char *before, struct figure figure, const char *after)
{
    struct figure result = {""};
    g_snprintf(result.text, sizeof result.text, "%s%s%s", before, figure.text, after);
    return result;
}

struct figure whatif_difference(uint64_t from, uint64_t to)
{
    if (!from && to)
        return (struct figure){"new"};
    double share = fraction_of((double)(MAX(from, to) - MIN(from, to)), (double)from);
    struct figure size =
        share > 1 ? joined("", figure_count(100 * share), "%") : figure_percent(share);
    return joined(to > from ? "+" : to < from ? "-" : "", size, "");
}

struct figure whatif_effect(const struct standing_row *row)
{
    return joined("",
                  whatif_difference(row->in[SCENARIO_BASELINE].wait_seconds,
                                    row->in[SCENARIO_CHANGED].wait_seconds),
                  standing_is_doubtful(row) ? " ?" : "");
}

struct figure whatif_waiting(uint64_t seconds)
{
    uint64_t hours = (seconds + HOUR / 2) / HOUR;
    return hours < DAY / HOUR ? figure_duration((double)seconds)
                              : joined("", figure_count((double)hours), " h");
}

static struct figure use_figure(double share)
{
    return share < 0 ? (struct figure){"-"} : figure_percent(share);
}

const char *whatif_measure_name(int measure)
{
    return (const char *const[MEASURES_SHOWN]){"jobs", "median wait", "90th percentile",
                                               "CPUs allocated", "GPUs allocated"}[measure];
}

struct figure whatif_measure(const struct standing *standing, int measure)
{
    const struct figure figures[MEASURES_SHOWN] = {
        figure_count((double)standing->jobs), figure_duration(standing->p50),
        figure_duration(standing->p90), use_figure(standing->cpu_use),
        use_figure(standing->gpu_use)};
    return figures[measure];
}

char *whatif_subject(const struct comparison *comparison)
{
    const struct records *records = comparison->baseline->schedule->records;
    return g_strdup_printf("%s, %s", records_text(records, records->cluster_name),
                           figure_period(records->window).text);
}

static uint64_t waiting_in(const struct comparison *comparison, enum scenario scenario)
{
    return comparison_total(comparison)->in[scenario].wait_seconds;
}

static char *say_error(const struct comparison *comparison)
{
    uint64_t recorded = waiting_in(comparison, SCENARIO_RECORDED);
    uint64_t baseline = waiting_in(comparison, SCENARIO_BASELINE);
    uint64_t stuck = comparison->impossible_in_baseline;
    g_autofree char *aside = stuck
                                 ? g_strdup_printf(" Even unchanged, the model can never start %s.",
                                                   figure_of(stuck, "job").text)
                                 : g_strdup("");
    return g_strdup_printf("%s. With nothing changed the model's jobs wait %s in all; the real "
                           "ones waited %s.%s",
                           recorded || !baseline ? whatif_difference(recorded, baseline).text
                                                 : "Too high",
                           whatif_waiting(baseline).text, whatif_waiting(recorded).text, aside);
}

static char *say_change(const struct comparison *comparison)
{
    GString *text = g_string_new(comparison->changes->len ? "" : "None was asked for");
    for (guint i = 0; i < comparison->changes->len; i++)
        g_string_append_printf(text, "%s%s", i ? "; " : "",
                               (const char *)comparison->changes->pdata[i]);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static char *say_effect(const struct comparison *comparison)
{
    const struct standing_row *total = comparison_total(comparison);
    uint64_t baseline = waiting_in(comparison, SCENARIO_BASELINE);
    uint64_t changed = waiting_in(comparison, SCENARIO_CHANGED);
    if (!comparison->changes->len)
        return NULL;
    if (baseline == changed)
        return g_strdup("Total waiting stays the same. That is no larger than the model's error.");
    return g_strdup_printf("Total waiting %s from %s to %s (%s).%s",
                           changed < baseline ? "falls" : "rises", whatif_waiting(baseline).text,
                           whatif_waiting(changed).text, whatif_difference(baseline, changed).text,
                           standing_is_doubtful(total)
                               ? " That is no larger than the model's error, so do not rely on it."
                               : "");
}

static char *say_impossible(const struct comparison *comparison)
{
    const GArray *casualties = comparison->casualties;
    uint64_t counts[DETAIL_ACCESS + 1] = {0};
    if (!casualties->len)
        return NULL;
    GString *text = g_string_new(NULL);
    const char *separator = " (";
    g_string_printf(text, "The change makes %s impossible", figure_of(casualties->len, "job").text);
    ARRAY_FOREACH (const struct casualty, casualty, casualties)
        counts[casualty->detail]++;
    for (unsigned detail = DETAIL_CPU; detail <= DETAIL_ACCESS; detail++) {
        if (counts[detail]) {
            g_string_append_printf(text, "%s%s: %s", separator, detail_name(detail),
                                   figure_count((double)counts[detail]).text);
            separator = ", ";
        }
    }
    g_string_append(text, "), such as job ");
    history_job_name(comparison->changed->history, ARRAY_DATA(casualties, struct casualty)->job,
                     text);
    g_string_append(text, ". Their waiting counts until they were cancelled or the window ends.");
    return g_string_free(text, FALSE);
}

static char *say_estimated(const struct comparison *comparison)
{
    const struct schedule *schedule = comparison->changed->schedule;
    if (!schedule->estimated_starts)
        return g_strdup("Every job that started has its run time on record.");
    return g_strdup_printf(
        "%s of the %s that start (%s of the CPU time) had no run time on record. Each runs for the "
        "share of its time limit that its user's other jobs used.",
        figure_count((double)schedule->estimated_starts).text,
        figure_of(schedule->starts, "job").text,
        figure_percent(fraction_of(schedule->estimated_cpu_seconds, schedule->cpu_seconds)).text);
}

static char *say_timing(const struct comparison *comparison)
{
    const struct schedule *baseline = comparison->baseline->schedule;
    const struct schedule *changed = comparison->changed->schedule;
    if (baseline->runs == 1)
        return NULL;
    return g_strdup_printf(
        "Each simulated column is the median of %d runs, with the scheduler's passes at other "
        "moments. The baseline ranged from %s to %s, and changed from %s to %s.",
        baseline->runs, whatif_waiting(baseline->least_waiting).text,
        whatif_waiting(baseline->most_waiting).text, whatif_waiting(changed->least_waiting).text,
        whatif_waiting(changed->most_waiting).text);
}

static char *say_audit(const struct comparison *comparison)
{
    const struct audit_score *score = &comparison->changed->history->audit->total;
    return g_strdup_printf("%s of the %s in the changed schedule pass the self-audit.",
                           figure_count((double)(score->starts - score->failures)).text,
                           figure_of((uint64_t)score->starts, "start").text);
}

static char *say_assumed(const struct comparison *comparison)
{
    (void)comparison;
    return g_strdup("Users would have submitted the same jobs at the same times, and each would "
                    "have run as long. Real users adapt: shorter waits bring more work.");
}

static const struct {
    const char *label;
    char *(*say)(const struct comparison *comparison);
} remarks[REMARKS] = {
    [REMARK_ERROR] = {"Model error", say_error},
    [REMARK_CHANGE] = {"Change", say_change},
    [REMARK_EFFECT] = {"Effect", say_effect},
    [REMARK_IMPOSSIBLE] = {"Impossible", say_impossible},
    [REMARK_ASSUMED] = {"Assumed", say_assumed},
    [REMARK_ESTIMATED] = {"Estimated", say_estimated},
    [REMARK_TIMING] = {"Timing", say_timing},
    [REMARK_AUDIT] = {"Checked", say_audit},
};

const char *remark_label(enum remark remark)
{
    return remarks[remark].label;
}

char *remark_text(const struct comparison *comparison, enum remark remark)
{
    return remarks[remark].say(comparison);
}
