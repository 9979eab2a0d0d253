/* A waiter's verdict mostly swings between a few rulings, as nodes come free and are taken. Until
 * the replay marks the waiter, each follows from its lanes' signs alone, and so is reached once. */
#ifndef SWHY_PRECEDENTS_H
#define SWHY_PRECEDENTS_H

#include "audit/causes/trial.h"

enum { PRECEDENT_BITS = 4, PRECEDENTS = 1 << PRECEDENT_BITS };

/* Zeroed, it holds none. */
struct precedents {
    struct ruling rulings[PRECEDENTS]; /* with the situation in place of the blocker */
};

/* Keeps the ruling that judge_waiter() has just reached, unless it rests on more than the signs. */
void precedents_add(struct precedents *precedents, const struct trial *trial,
                    int64_t could_start_since);

/* Does what judge_waiter() would for the entry's waiter, or returns false if there is no precedent.
 * trial.until is not set: the alarms of the precedents stand. */
bool precedents_follow(const struct precedents *precedents, struct replay *replay,
                       struct entry *entry, int64_t *could_start_since, struct trial *trial);

#endif
