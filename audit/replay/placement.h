/* The one placement test: can a shape be laid on these nodes, and on which? */
#ifndef SWHY_PLACEMENT_H
#define SWHY_PLACEMENT_H

#include "audit/replay/shape.h"

struct candidate {
    int node;
    struct offer offer;
};

/* Candidates have a non-zero offer, and come in order of preference. `chosen`, unless NULL,
 * receives those used (struct candidate), each with no more than the job needs of it.
 * This looks at hardware alone; layout_find() adds the network. */
bool placement_find(const struct shape *shape, const struct candidate *candidates, int count,
                    GArray *chosen);

/* The same with only the candidates for which `keep` (one flag for each) is set. */
bool placement_find_among(const struct shape *shape, const struct candidate *candidates, int count,
                          const bool *keep, GArray *chosen);

#endif
