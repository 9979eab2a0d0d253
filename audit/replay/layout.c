#include "audit/replay/layout.h"

#include <stdlib.h>

struct search {
    const struct shape *shape;
    const struct candidate *candidates;
    int count;
    GArray *chosen;
    bool *keep;
    int widest;
};

/* A leaf switch or a block, with what its candidates offer. */
struct bin {
    int number;
    int64_t weight;
};

enum layout layout_required(const struct shape *shape)
{
    const struct topology *topology = shape->domain->topology;
    if (!shape->has_layout)
        return LAYOUT_ANY;
    if (shape->request.contiguous)
        return LAYOUT_CONTIGUOUS;
    if (topology && topology->kind == TOPOLOGY_BLOCK)
        return LAYOUT_BLOCK;
    /* --spread-job and LLN use other selectors, which know nothing of the tree. */
    bool bypassed = shape->request.spread || shape->partition->least_loaded ||
                    (shape->site->cluster->topology_optional && !shape->request.switches);
    return shape->domain->several_trees && !bypassed ? LAYOUT_TREE : LAYOUT_ANY;
}

enum layout layout_wished(const struct shape *shape)
{
    const struct topology *topology = shape->domain->topology;
    enum layout required = layout_required(shape);
    bool wishes = shape->request.switches && topology && topology->kind == TOPOLOGY_TREE &&
                  required != LAYOUT_CONTIGUOUS && !shape->request.spread &&
                  !shape->partition->least_loaded;
    return wishes ? LAYOUT_SWITCHES : required;
}

int64_t layout_patience(const struct shape *shape)
{
    int longest = shape->site->cluster->scheduler.max_switch_wait;
    return shape->request.switch_wait > 0 ? MIN(shape->request.switch_wait, longest) : longest;
}

static bool try_kept(struct search *search)
{
    int kept = 0;
    for (int i = 0; i < search->count; i++)
        kept += search->keep[i];
    search->widest = MAX(search->widest, kept);
    return kept >= search->shape->request.min_nodes &&
           placement_find_among(search->shape, search->candidates, search->count, search->keep,
                                search->chosen);
}

static bool find_contiguous(struct search *search)
{
    const struct request *request = &search->shape->request;
    for (int first = 0, end = 0; first < search->count; first++) {
        bool new_run = first == end;
        for (end = MAX(end, first + 1);
             end < search->count &&
             search->candidates[end].node == search->candidates[end - 1].node + 1;)
            end++;
        int width = request->max_nodes ? MIN(request->max_nodes, end - first) : end - first;
        search->widest = MAX(search->widest, end - first);
        if ((new_run || width == request->max_nodes) && width >= request->min_nodes &&
            placement_find(search->shape, search->candidates + first, width, search->chosen))
            return true;
    }
    return false;
}

static int unit_of(const struct search *search, int index)
{
    return search->shape->domain->unit_of[search->candidates[index].node];
}

static int by_weight(const void *a, const void *b)
{
    const struct bin *x = a;
    const struct bin *y = b;
    return x->weight != y->weight ? COMPARE(y->weight, x->weight) : COMPARE(x->number, y->number);
}

/* Of the kept candidates, keeps those in the `most` richest bins of `span` units each. */
static void keep_richest(struct search *search, int span, int most)
{
    int bin_count = search->shape->domain->topology->unit_count / span + 1;
    g_autofree struct bin *bins = g_new0(struct bin, bin_count);
    g_autofree bool *rich = g_new0(bool, bin_count);
    int filled = 0;
    for (int i = 0; i < search->count; i++)
        if (search->keep[i])
            bins[unit_of(search, i) / span].weight += search->candidates[i].offer.cpus;
    for (int b = 0; b < bin_count; b++)
        if (bins[b].weight)
            bins[filled++] = (struct bin){b, bins[b].weight};
    if (filled <= most)
        return;
    qsort(bins, (size_t)filled, sizeof *bins, by_weight);
    for (int b = 0; b < most; b++)
        rich[bins[b].number] = true;
    for (int i = 0; i < search->count; i++)
        search->keep[i] = search->keep[i] && rich[unit_of(search, i) / span];
}

static bool find_in_tree(struct search *search, int leaves)
{
    const struct topology *topology = search->shape->domain->topology;
    g_autofree bool *tried = g_new0(bool, topology->unit_count + 1);
    for (int first = 0; first < search->count; first++) {
        if (unit_of(search, first) == NONE || tried[unit_of(search, first)])
            continue;
        int root = topology->units[unit_of(search, first)].root;
        for (int i = 0; i < search->count; i++) {
            search->keep[i] =
                unit_of(search, i) != NONE && topology->units[unit_of(search, i)].root == root;
            if (search->keep[i])
                tried[unit_of(search, i)] = true;
        }
        if (leaves)
            keep_richest(search, 1, leaves);
        if (try_kept(search))
            return true;
    }
    return false;
}

/* The index of the smallest block size that holds so many nodes, or the number of sizes. */
static int block_level(const struct topology *topology, int nodes)
{
    int level = 0;
    while (level < topology->block_size_count && topology->block_sizes[level] < nodes)
        level++;
    return level;
}

static int units_in_block(const struct topology *topology, int level)
{
    return level < topology->block_size_count
               ? MAX(1, topology->block_sizes[level] / topology->block_sizes[0])
               : topology->unit_count + 1;
}

/* Each segment lies in one block. What a block has beyond whole segments is of no use. */
static bool find_segments(struct search *search, int size)
{
    const struct topology *topology = search->shape->domain->topology;
    int span = units_in_block(topology, block_level(topology, size));
    g_autofree int *in_block = g_new0(int, topology->unit_count / span + 1);
    for (int i = 0; i < search->count; i++)
        if (unit_of(search, i) != NONE)
            in_block[unit_of(search, i) / span]++;
    for (int i = search->count; i-- > 0;) {
        int *left = unit_of(search, i) == NONE ? NULL : &in_block[unit_of(search, i) / span];
        search->keep[i] = left && *left % size == 0;
        if (left && !search->keep[i])
            --*left;
    }
    return try_kept(search);
}

/* The nodes lie in one aligned block of the smallest size that holds them, and in as few blocks of
 * the next smaller size as can. */
static bool find_in_block(struct search *search)
{
    const struct topology *topology = search->shape->domain->topology;
    int nodes = (int)search->shape->demand.nodes;
    int segment = search->shape->request.segment_size;
    if (segment > 0 && segment < nodes)
        return find_segments(search, segment);
    int level = block_level(topology, nodes);
    int span = units_in_block(topology, level);
    for (int block = 0; block * span < topology->unit_count; block++) {
        for (int i = 0; i < search->count; i++)
            search->keep[i] = unit_of(search, i) != NONE && unit_of(search, i) / span == block;
        if (level > 0) {
            int smaller = topology->block_sizes[level - 1];
            keep_richest(search, units_in_block(topology, level - 1),
                         (nodes + smaller - 1) / smaller);
        }
        if (try_kept(search))
            return true;
    }
    return false;
}

bool layout_find(const struct shape *shape, enum layout layout, const struct candidate *candidates,
                 int count, GArray *chosen, int *widest)
{
    g_autofree bool *keep = layout == LAYOUT_ANY ? NULL : g_new0(bool, count + 1);
    struct search search = {shape, candidates, count, chosen, keep, 0};
    bool found =
        layout == LAYOUT_ANY          ? placement_find(shape, candidates, count, chosen)
        : layout == LAYOUT_CONTIGUOUS ? find_contiguous(&search)
        : layout == LAYOUT_BLOCK
            ? find_in_block(&search)
            : find_in_tree(&search, layout == LAYOUT_SWITCHES ? shape->request.switches : 0);
    if (widest)
        *widest = search.widest;
    return found;
}
