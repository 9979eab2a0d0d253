/* The nodes that a request may use in a partition, whatever their size. */
#ifndef SWHY_DOMAIN_H
#define SWHY_DOMAIN_H

#include "audit/infer/history.h"
#include "audit/model/features.h"

struct domain {
    uint64_t *kinds;
    int node_count;
    struct node_range *ranges; /* the same nodes; each range is of one kind */
    int range_count;
    const struct node_list *required; /* by --nodelist, or NULL */
    /* From the constraint: sets of kinds, of which one must hold every node; and sets from each of
     * which some number of nodes must come. */
    uint64_t **alike, **quota_kinds;
    int *quotas;
    int alike_count, quota_count;
    const struct topology *topology; /* NULL for a flat network */
    int *unit_of;                    /* for each node, its leaf switch or block, or NONE */
    bool several_trees;
    int number;
};

struct domains {
    const struct history *history;
    const struct site *site;
    struct keyed known; /* struct domain * */
};

void domains_init(struct domains *domains, const struct history *history, const struct site *site);
void domains_clear(struct domains *domains);

/* Owned by `domains`. */
const struct domain *domains_get(struct domains *domains, const struct request *request,
                                 int partition);

/* From the domain's first node to its last. */
static inline struct node_range domain_span(const struct domain *domain)
{
    if (!domain->range_count)
        return (struct node_range){0, 0};
    const struct node_range *last = &domain->ranges[domain->range_count - 1];
    return (struct node_range){domain->ranges->first,
                               last->first + last->count - domain->ranges->first};
}

#endif
