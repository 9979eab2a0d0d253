#include "tests/support/plain.h"

#include "audit/infer/pace.h"
#include "audit/infer/passes.h"
#include "audit/infer/phases.h"
#include "audit/infer/reservations.h"
#include "audit/model/bitset.h"
#include "audit/model/reasons.h"
#include "tests/support/plain_causes.h"

#include <inttypes.h>
#include <string.h>

/* What is kept here only saves working the same second out twice. */
struct plain {
    const struct history *history;
    struct replay_settings settings;
    GArray *runs, *cohorts;      /* uint32_t: those of the period */
    int64_t reach;               /* no verdict looks further back than this */
    GHashTable *moments, *plans; /* by time */
};

struct plain *plain_create(const struct history *history, struct period period,
                           struct replay_settings settings)
{
    struct plain *plain = g_new(struct plain, 1);
    *plain = (struct plain){
        history,
        settings,
        ARRAY_NEW(uint32_t),
        ARRAY_NEW(uint32_t),
        0,
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)plain_moment_destroy),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)plain_plan_destroy),
    };
    ARRAY_FOREACH (const struct site, site, history->sites)
        plain->reach =
            MAX(plain->reach, 3 * (cycle_allowance(site->cluster) + history->longest_pass) + 1);
    period.start -= plain->reach;
    for (uint32_t r = 0; r < history_run_count(history); r++)
        if (history_run(history, r)->start < period.end &&
            history_run(history, r)->end > period.start)
            g_array_append_val(plain->runs, r);
    for (uint32_t c = 0; c < history->cohorts->len; c++)
        if (history_cohort(history, c)->submit < period.end &&
            cohort_end(history, history_cohort(history, c)) > period.start)
            g_array_append_val(plain->cohorts, c);
    return plain;
}

void plain_destroy(struct plain *plain)
{
    g_hash_table_unref(plain->moments);
    g_hash_table_unref(plain->plans);
    g_array_unref(plain->runs);
    g_array_unref(plain->cohorts);
    g_free(plain);
}

static struct plain_moment *moment_at(struct plain *plain, int64_t time)
{
    struct plain_moment *moment = g_hash_table_lookup(plain->moments, GSIZE_TO_POINTER(time));
    if (!moment) {
        moment = plain_moment_create(plain->history, time, plain->runs, plain->cohorts);
        g_hash_table_insert(plain->moments, GSIZE_TO_POINTER(time), moment);
    }
    return moment;
}

/* Nothing is known of the queue before the window, or before a new description. */
static int64_t beginning(const struct plain *plain, int64_t time)
{
    return MAX(plain->history->window.start, history_site_at(plain->history, time)->since);
}

static bool has_newcomers(const struct plain *plain, int64_t time)
{
    ARRAY_FOREACH (const uint32_t, number, plain->cohorts) {
        const struct cohort *cohort = history_cohort(plain->history, *number);
        struct phase phase = phase_at(plain->history, cohort, time);
        if (phase.eligible && phase.since == time && cohort_end(plain->history, cohort) > time)
            return true;
    }
    return false;
}

static const struct plain_plan *plan_at(struct plain *plain, int64_t time)
{
    int64_t pass = MAX(passes_around(plain->history, time).start, beginning(plain, time));
    struct plain_plan *plan = g_hash_table_lookup(plain->plans, GSIZE_TO_POINTER(pass));
    if (!plan) {
        plan = plain_plan_create(moment_at(plain, pass), plain->settings);
        g_hash_table_insert(plain->plans, GSIZE_TO_POINTER(pass), plan);
    }
    while (plan->latest < time)
        if (has_newcomers(plain, ++plan->latest))
            plain_plan_add_newcomers(plan, moment_at(plain, plan->latest));
    return plan;
}

static bool is_unreached(const struct plain_trial *trial)
{
    return plain_is_unreached(trial->plan, trial->moment, trial->entry);
}

static bool gets_further(const struct plain_trial *trial, const struct plain_trial *best)
{
    if (trial->row != best->row)
        return trial->row > best->row;
    return trial->ruling.fits == FITS_YES &&
           (best->ruling.fits != FITS_YES || (is_unreached(best) && !is_unreached(trial)));
}

/* The partition that gets furthest. `entry` is NULL if the cohort has no such bids. */
static struct plain_trial try_partitions(struct plain *plain, uint32_t cohort, int64_t time,
                                         bool as_submitted)
{
    struct plain_moment *moment = moment_at(plain, time);
    const struct plain_entry *entries = plain_entries(moment, cohort);
    struct plain_trial best = {0};
    bool certain = true;
    for (int bid = 0; entries && bid < entries->cohort->bid_count; bid++) {
        if (entries[bid].bid->as_submitted != as_submitted)
            continue;
        struct plain_trial trial = plain_try(moment, plan_at(plain, time), &entries[bid]);
        certain &= trial.ruling.certain;
        if (!best.entry || gets_further(&trial, &best))
            best = trial;
    }
    best.ruling.certain = certain;
    return best;
}

/* Before an edit, the submitted request stands if it explains a wait that the row leaves to
 * the scheduler, or if it was impossible. */
static struct plain_trial try_requests(struct plain *plain, uint32_t number, int64_t time)
{
    const struct cohort *cohort = history_cohort(plain->history, number);
    struct plain_trial row = try_partitions(plain, number, time, false);
    if (!row.entry || time >= cohort->edited_by)
        return row;
    struct plain_trial submitted = try_partitions(plain, number, time, true);
    if (time < cohort->edited_after)
        return submitted;
    struct ruling surely = row.ruling;
    surely.certain = true;
    if (memcmp(&surely, &submitted.ruling, sizeof surely) == 0)
        return row;
    row.ruling.certain = submitted.ruling.certain = false;
    bool stands = row.row >= ROW_PRIORITY_RESERVATION
                      ? submitted.row < row.row
                      : cohort->started && submitted.row == ROW_IMPOSSIBLE;
    return stands ? submitted : row;
}

/* All that does not look back. The row stays ROW_COULD_START where nothing explains the wait. */
static struct plain_trial try_cohort(struct plain *plain, uint32_t number, int64_t time)
{
    const struct cohort *cohort = history_cohort(plain->history, number);
    struct plain_trial trial = try_requests(plain, number, time);
    for (int32_t other = cohort->next_component;
         trial.row == ROW_COULD_START && other != NONE && (uint32_t)other != number;
         other = history_cohort(plain->history, (uint32_t)other)->next_component) {
        struct plain_trial theirs = try_requests(plain, (uint32_t)other, time);
        if (theirs.entry && theirs.row != ROW_COULD_START)
            trial = theirs;
    }
    enum prelude prelude = time >= cohort->prelude_start ? cohort->prelude : PRELUDE_NONE;
    if (prelude == PRELUDE_POWERING_UP && phase_at(plain->history, cohort, time).eligible) {
        trial.ruling = (struct ruling){.fits = FITS_YES, .finding = true};
        plain_rule(&trial, CAUSE_SCHEDULER, DETAIL_POWERING_UP);
    } else if (trial.row != ROW_COULD_START) {
        return trial;
    } else if (prelude == PRELUDE_PREEMPTING && trial.entry->shape.view != PLAIN_VIEW) {
        plain_rule(&trial, CAUSE_SCHEDULER, DETAIL_PREEMPTING);
    } else if (!plain_explain_unready(&trial) && is_unreached(&trial)) {
        plain_rule(&trial, CAUSE_SCHEDULER, DETAIL_DEPTH);
    }
    if (trial.ruling.cause == CAUSE_SCHEDULER)
        trial.row = ROW_SCHEDULER_DOWN;
    return trial;
}

static bool may_meet_known_reservation(const struct plain_trial *trial)
{
    const struct history *history = trial->moment->history;
    const struct plain_entry *entry = trial->entry;
    for (int r = 0; r < (int)history->reservations->len; r++) {
        struct period period = history_reservation(history, r)->period;
        BITSET_FOREACH (k, entry->shape.domain->kinds, trial->moment->site->kind_count)
            if (period.end > entry->cohort->eligible &&
                period.start < cohort_end(history, entry->cohort) + entry->shape.seconds &&
                plain_reservation_has(trial->moment, r, k))
                return true;
    }
    return false;
}

static bool stored_limit_explains(struct plain_trial *trial, unsigned reason)
{
    enum owner_kind kind = OWNER_ASSOC;
    enum policy_field field = POLICY_GRP_JOBS;
    if (!reason_is_limit(reason, &kind, &field))
        return false;
    bool is_usage = field == POLICY_GRP_TRES_MINS || field == POLICY_GRP_WALL;
    ARRAY_FOREACH (const struct check, check, trial->entry->limits)
        if (check->rule.reason == reason && (is_usage || trial->entry->estimated))
            return plain_rule(trial, CAUSE_LIMIT, DETAIL_REASON + reason) &&
                   plain_blame(trial, BLOCKER_OWNER, (uint32_t)check->rule.owner);
    return trial->entry->estimated && plain_rule(trial, CAUSE_LIMIT, DETAIL_REASON + reason);
}

static bool stored_reason_explains(struct plain_trial *trial)
{
    const struct history *history = trial->moment->history;
    const struct license_asks *asks = policies_licenses(history, &trial->entry->shape.request);
    unsigned reason = trial->entry->cohort->reason;
    if (reason == REASON_PARTITION_DOWN)
        return !history->records->partition_outages->len &&
               plain_rule(trial, CAUSE_SCHEDULER, DETAIL_PARTITION_DOWN);
    if (reason == REASON_LICENSES && asks && asks->count)
        plain_blame(trial, BLOCKER_LICENSE, history_gauge(history, asks->gauges[0])->subject);
    if (reason == REASON_LICENSES)
        return plain_rule(trial, CAUSE_LICENSE, DETAIL_NONE);
    if (reason == REASON_NODE_NOT_AVAILABLE || reason == REASON_RESERVATION)
        return !may_meet_known_reservation(trial) &&
               plain_rule(trial, CAUSE_RESERVATION,
                          reason == REASON_RESERVATION ? DETAIL_ADVANCE : DETAIL_MAINTENANCE);
    return stored_limit_explains(trial, reason);
}

/* When the stretch began in which it could start, or `earliest` if it began before that. */
static int64_t could_start_since(struct plain *plain, uint32_t cohort, int64_t time,
                                 int64_t earliest)
{
    earliest = MAX(earliest, beginning(plain, time));
    while (time > earliest && time > history_cohort(plain->history, cohort)->submit &&
           try_cohort(plain, cohort, time - 1).row == ROW_COULD_START)
        time--;
    return time;
}

static struct ruling judge(struct plain *plain, uint32_t number, int64_t time)
{
    const struct history *history = plain->history;
    const struct cohort *cohort = history_cohort(history, number);
    struct plain_trial trial = try_cohort(plain, number, time);
    if (trial.row != ROW_COULD_START)
        return trial.ruling;
    int64_t allowance = pace_allowance(history, trial.moment->site->cluster, time);
    int64_t end = cohort_end(history, cohort);
    bool silent = time >= history->silence.start && time < history->silence.end + allowance;
    int64_t since =
        could_start_since(plain, number, time, time - (silent ? 2 * allowance : allowance));
    bool in_cycle = time < since + allowance;
    bool whole_story = since == MAX(cohort->eligible, beginning(plain, time)) &&
                       end - cohort->eligible > allowance;
    if (silent && MIN(end, history->silence.end) - since > allowance)
        trial.ruling.traced = plain_rule(&trial, CAUSE_SCHEDULER, DETAIL_CONTROLLER_DOWN);
    else if (whole_story || !in_cycle)
        trial.ruling.traced = stored_reason_explains(&trial);
    if (in_cycle && !trial.ruling.traced)
        plain_rule(&trial, CAUSE_SCHEDULER, DETAIL_CYCLE);
    return trial.ruling;
}

static gboolean is_older(gpointer time, gpointer value G_GNUC_UNUSED, gpointer oldest)
{
    return (int64_t)GPOINTER_TO_SIZE(time) < *(int64_t *)oldest;
}

GArray *plain_verdicts(struct plain *plain, int64_t time)
{
    GArray *verdicts = ARRAY_NEW(struct plain_verdict);
    int64_t oldest = time - plain->reach;
    g_hash_table_foreach_remove(plain->moments, is_older, &oldest);
    g_hash_table_foreach_remove(plain->plans, is_older, &oldest);
    ARRAY_FOREACH (const uint32_t, cohort, moment_at(plain, time)->waiting) {
        struct plain_verdict verdict = {*cohort, judge(plain, *cohort, time)};
        g_array_append_val(verdicts, verdict);
    }
    return verdicts;
}

void ruling_describe(const struct history *history, const struct ruling *ruling, GString *out)
{
    static const char *const fits[] = {
        [FITS_NO] = "no-fit", [FITS_YES] = "fits", [FITS_UNKNOWN] = "fit-unknown"};
    g_string_append(out, cause_name(ruling->cause));
    if (ruling->detail)
        g_string_append_printf(out, "/%s", detail_name(ruling->detail));
    if (ruling->blocker_kind)
        blocker_name(history, ruling, g_string_append_c(out, '/'));
    g_string_append_printf(out, " %s %s", fits[ruling->fits],
                           ruling->certain ? "certain" : "inferred");
}

static void describe_fully(const struct history *history, const char *whose,
                           const struct ruling *ruling, GString *out)
{
    ruling_describe(history, ruling, g_string_append(out, whose));
    g_string_append(out, ruling->finding ? " finding" : "");
    g_string_append(out, ruling->traced ? " traced" : "");
}

guint plain_compare(struct plain *plain, const struct sweep *sweep, GString *report)
{
    const struct history *history = plain->history;
    const struct replay *replay = sweep->replay;
    g_autoptr(GArray) verdicts = plain_verdicts(plain, replay->now);
    if (verdicts->len != replay->waiters->len)
        g_string_append_printf(report, "at %" PRId64 ": %u cohorts wait, but the sweep has %u\n",
                               replay->now, verdicts->len, replay->waiters->len);
    ARRAY_FOREACH (const struct plain_verdict, verdict, verdicts) {
        const struct waiter *waiter = replay_waiter(replay, verdict->cohort);
        const struct ruling *swept = waiter ? &sweep_verdict(waiter)->ruling : NULL;
        if (swept && memcmp(swept, &verdict->ruling, sizeof *swept) == 0)
            continue;
        const struct cohort *cohort = history_cohort(history, verdict->cohort);
        g_string_append_printf(report, "at %" PRId64 ", job ", replay->now);
        history_job_name(history, history_member(history, cohort->first_member)->job, report);
        describe_fully(history, ": plain ", &verdict->ruling, report);
        if (swept)
            describe_fully(history, "; sweep ", swept, report);
        g_string_append_c(report, '\n');
    }
    return verdicts->len;
}

static void ignore_waiter(void *context, struct waiter *waiter)
{
    (void)context;
    (void)waiter;
}

void plain_move_sweep(struct sweep *sweep, const struct history *history, int64_t time,
                      struct replay_settings settings)
{
    if (sweep->replay && time < sweep->end) {
        sweep_to(sweep, time);
        return;
    }
    if (sweep->replay)
        sweep_clear(sweep);
    sweep_init(sweep, history, time, settings,
               (struct observer){.joins = ignore_waiter, .leaves = ignore_waiter});
}
