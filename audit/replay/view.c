#include "audit/replay/view.h"

#include "audit/infer/policies.h"
#include "audit/infer/runs.h"
#include "audit/model/slurm_text.h"

#include <string.h>

static enum grip grip_of_mode(unsigned mode)
{
    if (mode & (PREEMPT_CANCEL | PREEMPT_REQUEUE))
        return GRIP_NONE;
    return mode & PREEMPT_SUSPEND ? GRIP_MEMORY : GRIP_ALL;
}

static uint8_t *partition_grips(const struct views *views, int tier)
{
    uint32_t count = keyed_count(&views->history->partitions);
    uint8_t *grips = g_malloc(count);
    for (uint32_t p = 0; p < count; p++) {
        const struct partition *config = views->site->partitions[p].config;
        grips[p] =
            config && config->priority_tier < tier ? grip_of_mode(config->preempt_mode) : GRIP_ALL;
    }
    return grips;
}

/* A QOS without a PreemptMode of its own has the cluster's. */
static uint8_t *qos_grips(const struct views *views, int qos)
{
    const struct history *history = views->history;
    uint8_t *grips =
        memset(g_malloc(history->policies->owners->len), GRIP_ALL, history->policies->owners->len);
    const char *list = policy_value(history, qos, POLICY_PREEMPT, views->time, NULL);
    uint32_t id = 0;
    uint32_t last = 0;
    uint32_t step = 0;
    while (task_list_next(&list, &id, &last, &step)) {
        int victim = policies_find_owner(history->policies, OWNER_QOS, id);
        unsigned mode =
            (unsigned)policy_number(history, victim, POLICY_PREEMPT_MODE, views->time, 0);
        if (victim != NONE)
            grips[victim] = grip_of_mode(mode & ~(unsigned)(PREEMPT_WITHIN | PREEMPT_GANG)
                                             ? mode
                                             : views->site->cluster->preempt_mode);
    }
    return grips;
}

static int add_view(struct views *views, struct view view)
{
    bool added = false;
    uint32_t number = keyed_number(&views->list, &view, sizeof view, &added);
    if (added) {
        *KEYED_VALUE(&views->list, struct view, number) = view;
        g_ptr_array_add(views->grips, view.tier          ? partition_grips(views, view.tier)
                                      : view.qos != NONE ? qos_grips(views, view.qos)
                                                         : NULL);
    }
    return (int)number;
}

void views_init(struct views *views, const struct history *history, const struct site *site,
                int64_t time)
{
    *views = (struct views){history,
                            site,
                            time,
                            {0},
                            bitset_new((int)history->policies->owners->len),
                            g_ptr_array_new_with_free_func(g_free)};
    for (guint qos = history->records->assocs->len;
         qos < history->policies->owners->len && site->cluster->preempt_type == PREEMPT_BY_QOS;
         qos++) {
        g_autofree uint8_t *grips = qos_grips(views, (int)qos);
        for (guint victim = history->records->assocs->len; victim < history->policies->owners->len;
             victim++)
            if (grips[victim] != GRIP_ALL)
                bitset_put(views->victims, (int)victim, true);
    }
    keyed_init(&views->list, sizeof(struct view));
    add_view(views, (struct view){0, NONE, 1});
}

void views_clear(struct views *views)
{
    keyed_clear(&views->list);
    g_ptr_array_unref(views->grips);
    g_free(views->victims);
}

/* Tiers that can preempt the same partitions share a view: the one just above the highest victim.
 */
static int preempting_tier(const struct site *site, const struct partition *own)
{
    int tier = 0;
    for (int p = 0; p < site->cluster->partition_count; p++) {
        const struct partition *other = &site->cluster->partitions[p];
        if (other->priority_tier < own->priority_tier &&
            grip_of_mode(other->preempt_mode) != GRIP_ALL)
            tier = MAX(tier, other->priority_tier + 1);
    }
    return tier;
}

int views_number(struct views *views, const struct bid *bid)
{
    const struct history *history = views->history;
    const struct partition *partition = views->site->partitions[bid->partition].config;
    enum preempt_type type = views->site->cluster->preempt_type;
    int qos = history_payer(history, bid->payer)->qos;
    struct view view = {0, NONE, 1};
    if (!partition)
        return PLAIN_VIEW;
    if (run_flags(history_request(history, bid->request), partition) & RUN_SHARES_CORES)
        view.jobs_per_core = partition->jobs_per_core;
    if (type == PREEMPT_BY_PARTITION)
        view.tier = preempting_tier(views->site, partition);
    if (type == PREEMPT_BY_QOS && qos != NONE &&
        *policy_value(history, qos, POLICY_PREEMPT, views->time, NULL))
        view.qos = qos;
    return view.tier || view.qos != NONE || view.jobs_per_core > 1 ? add_view(views, view)
                                                                   : PLAIN_VIEW;
}

enum grip views_grip(const struct views *views, int view, int partition, uint32_t payer)
{
    const uint8_t *grips = g_ptr_array_index(views->grips, view);
    int index =
        views_get(views, view)->tier ? partition : history_payer(views->history, payer)->qos;
    return grips && index != NONE ? grips[index] : GRIP_ALL;
}

uint32_t views_precedence(const struct views *views, const struct bid *bid,
                          const struct job_record *job)
{
    const struct partition *partition = views->site->partitions[bid->partition].config;
    bool yields = views_can_preempt(views, history_payer(views->history, bid->payer)->qos);
    return (uint32_t)!yields << 17 | (uint32_t)(job->reservation_id != 0) << 16 |
           (uint16_t)(partition ? partition->priority_tier : 0);
}

bool views_may_yield(const struct views *views, int partition, uint32_t payer)
{
    const struct partition *config = views->site->partitions[partition].config;
    if (views->site->cluster->preempt_type == PREEMPT_BY_PARTITION)
        return config && grip_of_mode(config->preempt_mode) != GRIP_ALL;
    return views_can_preempt(views, history_payer(views->history, payer)->qos);
}
