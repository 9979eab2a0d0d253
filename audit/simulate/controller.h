/* A model of slurmctld: the state of one simulation, shared by the files of this folder. */
#ifndef SWHY_CONTROLLER_H
#define SWHY_CONTROLLER_H

#include "audit/replay/guest.h"
#include "audit/replay/impossible.h"
#include "audit/simulate/shares.h"

/* A request in a partition, with what is known of it whoever makes it. */
struct job_class {
    struct shape shape;
    struct impossibility on_hardware;
    int64_t until;       /* nodes then join or leave the cluster */
    uint64_t no_room_in; /* the controller's `releases` when it last found no nodes at all */
    uint64_t held_in;    /* `releases` + `plans` when the plan last left it too few */
};

/* A job's place in the queue of one partition. */
struct ticket {
    struct pending *pending;
    struct bid bid;
    struct job_class *class;
    uint32_t precedence, priority;
    double fixed_priority; /* all but age and fair share */

    /* These are worked out again at `until`. */
    int64_t until;
    enum flaw flaw;
    bool halted; /* its partition is down, or its reservation has yet to open */
    bool may_book;
    uint32_t reserve_threshold;
    uint64_t *kinds;   /* that reservations leave it; NULL for all */
    int32_t *withheld; /* for each kind, CPUs that they take; may be NULL */
    struct check *checks;
    int check_count, first_license;
};

/* Eligible jobs that wait alike. */
struct pending {
    struct cohort cohort; /* for its times, id and throttle */
    const struct job_record *job;
    uint32_t *rows; /* in the order in which they start */
    uint32_t next, left;
    struct pending *next_component; /* a ring, for a heterogeneous job; else NULL */
    uint64_t tried_in;              /* the backfill pass that last tried all its components */
    int ticket_count;
    struct ticket tickets[];
};

/* A job on its nodes. */
struct allocation {
    uint32_t row;
    struct run run; /* its end is UNLIMITED while it is suspended */
    struct piece *pieces;
    uint32_t piece_count;
    text_id tres;
    uint32_t priority;
    uint32_t paused_at, left; /* while it is suspended: since when, and the seconds still to run */
    uint16_t started_by;      /* enum job_flag; 0 for a job that started before the window */
    bool is_over, preempted, requeued;
};

/* When the controller's periodic work falls, which the records do not say. Each time is one at
 * which that work is done; it may lie anywhere. */
struct clocks {
    int64_t full_pass, backfill, priorities;
    bool passes_first; /* a pass does not yet see what else happens in its second */
};

struct controller {
    const struct workload *workload;
    struct history *history; /* of the workload's records */
    const struct site *site;
    const struct scheduler_settings *settings;
    int plan_depth;
    int64_t now;

    struct occupancy occupancy;
    uint64_t *usable, *open; /* nodes in service, and those of them with a free CPU */
    uint64_t releases;       /* rises whenever something comes free */
    uint64_t plans;          /* rises with each backfill pass */
    struct meter meter;
    struct rulebook *rulebook;
    struct shares *shares;
    struct domains domains;
    struct keyed classes; /* struct job_class * */
    uint64_t **reservation_kinds;

    GPtrArray *queue;            /* struct ticket *, in order */
    GPtrArray *emptied;          /* struct pending *: their tickets go once the pass is over */
    struct pending **pending_of; /* for each row; NULL unless it is in the queue */
    uint32_t *first_priorities;  /* for each row, as it joined the queue */
    uint8_t *flaws;              /* for each row, enum flaw: why it could not start at all */

    GArray *allocations; /* struct allocation */
    GArray *ends;        /* a heap of struct timed: allocations */
    GArray *requeues;    /* the same, as each becomes eligible again */
    GArray *paused;      /* uint32_t: allocations */
    GArray *pauses;      /* struct suspension_record, whose job is an allocation */
    bool wants_pass;     /* something happened that calls for the main scheduler */

    GArray *candidates, *chosen; /* struct candidate */
    GString *text;
};

/* Schedules the workload from the window's start to its end. `history` must be that of its records,
 * with one description, and for this thread alone. `plan_depth` is from plan_depth_at(). */
struct controller *controller_run(const struct workload *workload, struct history *history,
                                  const struct clocks *clocks, int plan_depth);
/* Accepts NULL. */
void controller_destroy(struct controller *controller);

static inline struct allocation *controller_allocation(const struct controller *controller,
                                                       uint32_t number)
{
    return &ARRAY_DATA(controller->allocations, struct allocation)[number];
}

static inline struct ticket *controller_ticket(const struct controller *controller, guint index)
{
    return g_ptr_array_index(controller->queue, index);
}

#endif
