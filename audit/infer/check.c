#include "audit/infer/check.h"

#include "audit/infer/tres.h"
#include "audit/infer/usage.h"
#include "audit/model/slurm_text.h"

#include <math.h>
#include <string.h>

/* Estimated usage within this share of its cap could really be on the other side. */
#define USAGE_MARGIN 0.25

static int64_t capped(double count)
{
    return (int64_t)fmin(count, (double)TRES_COUNT_MAX);
}

static int64_t wanted_of(const struct history *history, const struct demand *demand, uint32_t id)
{
    int64_t stored = tres_count(demand->tres, id);
    const char *gres = tres_gres_name(history->records, id);
    if (id == TRES_CPU)
        return demand->cpus;
    if (id == TRES_MEM)
        return demand->memory;
    if (id == TRES_NODE)
        return demand->nodes;
    if (id == TRES_BILLING && stored == tres_count(demand->tres, TRES_CPU))
        return demand->cpus;
    if (gres && (g_str_equal(gres, "gpu") ||
                 (g_str_has_prefix(gres, "gpu:") &&
                  g_ascii_strcasecmp(gres + strlen("gpu:"), demand->gpu_type) == 0)))
        return MAX(stored, demand->gpus);
    return stored;
}

bool check_make(const struct history *history, const struct rules *rules, const struct rule *rule,
                const struct demand *demand, struct check *check)
{
    int64_t amount = rule->tres_id ? wanted_of(history, demand, rule->tres_id) : 1;
    double minutes = (double)demand->minutes;
    if (rules->qos_flags & QOS_USAGE_FACTOR_SAFE)
        minutes *= rules->usage_factor;
    *check = (struct check){*rule, amount};

    switch (rule->field) {
    case POLICY_MAX_WALL:
        check->want = demand->minutes;
        return demand->minutes_given;
    case POLICY_MAX_TRES_MINS:
        check->want = capped((double)amount * minutes);
        return demand->minutes_given;
    case POLICY_GRP_WALL:
    case POLICY_GRP_TRES_MINS:
    case POLICY_GRP_TRES_RUN_MINS:
    case POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT:
    case POLICY_MAX_TRES_RUN_MINS_PER_USER:
        check->want = capped((double)amount * minutes);
        break;
    case POLICY_MAX_TRES_PER_NODE:
        check->want = amount / MAX(1, demand->nodes);
        break;
    case POLICY_MIN_TRES:
        return true;
    default:
        break;
    }
    /* A job that asks for none of a TRES passes its limit even when that is exceeded. */
    return amount > 0;
}

static bool counts_usage(const struct check *check)
{
    return check->rule.field == POLICY_GRP_WALL || check->rule.field == POLICY_GRP_TRES_MINS;
}

static bool counts_time_left(const struct check *check)
{
    return check->rule.field == POLICY_GRP_TRES_RUN_MINS ||
           check->rule.field == POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT ||
           check->rule.field == POLICY_MAX_TRES_RUN_MINS_PER_USER;
}

bool check_never_passes(const struct check *check, const struct cluster *cluster)
{
    if (check->rule.field == POLICY_MIN_TRES)
        return check->want < check->rule.cap;
    if (counts_usage(check) && !cluster->enforce_safe)
        return check->rule.cap == 0;
    return check->want > check->rule.cap;
}

bool check_is_plain(const struct check *check)
{
    return !counts_usage(check) && !counts_time_left(check) && check->rule.tres_id != TRES_NODE;
}

/* Slurm brings usage up to date once in each PriorityCalcPeriod, at times that are not recorded. */
static struct check_result test_usage(const struct check *check, const struct meter *meter,
                                      const struct cluster *cluster, int64_t time)
{
    int64_t period = MAX(1, cluster->priority.calc_period);
    int64_t step = MIN(period, MINUTE / 6);
    int64_t at = time - time % step;
    double cap = (double)check->rule.cap;
    double used = usage_minutes(meter->history->policies->usage, check->rule.gauge, at);
    bool blocks = used >= cap;
    if (cluster->enforce_safe) {
        if (check->rule.field == POLICY_GRP_TRES_MINS)
            used += meter_minutes_left(meter, check->rule.gauge, at);
        blocks |= used + (double)check->want > cap;
    }
    double wanted = cluster->enforce_safe ? (double)check->want : 0;
    return (struct check_result){blocks, blocks || used + wanted > cap * (1 - USAGE_MARGIN),
                                 capped(used), at + step};
}

/* What running jobs have left falls steadily here, and in Slurm up to a period later. */
static struct check_result test_time_left(const struct check *check, const struct meter *meter,
                                          const struct cluster *cluster, int64_t time)
{
    const struct meter_reading *reading = &meter->readings[check->rule.gauge];
    double room = (double)(check->rule.cap - check->want);
    struct check_result result = {
        room < 0, false, capped(meter_minutes_left(meter, check->rule.gauge, time)), NEVER};
    if (reading->rate <= 0 || room < 0)
        return result;
    double lifts_in_window = ceil((reading->rate_due - room * MINUTE) / reading->rate);
    int64_t lifts = meter->history->window.start +
                    (int64_t)fmax(fmin(lifts_in_window, UINT32_MAX), -1.0 * UINT32_MAX);
    int64_t surely_lifted = lifts + cluster->priority.calc_period;
    result.blocks = time < lifts;
    result.estimated = !result.blocks && time < surely_lifted;
    result.until = result.blocks ? lifts : result.estimated ? surely_lifted : NEVER;
    return result;
}

struct check_result check_test(const struct check *check, const struct meter *meter,
                               const struct cluster *cluster, int64_t time, int64_t shared_nodes)
{
    const struct rule *rule = &check->rule;
    struct check_result result = {.until = NEVER};
    if (rule->gauge == NONE) {
        result.blocks = check_never_passes(check, cluster);
    } else if (counts_usage(check)) {
        result = test_usage(check, meter, cluster, time);
    } else if (counts_time_left(check)) {
        result = test_time_left(check, meter, cluster, time);
    } else {
        /* Slurm lets a job land exactly on a cap; only going over it blocks. */
        result.in_use = meter->readings[rule->gauge].value;
        result.blocks = result.in_use + MAX(0, check->want - shared_nodes) > rule->cap;
    }
    const bool *contradicted = meter->history->policies->contradicted;
    result.estimated |=
        result.blocks && (rule->estimated || (rule->gauge != NONE && contradicted[rule->gauge]));
    return result;
}
