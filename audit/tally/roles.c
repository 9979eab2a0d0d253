#include "audit/tally/roles.h"

#include "audit/infer/policies.h"
#include "audit/replay/view.h"

static enum role partition_role(const struct site *site, uint32_t count,
                                const struct site_partition *own)
{
    enum role role = ROLE_ORDINARY;
    bool yields = site->cluster->preempt_type == PREEMPT_BY_PARTITION &&
                  own->config->preempt_mode & (PREEMPT_SUSPEND | PREEMPT_REQUEUE | PREEMPT_CANCEL);
    for (const struct site_partition *other = site->partitions; other < site->partitions + count;
         other++) {
        if (!other->config || !bitset_meet(own->kinds, other->kinds, site->kind_count))
            continue;
        if (yields && other->config->priority_tier > own->config->priority_tier)
            return ROLE_PREEMPTIBLE;
        if (other->config->priority_tier < own->config->priority_tier)
            role = ROLE_OWNER;
    }
    return role;
}

void roles_init(struct roles *roles, const struct history *history)
{
    int64_t time = history->window.end - 1;
    const struct site *site = history_site_at(history, time);
    uint32_t partitions = keyed_count(&history->partitions);
    uint32_t payers = keyed_count(&history->policies->payers);
    *roles = (struct roles){g_malloc0(partitions), g_malloc0(payers)};
    for (uint32_t p = 0; p < partitions; p++)
        if (site->partitions[p].config)
            roles->of_partition[p] = partition_role(site, partitions, &site->partitions[p]);

    struct views views;
    views_init(&views, history, site, time);
    for (uint32_t p = 0; p < payers && site->cluster->preempt_type == PREEMPT_BY_QOS; p++) {
        int qos = history_payer(history, p)->qos;
        if (views_can_preempt(&views, qos))
            roles->of_payer[p] = ROLE_PREEMPTIBLE;
        else if (qos != NONE && *policy_value(history, qos, POLICY_PREEMPT, time, NULL))
            roles->of_payer[p] = ROLE_OWNER;
    }
    views_clear(&views);
}

void roles_clear(struct roles *roles)
{
    g_free(roles->of_partition);
    g_free(roles->of_payer);
}

const char *role_name(enum role role)
{
    static const char *const names[ROLES] = {"ordinary", "owner", "preemptible"};
    return names[role];
}
