#include "audit/tally/ranking.h"

#include "audit/model/figure.h"

#include <string.h>

/* An action is minor below these shares of the cluster's CPU time, its GPU time and, where idle
 * capacity cannot be the measure, the waiting. */
static const double least_cpu = 0.0025, least_gpu = 0.01, least_waiting = 0.05;

static bool is_urgent(const struct action *action)
{
    return g_str_equal(action->cause, cause_name(CAUSE_IMPOSSIBLE_REQUEST));
}

/* The CPUs that come with a MiB or a GPU, on the nodes that have any. */
static double cpus_per(const struct recap *recap, enum resource resource)
{
    double cpus = 0;
    ARRAY_FOREACH (const struct recap_group, group, recap->groups)
        if (ledger_total(&group->capacity, resource))
            cpus += (double)ledger_total(&group->capacity, RESOURCE_CPU);
    return fraction_of(cpus, (double)ledger_total(&recap->capacity, resource));
}

static bool matters(const struct recap *recap, const struct action *action)
{
    const struct ledger *capacity = &recap->capacity;
    return is_urgent(action) ||
           fraction_of((double)action->weight, (double)ledger_total(capacity, RESOURCE_CPU)) >=
               least_cpu ||
           fraction_of((double)action->idle[RESOURCE_GPU],
                       (double)ledger_total(capacity, RESOURCE_GPU)) >= least_gpu ||
           ((!recap->knows_idle || *recap->scope) &&
            fraction_of((double)action->waited.cpu_seconds,
                        (double)waited_total(recap->by_cause).cpu_seconds) >= least_waiting);
}

static int tier(const struct action *action)
{
    return is_urgent(action) ? 0 : action->expected ? 3 : action->minor ? 2 : 1;
}

static int by_rank(const void *a, const void *b)
{
    const struct action *x = a;
    const struct action *y = b;
    if (tier(x) != tier(y))
        return COMPARE(tier(x), tier(y));
    if (x->weight != y->weight)
        return COMPARE(y->weight, x->weight);
    if (x->waited.cpu_seconds != y->waited.cpu_seconds)
        return COMPARE(y->waited.cpu_seconds, x->waited.cpu_seconds);
    return strcmp(x->key, y->key);
}

/* One that has only now grown to matter is new. */
static void set_ages(struct recap *recap, const struct recap *previous)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_FOREACH (struct action, action, previous->actions)
        g_hash_table_insert(known, (void *)action->key, action);
    ARRAY_FOREACH (struct action, action, recap->actions) {
        const struct action *before = g_hash_table_lookup(known, action->key);
        action->periods = 1;
        if (before && (action->minor || !before->minor)) {
            action->since = before->since;
            action->periods = MAX(before->periods, 1) + 1;
        }
    }
}

uint64_t ranking_weight(const struct recap *recap, const uint64_t idle[RESOURCES])
{
    uint64_t weight = idle[RESOURCE_CPU];
    for (int r = RESOURCE_MEM; r < RESOURCES; r++)
        weight = MAX(weight, (uint64_t)((double)idle[r] * cpus_per(recap, r)));
    return weight;
}

void ranking_apply(struct recap *recap, const struct recap *previous)
{
    ARRAY_FOREACH (struct action, action, recap->actions) {
        action->weight = ranking_weight(recap, action->idle);
        action->minor = !matters(recap, action);
        action->since = recap->window.start;
    }
    g_array_sort(recap->actions, by_rank);
    if (previous)
        set_ages(recap, previous);
}
