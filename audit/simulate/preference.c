#include "audit/simulate/preference.h"

#include <stdlib.h>

struct option {
    struct candidate candidate;
    uint64_t weight;
    int32_t cpus; /* that the job could use there, however few it needs */
    int32_t leaf;
    bool taken;
};

/* Consecutive nodes of one weight, or those of a leaf switch. */
struct stretch {
    struct option *first;
    int count;
    int64_t cpus;
};

struct choice {
    const struct shape *shape;
    bool by_leaf;
    int64_t cpus, nodes; /* still wanted */
    struct candidate *next;
};

static struct option describe(const struct controller *controller, const struct choice *choice,
                              struct candidate candidate)
{
    const struct shape *shape = choice->shape;
    const struct request *request = &shape->request;
    const struct kind *kind = occupancy_kind(&controller->occupancy, candidate.node);
    const int32_t *used = controller->occupancy.nodes[candidate.node].used;
    int32_t cpus = kind->size[RESOURCE_CPU] - used[RESOURCE_CPU];
    /* A job that wants GPUs prefers the nodes that have most of them free. */
    int32_t gpus = request->gpus ? CLAMP(kind->size[RESOURCE_GPU] - used[RESOURCE_GPU], 0, 255) : 0;
    if (request->memory_form == MEMORY_PER_CPU && request->memory)
        cpus = MIN(cpus, (kind->size[RESOURCE_MEM] - used[RESOURCE_MEM]) / request->memory);
    if (request->min_nodes > 1 || shape->is_flexible)
        cpus = candidate.offer.cpus;
    return (struct option){candidate, (uint64_t)kind->hardware->weight << 8 | (uint8_t)(255 - gpus),
                           MAX(cpus, candidate.offer.cpus),
                           choice->by_leaf ? shape->domain->unit_of[candidate.node] : NONE, false};
}

static int by_leaf(const void *a, const void *b)
{
    const struct option *x = a;
    const struct option *y = b;
    if (x->weight != y->weight)
        return COMPARE(x->weight, y->weight);
    return x->leaf != y->leaf ? COMPARE(x->leaf, y->leaf)
                              : COMPARE(x->candidate.node, y->candidate.node);
}

static int by_load(const void *a, const void *b)
{
    const struct option *x = a;
    const struct option *y = b;
    return x->weight == y->weight && x->cpus != y->cpus ? COMPARE(y->cpus, x->cpus) : by_leaf(a, b);
}

static int find_stretches(const struct choice *choice, struct option *options, int count,
                          struct stretch *stretches)
{
    int found = 0;
    for (int i = 0; i < count; i++) {
        bool joins =
            i && options[i].weight == options[i - 1].weight &&
            (choice->by_leaf ? options[i].leaf == options[i - 1].leaf
                             : options[i].candidate.node == options[i - 1].candidate.node + 1);
        if (!joins)
            stretches[found++] = (struct stretch){&options[i], 0, 0};
        stretches[found - 1].count++;
        stretches[found - 1].cpus += options[i].cpus;
    }
    return found;
}

static bool suffices(const struct choice *choice, const struct stretch *stretch)
{
    return stretch->cpus >= choice->cpus && stretch->count >= choice->nodes;
}

/* The smallest that is enough, or else the largest. */
static bool is_better(const struct choice *choice, const struct stretch *stretch,
                      const struct stretch *best)
{
    if (stretch->first->weight != best->first->weight)
        return stretch->first->weight < best->first->weight;
    if (suffices(choice, stretch) != suffices(choice, best))
        return suffices(choice, stretch);
    int64_t larger = choice->by_leaf ? stretch->count - best->count : stretch->cpus - best->cpus;
    return suffices(choice, stretch) ? larger < 0 : larger > 0;
}

static bool wants_more(const struct choice *choice)
{
    return choice->cpus > 0 || choice->nodes > 0;
}

static void take(struct choice *choice, struct option *option)
{
    *choice->next++ = option->candidate;
    option->taken = true;
    choice->cpus -= option->candidate.offer.cpus;
    choice->nodes--;
}

/* Without a tree, the last node is the fullest that can hold the rest. */
static void take_from(struct choice *choice, const struct stretch *stretch)
{
    struct option *end = stretch->first + stretch->count;
    struct option *best = NULL;
    for (struct option *at = stretch->first; !choice->by_leaf && choice->nodes <= 1 && at < end;
         at++)
        if (at->cpus >= choice->cpus && (!best || at->cpus < best->cpus))
            best = at;
    for (struct option *at = best ? best : stretch->first; at < end && wants_more(choice); at++)
        take(choice, at);
}

static void take_best_fits(struct choice *choice, struct option *options, int count)
{
    g_autofree struct stretch *stretches = g_new(struct stretch, (guint)count);
    int stretch_count = find_stretches(choice, options, count, stretches);
    while (wants_more(choice)) {
        struct stretch *best = NULL;
        for (struct stretch *stretch = stretches; stretch < stretches + stretch_count; stretch++)
            if (stretch->count && (!best || is_better(choice, stretch, best)))
                best = stretch;
        if (!best)
            return;
        take_from(choice, best);
        best->count = 0;
    }
}

void preference_sort(const struct controller *controller, const struct shape *shape,
                     GArray *candidates)
{
    const struct topology *topology = shape->domain->topology;
    bool least_loaded = shape->partition->least_loaded;
    int count = (int)candidates->len;
    struct choice choice = {
        shape,
        topology && !least_loaded && !shape->request.spread &&
            !shape->site->cluster->topology_optional,
        shape->request.cpus,
        shape->request.min_nodes,
        ARRAY_DATA(candidates, struct candidate),
    };
    g_autofree struct option *options = g_new(struct option, candidates->len);
    bool sorted = true;
    for (int i = 0; i < count; i++) {
        options[i] = describe(controller, &choice, choice.next[i]);
        sorted = sorted && (!i || by_leaf(&options[i - 1], &options[i]) < 0);
    }
    if (least_loaded || (choice.by_leaf && !sorted))
        qsort(options, (size_t)count, sizeof *options, least_loaded ? by_load : by_leaf);
    if (!least_loaded)
        take_best_fits(&choice, options, count);
    for (int i = 0; i < count; i++)
        if (!options[i].taken)
            *choice.next++ = options[i].candidate;
}
