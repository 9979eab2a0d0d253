#include "audit/replay/placement.h"

#include "audit/infer/node_lists.h"

#include <stdlib.h>
#include <string.h>

struct picking {
    const struct shape *shape;
    struct candidate *nodes; /* the first `taken` are in */
    int count, taken;
    int64_t cpus, gres;
};

static void take(struct picking *picking, int index)
{
    struct candidate chosen = picking->nodes[index];
    memmove(picking->nodes + picking->taken + 1, picking->nodes + picking->taken,
            (size_t)(index - picking->taken) * sizeof chosen);
    picking->nodes[picking->taken++] = chosen;
    picking->cpus += chosen.offer.cpus;
    picking->gres += chosen.offer.gres;
}

static bool take_required(struct picking *picking)
{
    const struct shape *shape = picking->shape;
    const struct node_list *required = shape->domain->required;
    if (!required)
        return true;
    g_autofree uint64_t *kinds = bitset_new(shape->site->kind_count);
    node_list_mark_kinds(shape->history, shape->site, required, kinds);
    for (int i = 0; i < picking->count; i++)
        if (bitset_has(kinds, shape->site->kind_of[picking->nodes[i].node]))
            take(picking, i);
    return picking->taken == required->node_count;
}

static bool take_quotas(struct picking *picking)
{
    const struct domain *domain = picking->shape->domain;
    int first_free = domain->quota_count > 1 ? picking->taken : 0;
    for (int q = 0; q < domain->quota_count; q++, first_free = picking->taken) {
        int lacking = domain->quotas[q];
        for (int i = first_free; i < picking->count && lacking; i++) {
            if (!bitset_has(domain->quota_kinds[q],
                            picking->shape->site->kind_of[picking->nodes[i].node]))
                continue;
            if (i >= picking->taken)
                take(picking, i);
            lacking--;
        }
        if (lacking)
            return false;
    }
    return true;
}

static bool has_enough(const struct picking *picking)
{
    const struct shape *shape = picking->shape;
    return picking->taken >= shape->request.min_nodes && picking->gres >= shape->total_gres &&
           (!shape->is_flexible || picking->cpus >= shape->request.cpus);
}

static int by_offer(const void *a, const void *b)
{
    const struct candidate *x = a;
    const struct candidate *y = b;
    if (x->offer.gres != y->offer.gres)
        return COMPARE(y->offer.gres, x->offer.gres);
    return x->offer.cpus != y->offer.cpus ? COMPARE(y->offer.cpus, x->offer.cpus)
                                          : COMPARE(x->node, y->node);
}

/* Each node has one task and one GRES; the first nodes then get all that they offer. */
static void trim(const struct picking *picking, GArray *chosen)
{
    const struct shape *shape = picking->shape;
    int64_t least = shape->request.min_cpus;
    int64_t cpus = shape->is_flexible ? shape->request.cpus - least * picking->taken : 0;
    int64_t gres = shape->total_gres - picking->taken;
    g_array_set_size(chosen, 0);
    for (int i = 0; i < picking->taken; i++) {
        struct candidate node = picking->nodes[i];
        int64_t more_cpus = CLAMP(node.offer.cpus - least, 0, MAX(0, cpus));
        int64_t more_gres = CLAMP(node.offer.gres - 1, 0, MAX(0, gres));
        node.offer = (struct offer){(int32_t)(least + more_cpus),
                                    shape->total_gres ? (int32_t)(1 + more_gres) : 0};
        cpus -= more_cpus;
        gres -= more_gres;
        g_array_append_val(chosen, node);
    }
}

static bool pick(struct picking *picking, GArray *chosen)
{
    const struct shape *shape = picking->shape;
    int most = shape->request.max_nodes ? shape->request.max_nodes : INT32_MAX;
    if (picking->count < shape->request.min_nodes || !take_required(picking))
        return false;
    if ((shape->is_flexible && shape->request.max_nodes) || shape->total_gres)
        qsort(picking->nodes + picking->taken, (size_t)(picking->count - picking->taken),
              sizeof(struct candidate), by_offer);
    if (!take_quotas(picking))
        return false;
    most = MAX(most, picking->taken);
    while (!has_enough(picking) && picking->taken < MIN(most, picking->count))
        take(picking, picking->taken);
    if (has_enough(picking) && chosen)
        trim(picking, chosen);
    return has_enough(picking);
}

bool placement_find_among(const struct shape *shape, const struct candidate *candidates, int count,
                          const bool *keep, GArray *chosen)
{
    const struct domain *domain = shape->domain;
    g_autofree struct candidate *nodes = g_new(struct candidate, count + 1);
    for (int alike = 0; alike < MAX(1, domain->alike_count); alike++) {
        struct picking picking = {.shape = shape, .nodes = nodes};
        for (int i = 0; i < count; i++)
            if ((!keep || keep[i]) &&
                (!domain->alike_count ||
                 bitset_has(domain->alike[alike], shape->site->kind_of[candidates[i].node])))
                nodes[picking.count++] = candidates[i];
        if (pick(&picking, chosen))
            return true;
    }
    return false;
}

bool placement_find(const struct shape *shape, const struct candidate *candidates, int count,
                    GArray *chosen)
{
    return placement_find_among(shape, candidates, count, NULL, chosen);
}
