/* Backfill's plan, as a list of bookings. */
#ifndef SWHY_TESTS_PLAIN_PLAN_H
#define SWHY_TESTS_PLAIN_PLAN_H

#include "audit/replay/replay.h"
#include "tests/support/plain_moment.h"

struct plain_booking {
    struct period period;
    struct plain_place holder;
    int64_t made_at, holder_leaves;
    uint32_t job;
    int partition;
};

/* One pass, and what newcomers added to it. It can be asked about any second up to the latest. */
struct plain_plan {
    struct replay_settings settings;
    int64_t made_at, latest;
    GPtrArray *bookings; /* struct plain_booking *, in the order made */
    GPtrArray **of_node; /* the same for each node */
    int node_count;
    int64_t *work;          /* for each partition: the nodes looked at so far */
    int *attempts, *booked; /* for each partition */
    GArray *markings;       /* private */
};

/* The pass at that moment. */
struct plain_plan *plain_plan_create(struct plain_moment *moment, struct replay_settings settings);
void plain_plan_destroy(struct plain_plan *plan);

/* Adds the jobs that became eligible at that moment, which is later than the last. */
void plain_plan_add_newcomers(struct plain_plan *plan, struct plain_moment *moment);

/* Whether it fits outside the reservations, and the bookings of the jobs ahead. */
bool plain_has_room(const struct plain_plan *plan, const struct plain_moment *moment,
                    const struct plain_entry *entry);
/* Whether a booking of a job ahead closes the node to it. */
bool plain_holds(const struct plain_plan *plan, const struct plain_moment *moment,
                 const struct plain_entry *entry, int node);
/* The first booking in queue order that closes a node with room for it, or NULL. */
const struct plain_booking *plain_first_booking(const struct plain_plan *plan,
                                                const struct plain_moment *moment,
                                                const struct plain_entry *entry);
/* Whether backfill's bounds stop short of it. */
bool plain_is_unreached(const struct plain_plan *plan, const struct plain_moment *moment,
                        const struct plain_entry *entry);

static inline bool plain_booking_stands(const struct plain_booking *booking, int64_t time)
{
    return booking->made_at <= time && time < booking->holder_leaves;
}

#endif
