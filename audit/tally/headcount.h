/* How many jobs, and how many different users, stand behind a total. Zeroed, it is empty. */
#ifndef SWHY_HEADCOUNT_H
#define SWHY_HEADCOUNT_H

#include "audit/model/texts.h"

struct headcount {
    uint64_t jobs, users;
    GHashTable *seen; /* private */
    text_id latest;   /* private */
};

void headcount_add(struct headcount *count, text_id user, uint64_t jobs);
/* `other` must count other jobs, but may have the same users. */
void headcount_merge(struct headcount *count, const struct headcount *other);
/* Frees its memory, and keeps the two numbers. */
void headcount_finish(struct headcount *count);

#endif
