/* For loops over flat arrays that the compiler can vectorise. */
#ifndef SWHY_VECTOR_H
#define SWHY_VECTOR_H

#include "audit/model/base.h"

/* Marks a function that the compiler should also build for wider vector units. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

/* So many 32-bit values fill the widest vector, and a cache line. */
enum { VECTOR = 16 };

static inline int vector_padded(int count)
{
    return (count + VECTOR - 1) & -VECTOR;
}

/* Room for vector_padded(count) values of 32 bits, zeroed, from the start of a cache line on: a
 * vector that straddles two takes twice as long to load. For free(). */
void *vector_new(int count);

/* Writes the indexes of the values from `low` to `high`, in order, and returns how many there are.
 */
int vector_select(const uint32_t *values, int count, uint32_t low, uint32_t high, int *indexes);

#endif
