#include "tests/support/plain_fit.h"

#include "audit/model/bitset.h"

bool plain_room(const struct plain_moment *moment, const struct plain_entry *entry, int node,
                unsigned terms, struct room *room)
{
    const struct node_state *state = &moment->occupancy.nodes[node];
    int kind = moment->site->kind_of[node];
    if (state->status >= NODE_FUTURE || !bitset_has(entry->shape.domain->kinds, kind))
        return false;
    bool hoped_up = terms & PLAIN_HOPED && state->status == NODE_MAYBE_DRAINING;
    bool up = status_in_service(state->status) || hoped_up;
    bool doubtful = state->estimates || moment->site->kinds[kind].guessed;
    if (up ? doubtful && terms & PLAIN_SURE : !(terms & PLAIN_ALL_UP))
        return false;
    occupancy_room(&moment->occupancy, node, entry->shape.view, 0, room);
    if (up && terms & PLAIN_HOPED)
        occupancy_add_doubt(&moment->occupancy, node, room);
    if (terms & PLAIN_UNRESERVED)
        room->free[RESOURCE_CPU] = MAX(0, room->free[RESOURCE_CPU] - entry->reserved[kind]);
    return true;
}

struct offer plain_offer(const struct plain_moment *moment, const struct plain_entry *entry,
                         int node, unsigned terms)
{
    struct room room;
    return plain_room(moment, entry, node, terms, &room) ? shape_offer(&entry->shape, &room)
                                                         : (struct offer){0, 0};
}

GArray *plain_candidates(const struct plain_moment *moment, const struct plain_entry *entry,
                         unsigned terms)
{
    GArray *candidates = ARRAY_NEW(struct candidate);
    for (int node = 0; node < moment->occupancy.node_count; node++) {
        struct candidate candidate = {node, plain_offer(moment, entry, node, terms)};
        if (candidate.offer.cpus)
            g_array_append_val(candidates, candidate);
    }
    return candidates;
}

bool plain_can_place(const struct plain_entry *entry, enum layout layout, const GArray *candidates)
{
    return layout_find(&entry->shape, layout, ARRAY_DATA(candidates, struct candidate),
                       (int)candidates->len, NULL, NULL);
}

bool plain_fits(const struct plain_moment *moment, const struct plain_entry *entry, unsigned terms,
                enum layout layout)
{
    g_autoptr(GArray) candidates = plain_candidates(moment, entry, terms);
    return plain_can_place(entry, layout, candidates);
}

enum layout plain_layout(const struct plain_moment *moment, const struct plain_entry *entry)
{
    return moment->now < entry->phase.since + layout_patience(&entry->shape)
               ? layout_wished(&entry->shape)
               : layout_required(&entry->shape);
}
