/* Whether a waiting shape fits: from its lane's counts, and where those cannot tell, node by node.
 */
#ifndef SWHY_FIT_H
#define SWHY_FIT_H

#include "audit/replay/layout.h"
#include "audit/replay/supply.h"

/* The weight of the nodes that suit it; their number, unless the shape is flexible. */
static inline int32_t fit_weight(const struct lane *lane, enum basis basis)
{
    int32_t weight = basis == BASIS_UNHELD ? -*lane_cell(lane, COLUMN_HELD) : 0;
    for (int trust = 0; trust < TRUSTS; trust++)
        weight += basis_counts(basis, trust) ? *lane_cell(lane, COLUMN_COUNT + trust) : 0;
    return weight;
}

/* Replaces the contents of `candidates` with the nodes that suit it, in order. */
void fit_candidates(const struct supply *supply, const struct lane *lane, enum basis basis,
                    GArray *candidates);

/* Sets the lane watching, since the answer can then change while the counts do not.
 * `widest` is as for layout_find(). */
bool fit_by_placing(const struct supply *supply, struct lane *lane, enum basis basis,
                    enum layout layout, int *widest);

static inline bool fit_test(const struct supply *supply, struct lane *lane, enum basis basis,
                            enum layout layout)
{
    return fit_weight(lane, basis) >= shape_quorum(lane->shape) &&
           ((layout == LAYOUT_ANY && !lane->shape->needs_placing) ||
            fit_by_placing(supply, lane, basis, layout, NULL));
}

/* The first booking in queue order that holds a node which suits it, or NULL. */
const struct booking *fit_first_booking(struct supply *supply, struct lane *lane);

#endif
