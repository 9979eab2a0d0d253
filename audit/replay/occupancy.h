/* The jobs on each node and its status at one moment, and so what is free there. */
#ifndef SWHY_OCCUPANCY_H
#define SWHY_OCCUPANCY_H

#include "audit/replay/view.h"

/* In room.user: the node's jobs belong to more than one user. */
#define SEVERAL_USERS UINT32_MAX

/* What is free on one node. */
struct room {
    int32_t free[SLOTS];
    int32_t kind;
    text_id user;   /* whose jobs are there; kept only on clusters where that can matter */
    uint32_t owned; /* one of them admits no other user */
};

/* A job on one of its nodes. */
struct tenant {
    const struct piece *piece;
    int32_t cpus, memory; /* copied from the piece, for the plan's inner loop */
    uint16_t gpus;
    uint16_t partition;
    uint32_t due;
    uint32_t run;
    uint32_t payer;
    uint8_t flags; /* enum run_flag */
    uint8_t pauses;
};

struct node_state {
    int32_t used[SLOTS];    /* without the CPUs of suspended jobs */
    struct tenant *tenants; /* soonest due first */
    int32_t tenant_count, tenant_capacity;
    int32_t yielding;               /* tenants that can be preempted, or share their cores */
    int32_t unused;                 /* CPUs that jobs take only because they come with a core */
    int32_t doubt[RESOURCES];       /* by how much less its estimated tenants might hold */
    int32_t estimates;              /* tenants whose share is an estimate */
    uint8_t status;                 /* enum node_status */
    uint8_t reasons[NODE_STATUSES]; /* how many open outages give each status */
};

struct occupancy {
    const struct history *history;
    const struct site *site;
    struct views views;
    struct node_state *nodes;
    int node_count;
    bool tracks_users;
    uint32_t *empty_at;   /* for each node in service, when its last job is due; else UNLIMITED */
    uint32_t *changed_in; /* for each node, the count of changes at its last one */
    uint32_t changes;
    int *present; /* for each kind, the nodes that are part of the cluster */
};

/* Every node is empty and up. */
void occupancy_init(struct occupancy *occupancy, const struct history *history, int64_t time);
void occupancy_clear(struct occupancy *occupancy);

/* The tenant that a run is on each node of a piece. */
static inline struct tenant tenant_of(const struct run *run, uint32_t number,
                                      const struct piece *piece)
{
    return (struct tenant){
        piece,    piece->cpus, piece->memory, piece->gpus,         run->partition,
        run->due, number,      run->payer,    (uint8_t)run->flags, 0};
}

/* The node must be one of the site's. A tenant's piece must outlive its stay. */
void occupancy_add(struct occupancy *occupancy, int node, const struct tenant *tenant);
void occupancy_remove(struct occupancy *occupancy, int node, uint32_t run);
void occupancy_pause(struct occupancy *occupancy, int node, uint32_t run, bool pause);
/* `sign` is 1 as an outage begins and -1 as it ends. */
void occupancy_outage(struct occupancy *occupancy, int node, enum node_status status, int sign);

/* What is free in `view` once the first `gone` tenants have left, whatever the node's status. */
void occupancy_room(const struct occupancy *occupancy, int node, int view, int gone,
                    struct room *room);
/* Adds what would be free if every estimated share on the node were as small as it can be. */
void occupancy_add_doubt(const struct occupancy *occupancy, int node, struct room *room);

/* The bid's user, if it matters who asks: nodes can be owned, by this user or this job. Else 0. */
text_id occupancy_user_of(const struct occupancy *occupancy, const struct bid *bid);

/* An empty node of that kind. */
void room_of_kind(const struct site *site, int kind, struct room *room);

static inline bool status_in_service(enum node_status status)
{
    return status <= NODE_BOOTING;
}

static inline const struct kind *occupancy_kind(const struct occupancy *occupancy, int node)
{
    return &occupancy->site->kinds[occupancy->site->kind_of[node]];
}

#endif
