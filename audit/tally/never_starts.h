/* The jobs that still wait at the window's end, and cannot start as they stand. */
#ifndef SWHY_NEVER_STARTS_H
#define SWHY_NEVER_STARTS_H

#include "audit/tally/recap.h"

/* One user's jobs with one fault, in one partition. The texts are about the oldest. */
struct never_start {
    text_id user;
    int partition;
    unsigned detail;
    uint64_t jobs;
    int64_t since; /* when it became eligible */
    struct waited waited;
    bool certain;
    const char *example, *evidence;
    const char *fix; /* "" where advice is withheld */
};

/* struct never_start, the oldest first. The texts belong to `recap`. */
GArray *never_starts_of(const struct tally *tally, struct recap *recap);

#endif
