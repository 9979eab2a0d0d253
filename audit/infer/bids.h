/* The ways in which a waiting job could have started: its partitions, before and after any edit. */
#ifndef SWHY_BIDS_H
#define SWHY_BIDS_H

#include "audit/infer/history.h"

struct bid_maker {
    struct history *history;
    struct keyed known;    /* struct bid_list */
    struct keyed rewrites; /* differences from the submit line that no person can have made */
    bool rewrites_found;
};

void bid_maker_init(struct bid_maker *maker, struct history *history);
void bid_maker_clear(struct bid_maker *maker);

/* Sets the cohort's bids from one of its jobs. Those of the row come first. */
void bid_maker_fill(struct bid_maker *maker, uint32_t number, struct cohort *cohort);

#endif
