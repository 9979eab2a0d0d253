/* What a job asked for, completed from its row, its options and what it later received. */
#ifndef SWHY_REQUEST_H
#define SWHY_REQUEST_H

#include "audit/model/records.h"

enum memory_form { MEMORY_PER_NODE, MEMORY_PER_CPU, MEMORY_PER_GPU, MEMORY_WHOLE_NODE };
enum gres_form { GRES_PER_NODE, GRES_PER_JOB, GRES_PER_TASK };
enum { MAX_GRES_ASKS = 3 };

/* Texts are in history.words. */
struct gres_ask {
    text_id name, type;
    int32_t count; /* 0 ends the list */
    int32_t form;  /* enum gres_form */
};

/* Equal requests are stored once. Texts are in history.words. */
struct request {
    int32_t min_nodes;
    int32_t max_nodes; /* 0 for any number */
    int32_t cpus;      /* in all */
    int32_t cpus_per_task;
    int32_t min_cpus; /* on each node; less than an even share where tasks may be placed freely */
    int32_t max_cpus; /* on each node; 0 for no bound */
    int32_t memory;
    int32_t gpus; /* in all, on the fewest nodes */
    struct gres_ask gres[MAX_GRES_ASKS];
    uint32_t time_limit; /* minutes, UNSET or UNLIMITED */
    uint32_t time_min;   /* minutes, or 0 */
    int32_t switches;
    int32_t switch_wait; /* NONE for the cluster's longest */
    int32_t segment_size;
    text_id constraint, nodelist, exclude, licenses;
    text_id tres; /* tres_req, in records.texts */
    /* Taken to lie evenly on the fewest nodes, though a script that is not on record may have asked
     * for tasks that go anywhere. Not a bool, so that the struct has no padding. */
    uint32_t may_be_tasks;
    uint8_t memory_form;
    uint8_t exclusive; /* enum exclusive */
    bool one_thread;   /* each CPU asked for takes a whole core */
    bool oversubscribe, contiguous, spread;
    bool estimated;      /* its shape was borrowed from other jobs, or guessed */
    bool no_memory_size; /* it set none, and the cluster has no default */
};

static inline bool request_is_flexible(const struct request *request)
{
    return (int64_t)request->min_cpus * request->min_nodes < request->cpus;
}

/* The memory asked for in all, given a node's size where it asks for whole nodes. */
int64_t request_memory(const struct request *request, int64_t node_memory);

/* How many of one GRES it asks for in all, on the fewest nodes. */
int64_t request_gres_total(const struct request *request, const struct gres_ask *ask);

struct history;

/* Fills history.request_of. A job with no options on record borrows the layout of others that
 * asked for the same totals. */
void requests_build(struct history *history);

/* The number in history.requests of a request equal to this. */
uint32_t request_intern(struct history *history, const struct request *request);

#endif
