/* Sets of small integers, as arrays of words that g_free() frees. */
#ifndef SWHY_BITSET_H
#define SWHY_BITSET_H

#include "audit/model/base.h"

static inline int bitset_words(int size)
{
    return size / 64 + 1;
}

static inline uint64_t *bitset_new(int size)
{
    return g_new0(uint64_t, bitset_words(size));
}

static inline bool bitset_has(const uint64_t *set, int item)
{
    return set[(unsigned)item / 64] >> (unsigned)item % 64 & 1;
}

static inline void bitset_put(uint64_t *set, int item, bool member)
{
    uint64_t *word = &set[(unsigned)item / 64];
    unsigned bit = (unsigned)item % 64;
    *word = (*word & ~(UINT64_C(1) << bit)) | (uint64_t)member << bit;
}

/* Whether the two have a member in common. */
static inline bool bitset_meet(const uint64_t *a, const uint64_t *b, int size)
{
    for (int word = 0; word < bitset_words(size); word++)
        if (a[word] & b[word])
            return true;
    return false;
}

/* The first member from `from` on, or `size` if there is none. */
static inline int bitset_next(const uint64_t *set, int size, int from)
{
    for (; from < size; from = (from | 63) + 1) {
        uint64_t rest = set[(unsigned)from / 64] >> (unsigned)from % 64;
        if (rest)
            return from + __builtin_ctzll(rest);
    }
    return size;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here. */
#define BITSET_FOREACH(item, set, size)                                                            \
    for (int item = bitset_next(set, size, 0); (item) < (size);                                    \
         (item) = bitset_next(set, size, (item) + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
