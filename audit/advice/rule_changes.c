#include "audit/advice/rule_changes.h"

#include "audit/advice/spells.h"
#include "audit/model/slurm_text.h"
#include "audit/replay/depth.h"
#include "audit/replay/gate.h"
#include "audit/replay/queue.h"

static bool passes_with(const struct replay *replay, struct check check, int64_t cap)
{
    check.rule.cap = cap;
    return !check_never_passes(&check, replay->site->cluster) &&
           !check_test(&check, &replay->meter, replay->site->cluster, replay->now, 0).blocks;
}

static int64_t nearest_cap(const struct replay *replay, const struct check *check)
{
    int64_t bad = check->rule.cap;
    int64_t good = TRES_COUNT_MAX;
    if (check->rule.field == POLICY_MIN_TRES)
        return check->want;
    while (good - bad > 1) {
        int64_t middle = bad + (good - bad) / 2;
        *(passes_with(replay, *check, middle) ? &good : &bad) = middle;
    }
    return good;
}

static void reconsider(const struct replay *replay, struct entry *entry)
{
    entry->never_passes = NULL;
    for (int i = entry->first_license; i-- > 0;)
        if (entry->checks[i].rule.owner != NONE &&
            check_never_passes(&entry->checks[i], replay->site->cluster))
            entry->never_passes = &entry->checks[i];
    if (entry->impossibility.flaw == FLAW_LIMIT || !entry->impossibility.flaw)
        entry->impossibility.flaw = entry->never_passes ? FLAW_LIMIT : FLAW_NONE;
    entry->gate.until = 0;
}

static int64_t cap_as_set(const struct subject *subject, const struct rule *rule)
{
    int64_t now = subject->replay->now;
    return rule->tres_id
               ? tres_count(policy_value(subject->history, rule->owner, rule->field, now, NULL),
                            rule->tres_id)
               : rule->cap;
}

static bool same_rule(const struct rule *a, const struct rule *b)
{
    return a->owner == b->owner && a->field == b->field && a->tres_id == b->tres_id &&
           a->gauge == b->gauge;
}

/* They would get the first claim on what a higher cap allows. */
static int64_t count_stopped_ahead(const struct subject *subject, const struct rule *rule)
{
    struct replay *replay = subject->replay;
    int64_t count = 0;
    for (guint i = 0; rule->gauge != NONE && queue_entry(replay, i) != subject->entry; i++) {
        struct entry *other = queue_entry(replay, i);
        if (!other->is_real || other->waiter == subject->waiter || !entry_is_considered(other))
            continue;
        const struct gate *gate = gate_of(replay, other);
        const struct check *check = gate->limit ? gate->limit : gate->license;
        if (check && same_rule(&check->rule, rule) &&
            fit_test(&replay->supply, entry_open_lane(other), BASIS_UNHELD, LAYOUT_ANY))
            count += other->waiter->tasks;
    }
    return count;
}

static void raise_cap(const struct subject *subject, const struct check *blocking,
                      struct entry *entry, struct remedy *remedy)
{
    const struct rule *rule = &blocking->rule;
    remedy->kind = subject->verdict.ruling.cause == CAUSE_LICENSE ? REMEDY_LICENSES
                   : rule->owner == NONE                          ? REMEDY_THROTTLE
                                                                  : REMEDY_LIMIT;
    remedy->rule = *rule;
    remedy->stopped_ahead = count_stopped_ahead(subject, rule);
    remedy->scaled = cap_as_set(subject, rule) != rule->cap;
    remedy->value = nearest_cap(subject->replay, blocking);
    if (rule->tres_id == TRES_MEM && remedy->value > 10 * 1024)
        remedy->value += (1024 - remedy->value % 1024) % 1024;
    SPAN_FOREACH (struct check, check, entry->checks, entry->check_count)
        if (same_rule(&check->rule, rule))
            check->rule.cap = remedy->value;
    reconsider(subject->replay, entry);
}

static void change_setting(const struct subject *subject, struct entry *entry,
                           struct remedy *remedy)
{
    const struct impossibility *fault = &subject->entry->impossibility;
    struct partition changed = *entry->shape->partition;
    struct shape shape = *entry->shape;
    remedy->kind = REMEDY_PARTITION_SETTING;
    remedy->value = fault->asked;
    if (fault->flaw == FLAW_TIME_LIMIT)
        changed.max_time = (uint32_t)fault->asked;
    else if (fault->flaw == FLAW_MEM)
        changed.max_mem_per_node = (int)fault->asked;
    else
        *(fault->asked > fault->most ? &changed.max_nodes : &changed.min_nodes) = (int)fault->asked;
    shape.partition = &changed;
    entry->impossibility = impossible_in_partition(
        &shape, history_payer(subject->history, entry->bid.payer),
        rulebook_rules(subject->replay->rulebook, entry->bid.payer, subject->replay->now)
            ->qos_flags);
    reconsider(subject->replay, entry);
}

static void ignore_reservations(struct replay *replay, struct entry *entry)
{
    supply_leave(&replay->supply, &entry->unreserved);
    supply_leave(&replay->supply, &entry->anywhere);
    supply_join(&replay->supply, entry->home, &entry->anywhere, entry->rank);
}

static struct bid without_layout(const struct subject *subject, struct remedy *remedy)
{
    struct bid bid = subject->entry->bid;
    remedy->request.switches = 0;
    remedy->request.contiguous = false;
    bid.request = request_intern(subject->history, &remedy->request);
    return bid;
}

bool rule_changes_lift(const struct subject *subject, struct remedy *remedy)
{
    const struct ruling *ruling = &subject->verdict.ruling;
    const struct check *check = spell_check(subject->entry, &subject->verdict);
    bool setting = ruling->cause == CAUSE_IMPOSSIBLE_REQUEST && subject->verdict.facts.by_setting;
    bool reserved = ruling->cause == CAUSE_RESERVATION;
    bool layout = ruling->detail == DETAIL_SWITCHES || ruling->detail == DETAIL_CONTIGUOUS;
    if (ruling->traced || subject->verdict.facts.of_component ||
        !(check || setting || reserved || layout))
        return false;
    *remedy = remedy_for(subject, REMEDY_KINDS);
    struct waiter *probe =
        probe_open_bid(subject, layout ? without_layout(subject, remedy) : subject->entry->bid);
    if (check)
        raise_cap(subject, check, probe->entries, remedy);
    else if (setting)
        change_setting(subject, probe->entries, remedy);
    else if (reserved)
        ignore_reservations(subject->replay, probe->entries);
    remedy->outcome = probe_judge(subject, probe);
    probe_close(subject, probe);
    return true;
}
