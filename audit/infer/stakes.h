/* The split's account of what is free, which can move CPUs between the nodes of a job with free
 * task placement. A later start on one of its nodes shows that it never had so many there. */
#ifndef SWHY_STAKES_H
#define SWHY_STAKES_H

#include "audit/infer/history.h"

struct stakes {
    struct history *history;
    int64_t (*used)[RESOURCES]; /* on each node */
    GArray **on_node;           /* struct node_stake, newest first */
    GHashTable *of_run;
};

void stakes_init(struct stakes *stakes, struct history *history);
void stakes_clear(struct stakes *stakes);

/* What is free of a resource on a node; negative where it is overfilled. */
int64_t stakes_free(const struct stakes *stakes, const struct site *site, int node,
                    enum resource resource);

/* Adds (`sign` 1) or takes away the pieces of run `number`; with `cpus_only`, for a suspension. */
void stakes_count(struct stakes *stakes, uint32_t number, int sign, bool cpus_only);

/* Lets the CPUs of a counted run move, in steps of `grain` and down to `least` on each node.
 * Each of its pieces must be one node. */
void stakes_open(struct stakes *stakes, const struct site *site, uint32_t number, int grain,
                 int least);
void stakes_close(struct stakes *stakes, uint32_t number);

/* Notes that the node has become fuller. */
void stakes_note(struct stakes *stakes, const struct site *site, int node);

/* Tries to leave at least so much free on the node; harder if a recorded start `must` have had it.
 */
void stakes_make_room(struct stakes *stakes, const struct site *site, int node, int64_t cpus,
                      int64_t memory, bool must);

#endif
