/* Whether an entry fits at one moment, found by looking at every node. */
#ifndef SWHY_TESTS_PLAIN_FIT_H
#define SWHY_TESTS_PLAIN_FIT_H

#include "tests/support/plain_moment.h"

/* How to look at the nodes. With none of these, it is the best estimate of what is in service. */
enum plain_terms {
    PLAIN_SURE = 1,       /* leave out the nodes that hold an estimate */
    PLAIN_HOPED = 2,      /* take every estimate in the job's favour */
    PLAIN_ALL_UP = 4,     /* add the nodes that are out of service */
    PLAIN_UNRESERVED = 8, /* leave out what advance reservations keep from it */
};

/* False if the node does not count, or is not one that the entry may use. */
bool plain_room(const struct plain_moment *moment, const struct plain_entry *entry, int node,
                unsigned terms, struct room *room);
struct offer plain_offer(const struct plain_moment *moment, const struct plain_entry *entry,
                         int node, unsigned terms);

/* The nodes (struct candidate) that offer it something. The caller frees them. */
GArray *plain_candidates(const struct plain_moment *moment, const struct plain_entry *entry,
                         unsigned terms);
bool plain_can_place(const struct plain_entry *entry, enum layout layout, const GArray *candidates);
bool plain_fits(const struct plain_moment *moment, const struct plain_entry *entry, unsigned terms,
                enum layout layout);

/* The layout that it holds out for at this moment. */
enum layout plain_layout(const struct plain_moment *moment, const struct plain_entry *entry);

#endif
