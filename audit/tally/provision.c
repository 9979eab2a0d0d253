#include "audit/tally/provision.h"

#include "audit/causes/evidence.h"
#include "audit/infer/policies.h"
#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"
#include "audit/tally/shown.h"

#include <inttypes.h>
#include <string.h>

/* Where nodes come and go all day, the changes between are merged. */
enum { MOST_RECOUNTS = 50 };

struct stock {
    int64_t nodes, size[RESOURCES];
};

/* One for each node group. */
static struct stock *count_nodes(const struct history *history, int64_t time)
{
    const struct site *site = history_site_at(history, time);
    struct stock *stocks = g_new0(struct stock, history->groups->len);
    g_autofree uint64_t *absent = bitset_new(history_node_count(history));
    ARRAY_FOREACH (const struct outage, outage, history->outages)
        if (outage->status >= NODE_FUTURE && outage->period.start <= time &&
            time < outage->period.end)
            bitset_put(absent, outage->node, true);
    for (int node = 0; node < history_node_count(history) && site->described; node++) {
        if (site->kind_of[node] == NONE || bitset_has(absent, node))
            continue;
        const struct kind *kind = &site->kinds[site->kind_of[node]];
        stocks[kind->group].nodes++;
        for (int r = 0; r < RESOURCES; r++)
            stocks[kind->group].size[r] += kind->size[r];
    }
    return stocks;
}

static void add_groups(const struct tally *tally, struct recap *recap)
{
    const struct history *history = tally->history;
    g_autofree struct stock *stocks = count_nodes(history, history->window.end - 1);
    for (guint g = 0; g < history->groups->len; g++) {
        const struct node_group *named = &g_array_index(history->groups, struct node_group, g);
        struct recap_group *group = ARRAY_APPEND(recap->groups, struct recap_group);
        group->name = recap_text(recap, "%s", named->name);
        group->gpu_type = recap_text(recap, "%s", named->gpu_type);
        group->nodes = stocks[g].nodes;
        memcpy(group->size, stocks[g].size, sizeof group->size);
    }
    ARRAY_FOREACH (const struct capacity_hour, hour, tally->capacity) {
        struct recap_group *group = &g_array_index(recap->groups, struct recap_group, hour->group);
        group->capacity.seconds[hour->resource][hour->class_number] += hour->seconds;
        recap->capacity.seconds[hour->resource][hour->class_number] += hour->seconds;
    }
}

static void add_hardware_changes(const struct history *history, struct recap *recap)
{
    g_autoptr(GArray) times = ARRAY_NEW(struct timed);
    ARRAY_FOREACH (const struct site, site, history->sites)
        timed_add(times, site->since, 0);
    g_array_append_vals(times, history->resizes->data, history->resizes->len);
    timed_sort(times);
    int64_t counted = history->window.start - 1;
    g_autofree struct stock *before = count_nodes(history, counted);
    for (int n = 1; n <= MOST_RECOUNTS; n++) {
        int64_t time = timed_at(times, timed_after(times, counted));
        if (time >= history->window.end)
            return;
        counted = n < MOST_RECOUNTS ? time : history->window.end - 1;
        struct stock *after = count_nodes(history, counted);
        for (guint g = 0; g < history->groups->len; g++)
            if (before[g].nodes != after[g].nodes && history_site_at(history, time - 1)->described)
                *ARRAY_APPEND(recap->changes, struct recap_change) = (struct recap_change){
                    time, "hardware",
                    recap_text(recap, "%s: from %" PRId64 " to %" PRId64 " nodes",
                               g_array_index(recap->groups, struct recap_group, g).name,
                               before[g].nodes, after[g].nodes)};
        g_free(before);
        before = after;
    }
}

const char *owner_kind_name(const struct history *history, int owner)
{
    return history_owner(history, owner)->kind == OWNER_QOS ? "qos"
           : history_owner(history, owner)->is_user         ? "user"
                                                            : "account";
}

static const char *owner_text(const struct history *history, int owner, struct recap *recap)
{
    return recap_text(recap, "%s %s", owner_kind_name(history, owner),
                      records_text(history->records, history_owner(history, owner)->name));
}

/* Each limit in a field's stored value, as "GrpTRES mem=3360G". */
static GPtrArray *spell_limits(const struct history *history, enum policy_field field,
                               const char *value)
{
    GPtrArray *limits = g_ptr_array_new_with_free_func(g_free);
    uint32_t tres_id = 0;
    int64_t cap = 0;
    uint64_t number = 0;
    while (policy_counts_tres(field) ? tres_next(&value, &tres_id, &cap)
                                     : digits_read(&value, &number) && number < UNSET) {
        GString *text = g_string_new(NULL);
        evidence_limit(history, field, tres_id, tres_id ? cap : (int64_t)number, text);
        g_ptr_array_add(limits, g_string_free(text, FALSE));
    }
    return limits;
}

static void add_standing(const struct history *history, int owner, struct recap *recap)
{
    for (enum policy_field field = 0; field < POLICY_MIN_PRIO_THRESHOLD; field++) {
        g_autoptr(GPtrArray) limits = spell_limits(
            history, field, policy_value(history, owner, field, history->window.end - 1, NULL));
        for (guint i = 0; i < limits->len; i++) {
            const char *text = limits->pdata[i];
            const char *equals = strrchr(text, '=');
            *ARRAY_APPEND(recap->limits, struct recap_limit) =
                (struct recap_limit){owner_text(history, owner, recap),
                                     recap_text(recap, "%.*s", (int)(equals - text), text),
                                     recap_text(recap, "%s", equals + 1)};
        }
    }
}

static void add_limit_change(const struct history *history, int owner,
                             const struct policy_change *change, struct recap *recap)
{
    const char *value = records_text(history->records, change->value);
    bool unknown = false;
    if (change->kind != CHANGE_SET || change->field >= POLICY_MIN_PRIO_THRESHOLD ||
        change->time < history->window.start || change->time >= history->window.end ||
        (g_str_equal(value,
                     policy_value(history, owner, change->field, change->time - 1, &unknown)) &&
         !unknown))
        return;
    g_autoptr(GPtrArray) limits = spell_limits(history, change->field, value);
    if (!limits->len)
        g_ptr_array_add(limits, g_strconcat("no ", policy_field_name(change->field), NULL));
    g_ptr_array_add(limits, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)limits->pdata);
    *ARRAY_APPEND(recap->changes, struct recap_change) = (struct recap_change){
        change->time, "limit",
        recap_text(recap, "%s: now %s", owner_text(history, owner, recap), list)};
}

static void mark_owners(const struct history *history, const struct payer *payer, bool *marked)
{
    for (int at = payer->assoc; at != NONE && !marked[at]; at = history_owner(history, at)->parent)
        marked[at] = true;
    if (payer->qos != NONE)
        marked[payer->qos] = true;
    if (payer->partition_qos != NONE)
        marked[payer->partition_qos] = true;
}

static void add_limits(const struct tally *tally, struct recap *recap)
{
    const struct history *history = tally->history;
    bool filtered = filter_is_set(&tally->options.filter);
    g_autofree bool *applies = g_new0(bool, history->policies->owners->len + 1);
    for (guint c = 0; c < history->cohorts->len && filtered; c++)
        if (tally->shown[c])
            mark_owners(
                history,
                history_payer(history, cohort_bids(history, history_cohort(history, c))->payer),
                applies);
    for (int number = 0; number < (int)history->policies->owners->len; number++) {
        const struct owner *owner = history_owner(history, number);
        if (owner->is_user || (filtered && !applies[number]))
            continue;
        add_standing(history, number, recap);
        for (guint i = 0; owner->changes && i < owner->changes->len; i++)
            add_limit_change(history, number,
                             g_array_index(owner->changes, const struct policy_change *, i), recap);
    }
}

static int by_time(const void *a, const void *b)
{
    return COMPARE(((const struct recap_change *)a)->time, ((const struct recap_change *)b)->time);
}

void provision_record(const struct tally *tally, struct recap *recap)
{
    if (recap->knows_idle) {
        add_groups(tally, recap);
        add_hardware_changes(tally->history, recap);
    }
    add_limits(tally, recap);
    g_array_sort(recap->changes, by_time);
}
