/* The cluster at one second, worked out from the history alone and never updated. */
#ifndef SWHY_TESTS_PLAIN_MOMENT_H
#define SWHY_TESTS_PLAIN_MOMENT_H

#include "audit/infer/meter.h"
#include "audit/replay/impossible.h"
#include "audit/replay/layout.h"

/* A bid's place in the queue. It stays the same for as long as one plan stands. */
struct plain_place {
    bool can_be_preempted, in_reservation;
    int tier;
    uint32_t priority, submit, job_id, cohort;
    int bid;
};

/* Negative if `a` is ahead of `b`. */
int plain_place_compare(const struct plain_place *a, const struct plain_place *b);

enum { PLAIN_WHOLE_NODE = INT32_MAX };

/* One bid of a waiting cohort. Past `eligible`, the fields are set only if it is. */
struct plain_entry {
    const struct cohort *cohort;
    const struct bid *bid;
    const struct job_record *job;
    struct shape shape;
    uint32_t tasks, head; /* that still wait, and the first of them */
    struct phase phase;
    bool eligible;

    struct plain_place place;
    struct rules rules; /* without the list */
    enum flaw flaw;
    bool estimated, partition_down;
    GArray *limits;                                    /* struct check */
    const struct check *never_passes, *blocking_limit; /* among those, or NULL */
    int short_license;                                 /* its gauge, or NONE */
    bool limit_estimated;
    int own_reservation; /* that is open, or NONE */
    int32_t *reserved;   /* for each kind: the CPUs of each node that reservations keep from it */
};

struct plain_moment {
    const struct history *history;
    const struct site *site;
    int64_t now;
    struct occupancy occupancy;
    struct meter meter;
    struct domains domains;
    struct rulebook *rulebook;
    GArray *waiting;     /* uint32_t: cohorts, ascending */
    GHashTable *entries; /* private */
};

/* `runs` and `cohorts` (uint32_t, ascending) hold at least those of that second. */
struct plain_moment *plain_moment_create(const struct history *history, int64_t time,
                                         const GArray *runs, const GArray *cohorts);
void plain_moment_destroy(struct plain_moment *moment);

/* The cohort's entries, one for each bid, or NULL unless it is waiting. */
const struct plain_entry *plain_entries(struct plain_moment *moment, uint32_t cohort);

/* Whether a reservation with known nodes has this kind of node. */
bool plain_reservation_has(const struct plain_moment *moment, int reservation, int kind);
/* Whether the entry would run into a reservation that is not for it, if it started now. */
bool plain_meets_reservation(const struct plain_moment *moment, const struct plain_entry *entry,
                             int reservation);

#endif
