#include "reports/prometheus.h"

struct exposition {
    GString *out;
    const struct recap *recap;
    const char *metric;
};

static void begin_metric(struct exposition *to, const char *name, const char *help)
{
    to->metric = name;
    g_string_append_printf(to->out, "# HELP swhy_%s %s\n# TYPE swhy_%s gauge\n", name, help, name);
}

static void add_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text == '\n' ? 'n' : *text);
    }
    g_string_append_c(out, '"');
}

/* Names and values of labels follow, and then NULL. */
G_GNUC_NULL_TERMINATED static void add_sample(struct exposition *to, double value, ...)
{
    va_list labels;
    va_start(labels, value);
    g_string_append_printf(to->out, "swhy_%s{cluster=", to->metric);
    add_quoted(to->out, to->recap->cluster);
    for (const char *name = NULL; (name = va_arg(labels, const char *));) {
        g_string_append_printf(to->out, ",%s=", name);
        add_quoted(to->out, va_arg(labels, const char *));
    }
    g_string_append_printf(to->out, "} %.15g\n", value);
    va_end(labels);
}

static void add_single(struct exposition *to, const char *name, const char *help, double value)
{
    begin_metric(to, name, help);
    add_sample(to, value, NULL);
}

static void add_capacity(struct exposition *to, const struct ledger *capacity)
{
    add_single(to, "idle_while_waiting_ratio", "Share of CPU time stranded or held back.",
               ledger_idle_while_waiting(capacity, RESOURCE_CPU));
    begin_metric(to, "capacity_seconds", "Seconds of a CPU, a MiB or a GPU, by class.");
    for (int r = 0; r < RESOURCES; r++)
        for (int c = 0; c < CLASSES && ledger_total(capacity, r); c++)
            if (c != CLASS_CAUSE + CAUSE_NOT_ELIGIBLE)
                add_sample(to, (double)capacity->seconds[r][c], "resource", resource_name(r),
                           "class", capacity_class_name(c), NULL);
}

static void add_waiting(struct exposition *to, const struct recap *recap)
{
    begin_metric(to, "waiting_seconds", "Job-seconds waited, by cause.");
    for (int cause = 0; cause < CAUSES; cause++)
        add_sample(to, (double)recap->by_cause[cause].seconds, "cause", cause_name(cause), NULL);
    begin_metric(to, "waiting_cpu_seconds", "The same, times the CPUs asked for.");
    for (int cause = 0; cause < CAUSES; cause++)
        add_sample(to, (double)recap->by_cause[cause].cpu_seconds, "cause", cause_name(cause),
                   NULL);
    begin_metric(to, "wait_seconds", "Percentiles of the wait from eligibility.");
    ARRAY_FOREACH (const struct recap_partition, partition, recap->partitions)
        for (int percent = 50; percent <= 90 && histogram_jobs(&partition->waits, OUTCOMES);
             percent += 40)
            add_sample(to, (double)histogram_percentile(&partition->waits, percent), "partition",
                       partition->name, "preemptible", partition->preemptible ? "yes" : "no",
                       "percentile", percent == 50 ? "50" : "90", NULL);
}

GString *prometheus_format(const struct recap *recap, guint alerts)
{
    struct exposition to = {g_string_new(NULL), recap, NULL};
    add_single(&to, "window_start_timestamp_seconds", "Start of the audited period.",
               (double)recap->window.start);
    add_single(&to, "window_end_timestamp_seconds", "End of the audited period.",
               (double)recap->window.end);
    add_single(&to, "things_to_fix", "Actions that are neither minor nor expected.",
               recap_things_to_fix(recap));
    add_single(&to, "impossible_jobs", "Jobs that wait and can never start.",
               (double)recap->impossible_jobs);
    add_single(&to, "starts", "Job starts that the self-audit tested.", (double)recap->starts);
    add_single(&to, "failed_starts", "Job starts that failed the self-audit.",
               (double)recap->failed_starts);
    add_single(&to, "stale", "1 if the records stop well before the end asked for.", recap->stale);
    add_single(&to, "alerts", "Thresholds of --alert that were crossed.", alerts);
    add_waiting(&to, recap);
    if (recap->knows_idle)
        add_capacity(&to, &recap->capacity);
    return to.out;
}
