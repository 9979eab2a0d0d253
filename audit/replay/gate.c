#include "audit/replay/gate.h"

#include "audit/model/reasons.h"
#include "audit/replay/reserved.h"

/* A threshold that every change is taken to cross. */
#define ANY_CHANGE INT64_MIN

struct subscriber {
    int64_t threshold; /* it is blocked above this */
    struct entry *entry;
};

int64_t gate_license_total(const struct history *history, const struct site *site, int gauge)
{
    const char *name = history_word(history, history_gauge(history, gauge)->subject);
    for (int i = 0; i < site->cluster->license_count; i++)
        if (g_ascii_strcasecmp(site->cluster->licenses[i].name, name) == 0)
            return site->cluster->licenses[i].count;
    ARRAY_FOREACH (const struct license_record, license, history->records->licenses)
        if (g_ascii_strcasecmp(records_text(history->records, license->name), name) == 0)
            return license->count;
    return NONE;
}

static struct check plain_check(int gauge, int64_t cap, int64_t want, unsigned reason)
{
    return (struct check){
        {.field = POLICY_GRP_JOBS, .owner = NONE, .gauge = gauge, .cap = cap, .reason = reason},
        want};
}

static void add_licenses(struct replay *replay, struct entry *entry,
                         const struct license_asks *asks)
{
    entry->first_license = entry->check_count;
    entry->any_license = asks && asks->any_one;
    entry->license_unknown = !asks;
    for (int i = 0; asks && i < asks->count; i++) {
        int64_t total = gate_license_total(replay->history, replay->site, asks->gauges[i]);
        if (total == NONE)
            entry->license_unknown = true;
        else
            entry->checks[entry->check_count++] = plain_check(
                asks->gauges[i], total - reserved_licenses(replay, entry, asks->gauges[i]),
                asks->amounts[i], REASON_LICENSES);
    }
    entry->estimated |=
        asks && (entry->license_unknown || asks->any_one || asks->count == MAX_LICENSES);
}

static void subscribe(struct replay *replay, struct entry *entry, const struct check *check)
{
    GArray **list = &replay->subscribers[check->rule.gauge];
    struct subscriber subscriber = {
        check_is_plain(check) ? check->rule.cap - check->want : ANY_CHANGE, entry};
    if (!*list)
        *list = g_array_new(FALSE, FALSE, sizeof subscriber);
    g_array_append_val(*list, subscriber);
}

void gate_bind(struct replay *replay, struct entry *entry, const struct rules *rules,
               bool overridden)
{
    const struct cohort *cohort = entry->waiter->cohort;
    const struct license_asks *asks = policies_licenses(replay->history, &entry->shape->request);
    entry->checks = g_renew(struct check, entry->checks,
                            1 + rules->list->len + (guint)(asks ? asks->count : 0));
    entry->never_passes = NULL;
    entry->estimated |= rules->incomplete;
    if (cohort->throttle)
        entry->checks[entry->check_count++] =
            plain_check(cohort->throttle_gauge, cohort->throttle, 1, REASON_ARRAY_THROTTLE);
    ARRAY_FOREACH (const struct rule, rule, rules->list) {
        struct check *check = &entry->checks[entry->check_count];
        if (!check_make(replay->history, rules, rule, &entry->shape->demand, check))
            continue;
        bool never = check_never_passes(check, replay->site->cluster);
        entry->estimated |= never && overridden;
        if (never ? overridden : rule->gauge == NONE)
            continue;
        if (never && !entry->never_passes)
            entry->never_passes = check;
        entry->check_count++;
    }
    add_licenses(replay, entry, asks);
    for (int i = 0; i < entry->check_count; i++)
        if (entry->checks[i].rule.gauge != NONE)
            subscribe(replay, entry, &entry->checks[i]);
}

void gate_unbind(struct replay *replay, struct entry *entry)
{
    for (int i = 0; i < entry->check_count; i++) {
        int gauge = entry->checks[i].rule.gauge;
        GArray *list = gauge == NONE ? NULL : replay->subscribers[gauge];
        for (guint s = 0; list && s < list->len; s++) {
            if (g_array_index(list, struct subscriber, s).entry == entry) {
                g_array_remove_index_fast(list, s);
                break;
            }
        }
    }
    entry->check_count = entry->first_license = 0;
    entry->gate = (struct gate){0};
}

void gate_notice_meter(struct replay *replay)
{
    ARRAY_FOREACH (const int, gauge, replay->meter.changed) {
        const struct meter_reading *reading = &replay->meter.readings[*gauge];
        if (!replay->subscribers[*gauge])
            continue;
        ARRAY_FOREACH (const struct subscriber, subscriber, replay->subscribers[*gauge]) {
            if (subscriber->threshold == ANY_CHANGE ||
                (reading->value > subscriber->threshold) !=
                    (reading->value_before > subscriber->threshold)) {
                subscriber->entry->gate.until = 0;
                replay_mark(replay, subscriber->entry->waiter);
            }
        }
    }
    meter_settle(&replay->meter);
}

/* Limits on nodes count distinct ones, so a node that the group already holds costs nothing. */
static int64_t shared_nodes(struct replay *replay, struct entry *entry, const struct check *check,
                            struct gate *gate)
{
    const uint16_t *sharers = replay->meter.readings[check->rule.gauge].sharers;
    if (!sharers || !entry->anywhere.pool)
        return 0;
    g_autoptr(GArray) candidates = ARRAY_NEW(struct candidate);
    int64_t shared = 0;
    fit_candidates(&replay->supply, &entry->anywhere, BASIS_FREE, candidates);
    ARRAY_FOREACH (const struct candidate, candidate, candidates)
        shared += sharers[candidate->node] > 0;
    pool_watch(&entry->anywhere, true);
    gate->until = replay->now;
    return shared;
}

static struct check_result test(struct replay *replay, struct entry *entry,
                                const struct check *check, struct gate *gate)
{
    const struct cluster *cluster = replay->site->cluster;
    struct check_result result = check_test(check, &replay->meter, cluster, replay->now, 0);
    if (result.blocks && check->rule.gauge != NONE &&
        history_gauge(replay->history, check->rule.gauge)->measure == MEASURE_NODES)
        result = check_test(check, &replay->meter, cluster, replay->now,
                            shared_nodes(replay, entry, check, gate));
    gate->until = MIN(gate->until, result.until);
    gate->estimated |= result.estimated;
    if (result.until < NEVER)
        replay_set_alarm(replay, entry->waiter, result.until);
    return result;
}

void gate_work_out(struct replay *replay, struct entry *entry)
{
    struct gate gate = {.estimated = entry->waiter->cohort->throttle_unknown, .until = NEVER};
    for (int i = 0; i < entry->check_count && !gate.limit; i++) {
        const struct check *check = &entry->checks[i];
        struct check_result result = test(replay, entry, check, &gate);
        if (!result.blocks && i >= entry->first_license && entry->any_license) {
            gate.license = NULL;
            break;
        }
        if (result.blocks && !gate.license)
            *(i < entry->first_license ? &gate.limit : &gate.license) = check;
    }
    entry->gate = gate;
}
