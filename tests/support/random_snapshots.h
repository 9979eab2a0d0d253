/* Random snapshots of a random story. They need not agree with it. */
#ifndef SWHY_TESTS_RANDOM_SNAPSHOTS_H
#define SWHY_TESTS_RANDOM_SNAPSHOTS_H

#include "tests/support/random_site.h"

/* Adds them to dice.story, which has its jobs. */
void random_snapshots(struct dice *dice);

#endif
