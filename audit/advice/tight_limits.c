#include "audit/advice/tight_limits.h"

#include "audit/advice/spells.h"
#include "audit/replay/gate.h"
#include "audit/tally/shown.h"

static struct tight_limit *limit_for(struct keyed *limits, const struct replay *replay,
                                     const struct rule *rule)
{
    int64_t key[] = {rule->gauge, rule->owner, rule->field, rule->owner == NONE ? 0 : rule->cap};
    bool added = false;
    uint32_t number = keyed_number(limits, key, sizeof key, &added);
    struct tight_limit *limit = KEYED_VALUE(limits, struct tight_limit, number);
    if (added)
        *limit = (struct tight_limit){*rule, gate_in_use(replay, &(struct check){*rule, 0}), 0};
    return limit;
}

static void add_rules_of(struct keyed *limits, struct replay *replay, uint32_t payer)
{
    ARRAY_FOREACH (const struct rule, rule,
                   rulebook_rules(replay->rulebook, payer, replay->now)->list)
        if (rule->gauge != NONE)
            limit_for(limits, replay, rule);
}

static void add_running(struct keyed *limits, struct replay *replay, const struct filter *filter)
{
    const struct history *history = replay->history;
    g_autofree bool *seen = g_new0(bool, keyed_count(&history->policies->payers) + 1);
    for (uint32_t r = 0; r < history_run_count(history); r++) {
        const struct run *run = history_run(history, r);
        if (run->start > replay->now || run->end <= replay->now || seen[run->payer] ||
            !filter_shows(filter, history, records_job(history->records, run->job)))
            continue;
        seen[run->payer] = true;
        add_rules_of(limits, replay, run->payer);
    }
}

static void add_licenses(struct keyed *limits, const struct replay *replay)
{
    for (int gauge = 0; gauge < (int)keyed_count(&replay->history->policies->gauges); gauge++) {
        int64_t total = history_gauge(replay->history, gauge)->measure == MEASURE_LICENSE
                            ? gate_license_total(replay->history, replay->site, gauge)
                            : NONE;
        if (total != NONE)
            limit_for(limits, replay,
                      &(struct rule){POLICY_GRP_JOBS, NONE, .gauge = gauge, .cap = total});
    }
}

static void add_waiting(struct keyed *limits, const struct replay *replay,
                        const struct filter *filter)
{
    for (guint i = 0; i < replay->waiters->len; i++) {
        const struct waiter *waiter = g_ptr_array_index(replay->waiters, i);
        const struct standing *standing = standing_of(waiter);
        const struct check *check = spell_check(standing->entry, &standing->verdict);
        if (check && standing->verdict.ruling.cause != CAUSE_IMPOSSIBLE_REQUEST &&
            standing->verdict.ruling.blocker_kind != BLOCKER_NONE &&
            filter_shows(filter, replay->history, cohort_job(replay->history, waiter->cohort)))
            limit_for(limits, replay, &check->rule)->stopped += waiter->tasks;
    }
}

static int tightest_first(const void *a, const void *b)
{
    const struct tight_limit *x = a;
    const struct tight_limit *y = b;
    return x->stopped != y->stopped ? COMPARE(y->stopped, x->stopped)
                                    : COMPARE((double)y->in_use * (double)x->rule.cap,
                                              (double)x->in_use * (double)y->rule.cap);
}

GArray *tight_limits_find(struct replay *replay, const struct filter *filter)
{
    GArray *tight = ARRAY_NEW(struct tight_limit);
    struct keyed limits;
    keyed_init(&limits, sizeof(struct tight_limit));
    add_running(&limits, replay, filter);
    add_licenses(&limits, replay);
    add_waiting(&limits, replay, filter);
    ARRAY_FOREACH (const struct tight_limit, limit, limits.values)
        if (limit->stopped ||
            (limit->in_use && limit->in_use * 100 >= limit->rule.cap * NEAR_CAP_PERCENT))
            g_array_append_vals(tight, limit, 1);
    keyed_clear(&limits);
    g_array_sort(tight, tightest_first);
    return tight;
}
