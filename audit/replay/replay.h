/* The cluster at one moment: what is free, the use of each limit, the queue and backfill's plan.
 * Only events change it. A step marks the waiters whose limits, phase or place it changed, and
 * lists in supply.stirred the lanes whose counts crossed a threshold: no other verdict can have
 * changed. One replay covers one description of the cluster, and is for one thread. */
#ifndef SWHY_REPLAY_H
#define SWHY_REPLAY_H

#include "audit/infer/priority.h"
#include "audit/replay/fit.h"
#include "audit/replay/impossible.h"
#include "audit/replay/node_events.h"
#include "audit/replay/plan_depth.h"

/* What the limits, the array's throttle and the licences say to an entry now. */
struct gate {
    const struct check *limit;   /* the first that blocks, or NULL */
    const struct check *license; /* the same among the licences */
    bool estimated;
    int64_t until; /* it is worked out again from then on */
};

/* One of a waiter's bids, in the queue. */
struct entry {
    /* What following a precedent reads comes first, to share cache lines. */
    struct waiter *waiter;
    struct entry *stand_in; /* whose lanes count for it while it has none; mostly NULL */
    struct lane anywhere;   /* in no pool where fit is unknown */
    struct lane unreserved; /* in a pool only while reservations take nodes from it */
    struct pool *home;      /* that of `anywhere`, also once the waiter has left */
    struct bid bid;

    /* Then what each pass reads. */
    int32_t rank; /* rises along the queue; 0 outside it */
    uint32_t priority;
    uint32_t precedence; /* what sorts before priority: preemption, a reservation, PriorityTier */
    struct priority_terms terms;
    struct gate gate;
    bool is_real; /* it is what the controller had in its queue: no probe, and no earlier request */
    bool sighted;
    bool unreached; /* backfill's bounds stop short of it */

    /* These hold until the waiter is bound again. */
    bool may_book, partition_down;
    bool estimated; /* it started although it looked impossible, or a limit is unknown */
    bool license_unknown, any_license;
    struct impossibility impossibility;
    const struct shape *shape;
    int *peers; /* how many entries are bound to the shape */
    uint32_t reserve_threshold;
    struct check *checks; /* the throttle, the limits, then the licences */
    int check_count, first_license;
    const struct check *never_passes;

    int64_t planned_start; /* as last forecast */
    int64_t booked_in;     /* when the last plan was made in which it had a booking */
};

/* A cohort while any of its members waits. */
struct waiter {
    const struct cohort *cohort;
    uint32_t number;      /* of the cohort */
    uint32_t next_member; /* those before it have left */
    uint32_t tasks;       /* that still wait */
    struct phase phase;
    bool eligible;
    bool is_probe;     /* only a question: it books nothing and takes no one's turn */
    bool is_component; /* of a heterogeneous job */
    bool marked;
    int64_t rebind_at;
    int64_t alarm;
    int64_t apart_until;      /* no stand-in may count for it before then */
    const GPtrArray *members; /* for a stand-in: the waiters for which it counts */
    int position;             /* in replay.waiters or replay.stand_ins */
    int entry_count;
    void *notes; /* for whoever drives the replay */
    struct entry entries[];
};

struct departure {
    struct waiter *waiter;
    uint32_t first_member, end_member;
};

struct replay_settings {
    int plan_depth; /* see plan_depth.h */
};

struct replay {
    const struct history *history;
    const struct site *site;
    struct replay_settings settings;
    size_t margin; /* bytes before each waiter */
    int64_t now;
    int64_t allowance; /* for which a job that could start may now wait for a pass */
    struct supply supply;
    struct meter meter;
    struct rulebook *rulebook;
    struct domains domains;
    struct keyed shapes;          /* struct known_shape * */
    uint64_t **reservation_kinds; /* for each reservation; NULL where its nodes are unknown */
    GArray **subscribers;         /* for each gauge */

    GPtrArray *waiters, *stand_ins;
    GHashTable *waiter_of_cohort;
    GPtrArray *queue; /* struct entry *: those that are eligible, in order */
    int *queued_in;   /* for each partition, its entries in the queue */
    int64_t queued_tasks;
    int64_t priorities_at; /* when they were last worked out */
    struct share_memo *share_memos;
    GPtrArray *newcomers; /* struct entry *: joined the queue in this step */
    struct planner *planner;
    GArray *alarms; /* a heap of struct timed: cohorts, of which some may have left */

    /* What the last step brought, beside supply.stirred. */
    GPtrArray *marked;  /* struct waiter * */
    guint most_marked;  /* an array never shrinks, so up to this length it needs no call to grow */
    GArray *departures; /* struct departure; a waiter with no tasks left goes with the next step */
    bool nodes_changed;

    struct node_events node_events;
    uint32_t next_cohort, next_departure;
    int64_t next_pass;
};

/* The state after everything up to and including `time`, with every waiter marked. Each waiter has
 * `margin` zeroed bytes before it, a multiple of 16, for the caller's notes: what is read together
 * then lies in one page of memory. */
struct replay *replay_create(const struct history *history, int64_t time,
                             struct replay_settings settings, size_t margin);
/* Accepts NULL. */
void replay_destroy(struct replay *replay);

/* The next second in which anything happens. */
int64_t replay_next_time(struct replay *replay);
/* Moves to `time`, which must not be after replay_next_time(). */
void replay_step(struct replay *replay, int64_t time);

/* Has the waiter marked at `time` at the latest. */
void replay_set_alarm(struct replay *replay, struct waiter *waiter, int64_t time);

/* NULL unless the cohort is waiting. */
static inline struct waiter *replay_waiter(const struct replay *replay, uint32_t cohort)
{
    return g_hash_table_lookup(replay->waiter_of_cohort, GUINT_TO_POINTER(cohort));
}

static inline void replay_mark(struct replay *replay, struct waiter *waiter)
{
    if (waiter->marked)
        return;
    waiter->marked = true;
    if (replay->marked->len == replay->most_marked)
        g_ptr_array_set_size(replay->marked, (gint)++replay->most_marked);
    else
        replay->marked->len++;
    replay->marked->pdata[replay->marked->len - 1] = waiter;
}

/* The lane of the nodes that reservations leave to it. */
static inline struct lane *entry_open_lane(struct entry *entry)
{
    entry = entry->stand_in ? entry->stand_in : entry;
    return entry->unreserved.pool ? &entry->unreserved : &entry->anywhere;
}

/* The layout that it holds out for now. */
static inline enum layout entry_layout(const struct entry *entry, int64_t time)
{
    const struct shape *shape = entry->shape;
    return shape->has_layout && shape->request.switches &&
                   time < entry->waiter->phase.since + layout_patience(shape)
               ? layout_wished(shape)
               : layout_required(shape);
}

#endif
