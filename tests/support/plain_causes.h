/* The table of causes, for one entry at one moment. */
#ifndef SWHY_TESTS_PLAIN_CAUSES_H
#define SWHY_TESTS_PLAIN_CAUSES_H

#include "audit/causes/verdict.h"
#include "tests/support/plain_plan.h"

/* The rows of the table, in order. */
enum plain_row {
    ROW_NOT_ELIGIBLE,
    ROW_IMPOSSIBLE,
    ROW_LIMIT,
    ROW_LICENSE,
    ROW_SCHEDULER_DOWN,
    ROW_RESOURCES,
    ROW_RESERVATION,
    ROW_TOPOLOGY,
    ROW_PRIORITY_RESERVATION, /* also where fit is unknown */
    ROW_COULD_START,
};

struct plain_trial {
    const struct plain_moment *moment;
    const struct plain_plan *plan;
    const struct plain_entry *entry;
    struct ruling ruling;
    enum plain_row row; /* the first that applies */
};

struct plain_trial plain_try(const struct plain_moment *moment, const struct plain_plan *plan,
                             const struct plain_entry *entry);

/* Set the cause and the blocker, and return true. */
bool plain_rule(struct plain_trial *trial, enum cause cause, unsigned detail);
bool plain_blame(struct plain_trial *trial, enum blocker_kind kind, uint32_t blocker);

/* For an entry that could start: rules, if it needs nodes that are completing or booting. */
bool plain_explain_unready(struct plain_trial *trial);

#endif
