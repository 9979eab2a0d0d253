/* A request in one partition, ready to be held against what is free on a node. */
#ifndef SWHY_SHAPE_H
#define SWHY_SHAPE_H

#include "audit/infer/check.h"
#include "audit/replay/domain.h"
#include "audit/replay/occupancy.h"

/* What a job could have of one node. No CPUs means that it cannot use the node. */
struct offer {
    int32_t cpus; /* counted as the request counts them */
    int32_t gres; /* of the GRES that it asks for as a total over its nodes */
};

enum { WHOLE_CPUS = 1, WHOLE_MEMORY = 2 };

struct shape_gres {
    int32_t count;
    enum gres_form form;
    bool is_gpu;
    int of_name, of_type; /* counters, or NONE */
};

/* What every verdict reads comes first, to share cache lines. */
struct shape {
    bool is_flexible; /* offers must add up to request.cpus; otherwise nodes are only counted */
    bool is_plain;    /* a node suits it exactly when `least` and `whole` are free */
    bool is_tasks;    /* flexible, and a node suits as many tasks as it has `least` free for */
    bool uses_counters;
    bool has_odd_totals; /* counters, or more than a lane's columns hold */
    bool needs_placing;  /* counting suitable nodes and their CPUs is not enough */
    bool has_layout;     /* the network, or --contiguous, may restrict it */
    bool estimated;
    bool needs_own_nodes;
    int32_t least[RESOURCES]; /* for other shapes, only a floor */
    int whole;                /* WHOLE_CPUS and WHOLE_MEMORY */
    int view;
    int partition_counter; /* for MaxCPUsPerNode, or NONE */
    struct demand demand;  /* on the smallest nodes that can hold it */
    int64_t seconds;       /* for which the scheduler plans it */
    struct request request;

    const struct history *history;
    const struct site *site;
    const struct partition *partition; /* NULL where its nodes are unknown, and so is fit */
    const struct domain *domain;
    text_id user; /* where nodes can be owned, and this user's or this job's can */
    struct shape_gres gres[MAX_GRES_ASKS];
    int gres_count;
    int32_t total_gres; /* that offers must add up to; 0 for none */
};

/* `request` is copied. `domain` must outlive the shape. */
void shape_init(struct shape *shape, const struct occupancy *occupancy,
                const struct request *request, int partition, const struct domain *domain, int view,
                text_id user);

/* The room's kind must be in the shape's domain. */
struct offer shape_offer(const struct shape *shape, const struct room *room);

/* What the job takes from the node if it is given `offer`, or part of it. */
void shape_take(const struct shape *shape, const struct kind *kind, struct offer offer,
                int32_t amounts[RESOURCES]);

/* How much a node with this offer counts towards shape_quorum(). */
static inline int32_t shape_weight(const struct shape *shape, struct offer offer)
{
    return shape->is_flexible ? offer.cpus : offer.cpus > 0;
}

static inline int32_t shape_quorum(const struct shape *shape)
{
    return shape->is_flexible ? shape->request.cpus : shape->request.min_nodes;
}

/* A quick test that rules out most rooms. For a plain shape only `whole` remains. */
static inline bool shape_may_suit(const struct shape *shape, const struct room *room)
{
    return (room->free[RESOURCE_CPU] >= shape->least[RESOURCE_CPU]) &
           (room->free[RESOURCE_MEM] >= shape->least[RESOURCE_MEM]) &
           (room->free[RESOURCE_GPU] >= shape->least[RESOURCE_GPU]);
}

static inline int room_whole(const struct site *site, const struct room *room)
{
    const int32_t *size = site->kinds[room->kind].size;
    return (room->free[RESOURCE_CPU] >= size[RESOURCE_CPU] ? WHOLE_CPUS : 0) |
           (room->free[RESOURCE_MEM] >= size[RESOURCE_MEM] ? WHOLE_MEMORY : 0);
}

#endif
