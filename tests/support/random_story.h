/* Seeded random histories, in which every feature of Slurm that swhy knows meets every other.
 * Jobs start at random where they have room, so any cause can hold for any length of time. */
#ifndef SWHY_TESTS_RANDOM_STORY_H
#define SWHY_TESTS_RANDOM_STORY_H

#include "tests/support/story.h"

struct story_size {
    int nodes; /* a multiple of 8 */
    int submissions, seconds;
};

/* Its jobs begin before STORY_START. It has not been told yet. */
struct story *random_story(uint32_t seed, struct story_size size);

/* The same, told from its start. For most seeds it then forgets that the jobs broke limits, which
 * would leave no verdict certain. */
struct story *random_story_told(uint32_t seed, struct story_size size);

/* The seeds from 1 to `last`, unless SWHY_SEEDS=FIRST-LAST names others. */
struct seeds {
    uint32_t first, last;
};
struct seeds random_seeds(uint32_t last);

#define SEEDS_FOREACH(seed, count)                                                                 \
    for (uint32_t seed = random_seeds(count).first; (seed) <= random_seeds(count).last; (seed)++)

#endif
