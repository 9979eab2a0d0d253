/* Waiting by the hour, told apart just far enough for actions and shortages to be dated. */
#ifndef SWHY_TOPICS_H
#define SWHY_TOPICS_H

#include "audit/tally/recap.h"

/* One hour of the cohorts that have one partition and ruling, and that call for the same kind of
 * action or, where one resource is short, have the same request. */
struct topic_hour {
    uint32_t hour;
    uint32_t cohort;      /* any one of them */
    struct ruling ruling; /* as in a share */
    struct waited waited;
    uint64_t claimed[RESOURCES];
};

/* `topics` holds struct topic_hour. Returns a number in it. */
uint32_t topics_find(struct keyed *topics, const struct history *history, uint32_t cohort,
                     struct ruling ruling);

/* Appends those that had any waiting to `rows`, and zeroes their sums. */
void topics_close_hour(struct keyed *topics, uint32_t hour, GArray *rows);

static inline struct share_of_wait topic_share(const struct topic_hour *topic)
{
    return (struct share_of_wait){.cohort = topic->cohort, .ruling = topic->ruling};
}

#endif
