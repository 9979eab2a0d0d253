#include "audit/infer/rules.h"

#include "audit/infer/tres.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"

#include <math.h>
#include <stdlib.h>

struct rulebook {
    const struct history *history;
    struct rules *of_payer;
};

struct compiling {
    const struct history *history;
    const struct site *site;
    const struct payer *payer;
    int64_t time;
    double limit_factor;
    struct rules *rules;
};

struct rulebook *rulebook_create(const struct history *history)
{
    struct rulebook *rulebook = g_new(struct rulebook, 1);
    rulebook->history = history;
    rulebook->of_payer = g_new0(struct rules, keyed_count(&history->policies->payers));
    return rulebook;
}

void rulebook_destroy(struct rulebook *rulebook)
{
    if (!rulebook)
        return;
    for (uint32_t i = 0; i < keyed_count(&rulebook->history->policies->payers); i++)
        if (rulebook->of_payer[i].list)
            g_array_unref(rulebook->of_payer[i].list);
    g_free(rulebook->of_payer);
    g_free(rulebook);
}

static bool is_group_limit(enum policy_field field)
{
    return field == POLICY_GRP_JOBS || field == POLICY_GRP_WALL || field == POLICY_GRP_TRES_MINS ||
           field == POLICY_GRP_TRES || field == POLICY_GRP_TRES_RUN_MINS;
}

/* For each kind of limit and TRES the first QOS that sets it wins, and hides the associations'.
 * Group limits apply at every level of accounts; the others at the nearest that sets them. */
static bool is_hidden(const struct compiling *compiling, enum policy_field field, uint32_t tres_id)
{
    ARRAY_FOREACH (const struct rule, earlier, compiling->rules->list) {
        bool from_qos = history_owner(compiling->history, earlier->owner)->kind == OWNER_QOS;
        if (earlier->field == field && earlier->tres_id == tres_id &&
            (from_qos || !is_group_limit(field)))
            return true;
        if (field == POLICY_MAX_JOBS && (earlier->field == POLICY_MAX_JOBS_PER_USER ||
                                         earlier->field == POLICY_MAX_JOBS_PER_ACCOUNT))
            return true;
    }
    return false;
}

/* A relative QOS counts in percent of its partition, or else of the cluster. */
static int64_t share_of_site(const struct compiling *compiling, int owner, uint32_t tres_id,
                             int64_t percent)
{
    const struct history *history = compiling->history;
    const struct site *site = compiling->site;
    const uint64_t *kinds = NULL;
    for (uint32_t p = 0; p < keyed_count(&history->partitions); p++)
        if (site->partitions[p].config &&
            policies_find_qos(history, site->partitions[p].config->qos) == owner)
            kinds = site->partitions[p].kinds;

    const char *gres = tres_gres_name(history->records, tres_id);
    g_auto(GStrv) name = g_strsplit(gres ? gres : "", ":", 2);
    int64_t total = 0;
    for (int k = 0; k < site->kind_count; k++) {
        const struct kind *kind = &site->kinds[k];
        int64_t each = tres_id == TRES_NODE  ? 1
                       : tres_id == TRES_MEM ? kind->size[RESOURCE_MEM]
                       : name[0]             ? node_gres_count(kind->hardware, name[0], name[1])
                                             : kind->size[RESOURCE_CPU];
        if (!kinds || bitset_has(kinds, k))
            total += MIN(each, INT32_MAX) * kind->node_count;
    }
    return total * MIN(percent, 100) / 100;
}

static int64_t scale_cap(const struct compiling *compiling, const struct rule *rule)
{
    const struct history *history = compiling->history;
    if (history_owner(history, rule->owner)->kind == OWNER_ASSOC) {
        bool scaled = compiling->limit_factor > 0 &&
                      (rule->field == POLICY_GRP_TRES || rule->field == POLICY_MAX_TRES);
        return scaled ? (int64_t)fmin((double)rule->cap * compiling->limit_factor, TRES_COUNT_MAX)
                      : rule->cap;
    }
    unsigned flags =
        (unsigned)policy_number(history, rule->owner, POLICY_QOS_FLAGS, compiling->time, 0);
    bool counts = rule->field == POLICY_GRP_TRES ||
                  (rule->field >= POLICY_MAX_TRES && rule->field <= POLICY_MAX_TRES_PER_USER);
    return flags & QOS_RELATIVE && counts
               ? share_of_site(compiling, rule->owner, rule->tres_id, rule->cap)
               : rule->cap;
}

static void add_rule(struct compiling *compiling, struct rule rule)
{
    const struct history *history = compiling->history;
    struct gauge gauge;
    if (is_hidden(compiling, rule.field, rule.tres_id))
        return;
    rule.cap = scale_cap(compiling, &rule);
    rule.gauge = policy_gauge(compiling->payer, rule.owner, rule.field, rule.tres_id, &gauge)
                     ? keyed_find(&history->policies->gauges, &gauge, sizeof gauge)
                     : NONE;
    rule.reason = reason_for_limit(history_owner(history, rule.owner)->kind, rule.field,
                                   tres_type(history->records, rule.tres_id));
    g_array_append_val(compiling->rules->list, rule);
}

static int by_tres(const void *a, const void *b)
{
    return COMPARE(((const struct rule *)a)->tres_id, ((const struct rule *)b)->tres_id);
}

static void add_field(struct compiling *compiling, int owner, enum policy_field field)
{
    GArray *list = compiling->rules->list;
    guint first = list->len;
    struct rule rule = {.field = field, .owner = owner};
    const char *value =
        policy_value(compiling->history, owner, field, compiling->time, &rule.estimated);
    uint64_t number = 0;
    compiling->rules->incomplete |= rule.estimated;
    if (policy_counts_tres(field)) {
        while (tres_next(&value, &rule.tres_id, &rule.cap))
            add_rule(compiling, rule);
        if (list->len > first + 1)
            qsort(&g_array_index(list, struct rule, first), list->len - first, sizeof rule,
                  by_tres);
    } else if (digits_read(&value, &number) && number < UNSET) {
        rule.cap = (int64_t)number;
        add_rule(compiling, rule);
    }
}

/* Slurm tests such a limit at the job's own association, wherever it is set. */
static void add_inherited(struct compiling *compiling, enum policy_field field)
{
    for (int at = compiling->payer->assoc; at != NONE;
         at = history_owner(compiling->history, at)->parent)
        add_field(compiling, at, field);
}

static void add_fields(struct compiling *compiling, const int qos[2], enum policy_field first,
                       enum policy_field last)
{
    const struct history *history = compiling->history;
    for (int i = 0; i < 2; i++)
        for (enum policy_field field = first; qos[i] != NONE && field <= last; field++)
            add_field(compiling, qos[i], field);
    for (int at = compiling->payer->assoc; at != NONE; at = history_owner(history, at)->parent) {
        for (enum policy_field field = first; field <= last; field++) {
            if (is_group_limit(field))
                add_field(compiling, at, field);
            else if (at == compiling->payer->assoc)
                add_inherited(compiling, field);
        }
    }
}

/* The first that sets the field: the two QOS, then the associations upward. */
static double first_set(const struct compiling *compiling, const int qos[2],
                        enum policy_field field)
{
    const struct history *history = compiling->history;
    double value = 0;
    for (int i = 0; i < 2 && value == 0; i++)
        value = policy_number(history, qos[i], field, compiling->time, 0);
    for (int at = compiling->payer->assoc; at != NONE && value == 0;
         at = history_owner(history, at)->parent)
        value = policy_number(history, at, field, compiling->time, 0);
    return value < UNSET ? value : 0;
}

static void compile(struct compiling *compiling)
{
    const struct history *history = compiling->history;
    const struct payer *payer = compiling->payer;
    struct rules *rules = compiling->rules;
    int64_t time = compiling->time;
    unsigned own = (unsigned)policy_number(history, payer->qos, POLICY_QOS_FLAGS, time, 0);
    int qos[2] = {payer->partition_qos, payer->qos == payer->partition_qos ? NONE : payer->qos};
    if (own & QOS_OVER_PART_QOS && qos[1] != NONE) {
        qos[0] = payer->qos;
        qos[1] = payer->partition_qos;
    }

    rules->valid = (struct period){time, history_site_end(history, compiling->site)};
    for (int i = 0; i < 2; i++)
        if (qos[i] != NONE)
            rules->valid.end = MIN(rules->valid.end, policy_next_change(history, qos[i], time));
    for (int at = payer->assoc; at != NONE; at = history_owner(history, at)->parent)
        rules->valid.end = MIN(rules->valid.end, policy_next_change(history, at, time));
    rules->qos_flags = own;
    rules->usage_factor = policy_number(history, payer->qos, POLICY_USAGE_FACTOR, time, 1);
    rules->reserve_threshold = (uint32_t)first_set(compiling, qos, POLICY_MIN_PRIO_THRESHOLD);
    compiling->limit_factor = first_set(compiling, qos, POLICY_LIMIT_FACTOR);

    /* Without a description, limits are taken to be enforced, but that is a guess. */
    bool guessed = compiling->site->cluster == history->default_cluster;
    if (!guessed && !compiling->site->cluster->enforce_limits)
        return;
    rules->incomplete = guessed || payer->assoc == NONE ||
                        history->records->gaps & (GAP_ASSOC_PARENTS | GAP_OTHER_JOBS) ||
                        !history->records->coverage[TABLE_ASSOCS].available ||
                        !history->records->coverage[TABLE_QOS].available;
    add_fields(compiling, qos, POLICY_GRP_JOBS, POLICY_MAX_WALL);
    add_fields(compiling, qos, POLICY_GRP_TRES_MINS, POLICY_MAX_TRES_RUN_MINS_PER_USER);
}

const struct rules *rulebook_rules(struct rulebook *rulebook, uint32_t payer, int64_t time)
{
    const struct history *history = rulebook->history;
    struct rules *rules = &rulebook->of_payer[payer];
    if (rules->list && time >= rules->valid.start && time < rules->valid.end)
        return rules;
    GArray *list = rules->list ? g_array_set_size(rules->list, 0) : ARRAY_NEW(struct rule);
    *rules = (struct rules){.list = list};
    compile(&(struct compiling){history, history_site_at(history, time),
                                history_payer(history, payer), time, 0, rules});
    return rules;
}
