/* The kinds of action, and the words for each. */
#ifndef SWHY_ACTION_KINDS_H
#define SWHY_ACTION_KINDS_H

#include "audit/tally/stranding.h"

enum action_kind {
    ACTION_STRANDED, /* plus an enum habit */
    ACTION_NEVER_STARTS = ACTION_STRANDED + HABITS,
    ACTION_LIMIT,
    ACTION_THROTTLE,
    ACTION_LICENSE,
    ACTION_NO_TIME_LIMIT,
    ACTION_LONG_TIME_LIMIT,
    ACTION_KEPT,
    ACTION_MAINTENANCE,
    ACTION_RESERVATION_AHEAD,
    ACTION_RESERVED,
    ACTION_SWITCHES,
    ACTION_CONTIGUOUS,
    ACTION_NETWORK,
    ACTION_BACKFILL_DEPTH,
    ACTION_CONTROLLER_DOWN,
    ACTION_PARTITION_DOWN,
    ACTION_SCHEDULER_DELAY,
    ACTION_UNEXPLAINED,
    ACTION_KINDS
};

/* In the texts, {what} is the subject, {job} the example and {set} a setting. */
struct action_words {
    const char *name;
    const char *problem; /* follows "430k CPU-h idle" */
    const char *step, *advice;
    bool expected;
};

extern const struct action_words action_words[ACTION_KINDS];

#endif
