/* What is idle and not yet claimed, in lots of equal nodes. Each lot comes from one bucket of the
 * plain view, and a bucket's lots are put together again whenever it changes. */
#ifndef SWHY_LOTS_H
#define SWHY_LOTS_H

#include "audit/replay/buckets.h"

/* What a lot must have to be of any use to a job. */
struct lot_filter {
    int32_t least[RESOURCES];
    int32_t kinds; /* the union of lot_kind_bits() */
};

/* One bit for the kind's group and one for the kind itself, each shared with others. Jobs that name
 * nodes split a few groups into hundreds of kinds. */
enum { LOT_GROUP_BITS = 0xffff, LOT_KIND_BITS = 0x7fff0000 };

static inline int32_t lot_kind_bits(const struct site *site, int kind)
{
    return 1 << site->kinds[kind].group % 16 | 1 << (16 + kind % 15);
}

struct lots {
    int32_t
        *free[RESOURCES]; /* on each of its nodes; no CPUs marks a lot that is spent or unused */
    int32_t *kind_bits, *nodes, *bucket;
    int32_t *next; /* of the same bucket, or among the unused */
    int count, capacity;
    int32_t first_unused;
    GArray *first_of_bucket; /* int32_t: a lot + 1 */
    GArray *fresh;           /* int32_t: lots made since this was last emptied */
};

void lots_init(struct lots *lots);
void lots_clear(struct lots *lots);

/* Replaces the bucket's lots by one with all its nodes, less `withheld` CPUs on each. */
void lots_renew(struct lots *lots, const struct site *site, int32_t number,
                const struct bucket *bucket, int32_t withheld);

/* Takes `amounts` from each of so many of the lot's nodes. Fewer than all become a new lot. */
void lots_take(struct lots *lots, int32_t lot, int32_t nodes, const int32_t amounts[RESOURCES]);

/* The first lot from `from` on that passes the filter, or lots.count. */
int32_t lots_next_with(const struct lots *lots, int32_t from, struct lot_filter filter);

static inline bool lot_passes(const struct lots *lots, int32_t lot, struct lot_filter filter)
{
    return (lots->free[RESOURCE_CPU][lot] >= filter.least[RESOURCE_CPU]) &
           (lots->free[RESOURCE_MEM][lot] >= filter.least[RESOURCE_MEM]) &
           (lots->free[RESOURCE_GPU][lot] >= filter.least[RESOURCE_GPU]) &
           ((lots->kind_bits[lot] & ~filter.kinds) == 0);
}

#endif
