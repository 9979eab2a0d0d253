/* A job's share of the resources beyond CPUs, memory and GPUs. */
#ifndef SWHY_EXTRAS_H
#define SWHY_EXTRAS_H

#include "audit/infer/history.h"

/* In extras.amounts: as many as the piece has CPUs. */
enum { AS_CPUS = -1 };

/* The value for piece.extras, on one of `nodes` nodes. `tres` is what the job received. Sets
 * `estimated` where the type of a GPU has to be guessed. */
uint16_t extras_intern(struct history *history, const struct kind *kind,
                       const struct request *request, const char *tres, int partition, int nodes,
                       bool *estimated);

/* Even under CR_CPU, two jobs never share a core that slurm.conf describes. */
static inline void piece_complete_cores(struct piece *piece, const struct kind *kind,
                                        const struct cluster *cluster)
{
    int core = kind->hardware->cpus_per_core;
    if (core > 1 && cluster->select_unit == SELECT_CPU)
        piece->unused = (uint16_t)MIN((core - piece->cpus % core) % core,
                                      kind->size[RESOURCE_CPU] - piece->cpus);
    piece->cpus += piece->unused;
}

/* Adds `sign` times the piece's share to each slot of a node of this kind. */
static inline void piece_add_to(const struct history *history, const struct piece *piece,
                                const struct kind *kind, int sign, int32_t slots[SLOTS])
{
    slots[RESOURCE_CPU] += sign * piece->cpus;
    slots[RESOURCE_MEM] += sign * piece->memory;
    slots[RESOURCE_GPU] += sign * piece->gpus;
    if (!piece->extras)
        return;
    const struct extras *extras = KEYED_VALUE(&history->extras, struct extras, piece->extras - 1);
    for (int i = 0; i < SLOTS - RESOURCES && extras->counters[i] != NONE; i++) {
        int slot = kind_slot(kind, extras->counters[i]);
        if (slot != NONE)
            slots[slot] +=
                sign * (extras->amounts[i] == AS_CPUS ? piece->cpus : extras->amounts[i]);
    }
}

#endif
