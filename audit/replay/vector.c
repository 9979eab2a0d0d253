#include "audit/replay/vector.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK = 32 };

void *vector_new(int count)
{
    size_t size = (size_t)vector_padded(MAX(1, count)) * sizeof(int32_t);
    void *memory = aligned_alloc(VECTOR * sizeof(int32_t), size);
    if (!memory)
        g_error("failed to allocate %zu bytes", size);
    return memset(memory, 0, size);
}

VECTORISED int vector_select(const uint32_t *values, int count, uint32_t low, uint32_t high,
                             int *indexes)
{
    int found = 0;
    int first = 0;
    for (; first + CHUNK <= count; first += CHUNK) {
        uint32_t bits = 0;
        for (uint32_t i = 0; i < CHUNK; i++)
            bits |= (uint32_t)((values + first)[i] - low <= high - low) << i;
        for (; bits; bits &= bits - 1)
            indexes[found++] = first + __builtin_ctz(bits);
    }
    for (; first < count; first++)
        if (values[first] - low <= high - low)
            indexes[found++] = first;
    return found;
}
