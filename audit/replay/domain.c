#include "audit/replay/domain.h"

#include "audit/infer/node_lists.h"

void domains_init(struct domains *domains, const struct history *history, const struct site *site)
{
    *domains = (struct domains){history, site, {0}};
    keyed_init(&domains->known, sizeof(struct domain *));
}

static void free_sets(uint64_t **sets, int count)
{
    for (int i = 0; i < count; i++)
        g_free(sets[i]);
    g_free(sets);
}

void domains_clear(struct domains *domains)
{
    for (uint32_t i = 0; i < keyed_count(&domains->known); i++) {
        struct domain *domain = *KEYED_VALUE(&domains->known, struct domain *, i);
        free_sets(domain->alike, domain->alike_count);
        free_sets(domain->quota_kinds, domain->quota_count);
        g_free(domain->quotas);
        g_free(domain->kinds);
        g_free(domain->ranges);
        g_free(domain->unit_of);
        g_free(domain);
    }
    keyed_clear(&domains->known);
}

static uint64_t *kinds_satisfying(const struct site *site, const char *expression)
{
    uint64_t *kinds = bitset_new(site->kind_count);
    for (int k = 0; k < site->kind_count; k++)
        bitset_put(kinds, k, features_satisfy(site->kinds[k].hardware->features, expression));
    return kinds;
}

static void read_constraint(const struct domains *domains, struct domain *domain,
                            const char *constraint)
{
    struct feature_request features;
    feature_request_parse(&features, constraint);
    domain->kinds = kinds_satisfying(domains->site, features.every_node ? features.every_node : "");
    domain->alike_count = features.all_alike ? (int)g_strv_length(features.all_alike) : 0;
    domain->alike = g_new(uint64_t *, domain->alike_count);
    for (int i = 0; i < domain->alike_count; i++)
        domain->alike[i] = kinds_satisfying(domains->site, features.all_alike[i]);
    domain->quota_count = features.quota_count;
    domain->quota_kinds = g_new(uint64_t *, features.quota_count);
    domain->quotas = g_new(int, features.quota_count);
    for (int i = 0; i < features.quota_count; i++) {
        domain->quota_kinds[i] = kinds_satisfying(domains->site, features.quotas[i].expression);
        domain->quotas[i] = features.quotas[i].nodes;
    }
    feature_request_clear(&features);
}

static bool has_asked_types(const struct history *history, const struct kind *kind,
                            const struct request *request)
{
    for (const struct gres_ask *ask = request->gres; ask < request->gres + MAX_GRES_ASKS; ask++)
        if (ask->type && !node_gres_count(kind->hardware, history_word(history, ask->name),
                                          history_word(history, ask->type)))
            return false;
    return true;
}

static bool names_all_its_nodes(const struct request *request, const struct node_list *required)
{
    return required && request->max_nodes && required->node_count >= request->max_nodes;
}

static void narrow_kinds(const struct domains *domains, struct domain *domain,
                         const struct request *request, int partition)
{
    const struct history *history = domains->history;
    const struct site *site = domains->site;
    const struct node_list *excluded =
        node_list_named(history, history_word(history, request->exclude));
    bool only_named = names_all_its_nodes(request, domain->required);
    g_autofree uint64_t *barred = bitset_new(site->kind_count);
    g_autofree uint64_t *named = bitset_new(site->kind_count);
    if (excluded)
        node_list_mark_kinds(history, site, excluded, barred);
    if (only_named)
        node_list_mark_kinds(history, site, domain->required, named);
    for (int k = 0; k < site->kind_count; k++)
        if (!bitset_has(site->partitions[partition].kinds, k) || bitset_has(barred, k) ||
            (only_named && !bitset_has(named, k)) ||
            !has_asked_types(history, &site->kinds[k], request))
            bitset_put(domain->kinds, k, false);
    /* From 23.02 a list longer than the job is a choice. One as long leaves nothing to check. */
    if (only_named)
        domain->required = NULL;
}

static void list_nodes(const struct domains *domains, struct domain *domain)
{
    const int *kind_of = domains->site->kind_of;
    GArray *ranges = ARRAY_NEW(struct node_range);
    bool inside = false;
    for (int node = 0; node < history_node_count(domains->history); node++) {
        bool member = kind_of[node] != NONE && bitset_has(domain->kinds, kind_of[node]);
        struct node_range range = {node, 0};
        if (member && !(inside && kind_of[node] == kind_of[node - 1]))
            g_array_append_val(ranges, range);
        if (member)
            g_array_index(ranges, struct node_range, ranges->len - 1).count++;
        domain->node_count += member;
        inside = member;
    }
    domain->range_count = (int)ranges->len;
    domain->ranges = (struct node_range *)(void *)g_array_free(ranges, FALSE);
}

static void read_topology(const struct domains *domains, struct domain *domain,
                          const struct partition *partition)
{
    const struct history *history = domains->history;
    const struct cluster *cluster = domains->site->cluster;
    int root = NONE;
    if (!partition || partition->topology == NONE)
        return;
    domain->topology = &cluster->topologies[partition->topology];
    domain->unit_of = g_new(int, history_node_count(history));
    for (int node = 0; node < history_node_count(history); node++)
        domain->unit_of[node] = NONE;
    for (int u = 0; u < domain->topology->unit_count; u++) {
        const struct topology_unit *unit = &domain->topology->units[u];
        for (int i = 0; i < unit->node_count; i++) {
            int node = history->sites->len == 1
                           ? unit->nodes[i]
                           : node_number(history, cluster->nodes[unit->nodes[i]].name);
            if (domain->unit_of[node] != NONE ||
                !bitset_has(domain->kinds, domains->site->kind_of[node]))
                continue;
            domain->unit_of[node] = u;
            domain->several_trees |= root != NONE && root != unit->root;
            root = unit->root;
        }
    }
}

const struct domain *domains_get(struct domains *domains, const struct request *request,
                                 int partition)
{
    const struct history *history = domains->history;
    const struct node_list *required =
        node_list_named(history, history_word(history, request->nodelist));
    uint32_t key[5 + 2 * MAX_GRES_ASKS] = {
        (uint32_t)partition, request->constraint, request->nodelist, request->exclude,
        2 * names_all_its_nodes(request, required) + (request->max_nodes != 1)};
    for (int i = 0; i < MAX_GRES_ASKS; i++) {
        key[5 + 2 * i] = request->gres[i].type ? request->gres[i].name : 0;
        key[6 + 2 * i] = request->gres[i].type;
    }
    bool added = false;
    uint32_t number = keyed_number(&domains->known, key, sizeof key, &added);
    struct domain **slot = KEYED_VALUE(&domains->known, struct domain *, number);
    if (!added)
        return *slot;

    struct domain *domain = *slot = g_new0(struct domain, 1);
    domain->number = (int)number;
    domain->required = required;
    read_constraint(domains, domain, history_word(history, request->constraint));
    narrow_kinds(domains, domain, request, partition);
    list_nodes(domains, domain);
    if (request->max_nodes != 1)
        read_topology(domains, domain, domains->site->partitions[partition].config);
    return domain;
}
