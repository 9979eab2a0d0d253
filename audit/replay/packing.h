/* CPUs, GPUs and wholeness in one word, so that one subtraction compares them all: above each field
 * lies a guard bit, which only a borrow clears. */
#ifndef SWHY_PACKING_H
#define SWHY_PACKING_H

#include "audit/replay/shape.h"

enum { PACKED_CPUS = 0x3fff, GPU_SHIFT = 15, PACKED_GPUS = 0xfff, WHOLE_SHIFT = 28 };
#define PACKED_GUARDS UINT32_C(0xa8004000)
#define SUITS_NOTHING PACKED_CPUS

static inline uint32_t packing_of(int32_t cpus, int32_t gpus, int whole)
{
    return (uint32_t)MIN(cpus, PACKED_CPUS - 1) | (uint32_t)MIN(gpus, PACKED_GPUS) << GPU_SHIFT |
           (uint32_t)((whole & WHOLE_CPUS) | (whole & WHOLE_MEMORY) << 1) << WHOLE_SHIFT;
}

static inline bool packing_holds(const struct shape *shape)
{
    return shape->is_plain && shape->least[RESOURCE_CPU] < PACKED_CPUS &&
           shape->least[RESOURCE_GPU] <= PACKED_GPUS;
}

/* SUITS_NOTHING for a shape that it cannot hold. */
static inline int32_t packing_of_shape(const struct shape *shape)
{
    return packing_holds(shape) ? (int32_t)packing_of(shape->least[RESOURCE_CPU],
                                                      shape->least[RESOURCE_GPU], shape->whole)
                                : SUITS_NOTHING;
}

#endif
