/* The random cluster behind a random story: nodes n1 upward, its policies and its bad luck. */
#ifndef SWHY_TESTS_RANDOM_SITE_H
#define SWHY_TESTS_RANDOM_SITE_H

#include "tests/support/random_story.h"

/* Jobs are submitted from this long before the story's start. */
enum { RANDOM_LEAD = 120 };

struct dice {
    GRand *random;
    struct story *story;
    struct story_size size;
};

/* From `low` to `high`, both included. */
static inline int roll(struct dice *dice, int low, int high)
{
    return g_rand_int_range(dice->random, low, high + 1);
}

static inline bool one_in(struct dice *dice, int count)
{
    return roll(dice, 1, count) == 1;
}

/* One of the strings. */
#define PICK(dice, ...)                                                                            \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[roll(dice, 1, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)) - 1]

/* Makes dice.story, with all but the jobs. */
void random_site(struct dice *dice);

#endif
