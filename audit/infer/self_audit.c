#include "audit/infer/self_audit.h"

#include "audit/infer/check.h"
#include "audit/infer/runs.h"
#include "audit/infer/usage.h"
#include "audit/model/job_selection.h"
#include "audit/model/slurm_text.h"

/* A partition is poorly replayed where more than one start in this many fails. */
enum { STARTS_PER_FAILURE = 50 };

static const struct {
    const char *name, *reason;
} faults[FAULTS] = {
    [FAULT_NONE] = {"", ""},
    [FAULT_UNKNOWN_PARTITION] = {"unknown_partition",
                                 "the partition is not in the description: a stale slurm.conf"},
    [FAULT_UNKNOWN_NODE] =
        {"unknown_node", "the node is not in the description: it was removed since, or is dynamic"},
    [FAULT_OUTSIDE_PARTITION] = {"outside_partition",
                                 "the node is not in the job's partition: a stale slurm.conf"},
    [FAULT_NODE_TOO_SMALL] = {"node_too_small",
                              "the job alone is larger than the node: a stale slurm.conf"},
    [FAULT_NODE_OVERFILLED] = {"node_overfilled",
                               "the node was already too full: a stale slurm.conf, or a job's "
                               "share of its nodes was estimated wrongly"},
    [FAULT_BESIDE_OPEN_JOB] = {"runaway_job", "the node was too full with a job that never ended: "
                                              "see sacctmgr show runawayjobs"},
    [FAULT_NODE_DOWN] = {"node_down",
                         "the node was recorded as out of service: its return was lost"},
    [FAULT_LIMIT] = {"limit", "the job went over a limit: an administrator's override, a runaway "
                              "job, or a limit that changed without a record"},
};

const char *audit_fault_name(enum audit_fault fault)
{
    return faults[fault].name;
}

const char *audit_fault_reason(enum audit_fault fault)
{
    return faults[fault].reason;
}

struct self_audit *self_audit_create(const struct history *history)
{
    struct self_audit *audit = g_new0(struct self_audit, 1);
    audit->of_partition = g_new0(struct audit_score, keyed_count(&history->partitions));
    audit->failures = ARRAY_NEW(struct audit_failure);
    audit->failed = bitset_new((int)history->records->jobs->len);
    return audit;
}

void self_audit_destroy(struct self_audit *audit)
{
    if (!audit)
        return;
    g_array_unref(audit->failures);
    g_free(audit->of_partition);
    g_free(audit->failed);
    g_free(audit);
}

static bool is_tested(const struct history *history, const struct run *run)
{
    return run->start >= history->window.start && run->start < history->window.end;
}

void self_audit_fail(const struct history *history, struct audit_failure failure)
{
    struct self_audit *audit = history->audit;
    const struct run *run = history_run(history, failure.run);
    if (!is_tested(history, run) || bitset_has(audit->failed, (int)failure.run))
        return;
    bitset_put(audit->failed, (int)failure.run, true);
    audit->by_fault[failure.fault]++;
    audit->total.failures++;
    audit->of_partition[run->partition].failures++;
    if (audit->by_fault[failure.fault] <= AUDIT_FAILURES_KEPT)
        g_array_append_val(audit->failures, failure);
}

struct limit_audit {
    struct history *history;
    struct meter meter;
    struct rulebook *rulebook;
    uint32_t next_end;
};

static void charge_run(struct limit_audit *audit, uint32_t run, int sign, int64_t time)
{
    struct charge charge = charge_of_run(audit->history, history_run(audit->history, run));
    meter_charge(&audit->meter, &charge, sign);
    usage_follow(audit->history->policies->usage, &audit->meter, time);
    meter_settle(&audit->meter);
}

static void end_runs(struct limit_audit *audit, int64_t until)
{
    const GArray *ends = audit->history->ends;
    for (; timed_at(ends, audit->next_end) <= until; audit->next_end++) {
        runs_fetch_ends(audit->history, audit->next_end);
        charge_run(audit, timed_item(ends, audit->next_end), -1, timed_at(ends, audit->next_end));
    }
}

static bool over_cap(const struct limit_audit *audit, const struct rule *rule)
{
    enum measure measure = history_gauge(audit->history, rule->gauge)->measure;
    return (measure == MEASURE_JOBS || measure == MEASURE_TRES || measure == MEASURE_NODES) &&
           audit->meter.readings[rule->gauge].value > rule->cap;
}

static bool is_bound_by(struct limit_audit *audit, const struct run *run, const struct rule *limit)
{
    ARRAY_FOREACH (const struct rule, rule,
                   rulebook_rules(audit->rulebook, run->payer, run->start)->list)
        if (rule->gauge == limit->gauge && rule->cap <= limit->cap)
            return true;
    return false;
}

/* Jobs of the same second whose QOS hides or raises the limit may have started after this one. */
static void charge_exempt(struct limit_audit *audit, const struct run *run,
                          const struct rule *limit, int sign)
{
    for (const struct run *other = run;
         other != history_run(audit->history, 0) && (--other)->start == run->start;) {
        struct charge charge = charge_of_run(audit->history, other);
        if (other->payer != run->payer && other->end > other->start &&
            !is_bound_by(audit, other, limit))
            meter_charge(&audit->meter, &charge, sign);
    }
}

/* Whether the gauge is still over without those, and once the jobs that end within the slack have
 * gone. */
static bool stays_over_cap(struct limit_audit *audit, const struct rule *rule,
                           const struct run *started)
{
    const struct history *history = audit->history;
    int64_t time = started->start;
    bool over = true;
    for (int sign = -1; sign <= 1; sign += 2) {
        for (uint32_t i = audit->next_end; timed_at(history->ends, i) <= time + CLOCK_SLACK; i++) {
            const struct run *run = history_run(history, timed_item(history->ends, i));
            struct charge charge = charge_of_run(history, run);
            if (run->start < time)
                meter_charge(&audit->meter, &charge, sign);
        }
        charge_exempt(audit, started, rule, sign);
        over = over && over_cap(audit, rule);
    }
    meter_settle(&audit->meter);
    return over;
}

static void test_start(struct limit_audit *audit, uint32_t number)
{
    struct history *history = audit->history;
    const struct run *run = history_run(history, number);
    const struct rules *rules = rulebook_rules(audit->rulebook, run->payer, run->start);
    const char *tres =
        records_text(history->records, records_job(history->records, run->job)->tres_alloc);
    ARRAY_FOREACH (const struct rule, rule, rules->list) {
        if (rule->gauge == NONE || !over_cap(audit, rule) ||
            (rule->tres_id && !tres_count(tres, rule->tres_id)) ||
            /* A change in the same second may have come after the start. */
            policy_next_change(history, rule->owner, run->start - CLOCK_SLACK) <=
                run->start + CLOCK_SLACK ||
            !stays_over_cap(audit, rule, run))
            continue;
        history->policies->contradicted[rule->gauge] = true;
        self_audit_fail(
            history, (struct audit_failure){number, FAULT_LIMIT, NONE, rule->owner, rule->reason});
    }
}

static void test_limits(struct history *history)
{
    struct limit_audit audit = {.history = history, .rulebook = rulebook_create(history)};
    meter_init(&audit.meter, history);
    for (uint32_t number = 0; number < history_run_count(history); number++) {
        const struct run *run = history_run(history, number);
        runs_fetch_starts(history, number);
        end_runs(&audit, run->start);
        if (run->end > run->start) {
            charge_run(&audit, number, 1, run->start);
            if (is_tested(history, run))
                test_start(&audit, number);
        }
    }
    end_runs(&audit, UINT32_MAX);
    meter_clear(&audit.meter);
    rulebook_destroy(audit.rulebook);
}

static int by_run(const void *a, const void *b)
{
    return COMPARE(((const struct audit_failure *)a)->run, ((const struct audit_failure *)b)->run);
}

void self_audit_finish(struct history *history)
{
    struct self_audit *audit = history->audit;
    history->policies->contradicted = g_new0(bool, keyed_count(&history->policies->gauges));
    history->policies->usage = usage_create(history);
    if (keyed_count(&history->policies->gauges))
        test_limits(history);

    for (uint32_t number = 0; number < history_run_count(history); number++) {
        const struct run *run = history_run(history, number);
        audit->total.starts += is_tested(history, run);
        audit->of_partition[run->partition].starts += is_tested(history, run);
        audit->runaways +=
            run->flags & RUN_RUNAWAY &&
            !job_selection_in_margin(history->records, records_job(history->records, run->job));
    }
    for (uint32_t p = 0; p <= keyed_count(&history->partitions); p++) {
        struct audit_score *score = p ? &audit->of_partition[p - 1] : &audit->total;
        score->poor = score->failures * STARTS_PER_FAILURE > score->starts;
    }
    g_array_sort(audit->failures, by_run);
    g_array_set_size(audit->failures, MIN(audit->failures->len, AUDIT_FAILURES_KEPT));
}
