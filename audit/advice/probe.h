/* Asks the replay about an altered job. A probe stands in the job's place in the queue, meets every
 * cause that the job would, and changes nothing for anyone else. Close it before the next step. */
#ifndef SWHY_PROBE_H
#define SWHY_PROBE_H

#include "audit/causes/sweep.h"

/* A waiting job at the replay's present. */
struct subject {
    struct history *history; /* altered requests are added to it */
    struct replay *replay;
    struct waiter *waiter;
    struct entry *entry; /* that its verdict is about */
    struct verdict verdict;
};

struct outcome {
    bool starts;
    bool by_backfill; /* jobs ahead of it wait for nodes, so the main scheduler stops short */
    bool preempts;
    struct verdict verdict; /* unless it starts */
};

/* In the partition of one bid. */
struct waiter *probe_open_bid(const struct subject *subject, struct bid bid);

struct outcome probe_judge(const struct subject *subject, struct waiter *probe);
void probe_close(const struct subject *subject, struct waiter *probe);

/* Opens a probe in each of the job's partitions, judges and closes it. `request` is NULL for the
 * job's own. */
struct outcome probe_request(const struct subject *subject, const struct request *request);

#endif
