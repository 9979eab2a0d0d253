/* The simulated nodes: what runs on each, and what backfill has booked. */
#ifndef SWHY_BENCH_MACHINE_H
#define SWHY_BENCH_MACHINE_H

#include "tests/bench/generator/world.h"

struct portion {
    int node;
    struct amounts amounts;
};

/* A running job. */
struct tenant {
    struct submission *submission;
    guint row;
    int64_t end, due; /* when it will end, and when its time limit does */
    GSequenceIter *place;
    int portion_count;
    struct portion portions[];
};

struct host {
    struct amounts free;
    struct amounts firm; /* free, or held by jobs that may be preempted */
    bool draining;
    struct period booked; /* from the first booking's start to the last one's end */
    GArray *stays;        /* struct stay, by due time */
    int64_t last_vacated;
};

struct machine {
    const struct cluster *cluster;
    struct host *hosts;
    GArray **open;      /* for each partition: its nodes that had CPUs left at the last pass */
    GArray *portions;   /* struct portion: the result of machine_place() */
    GArray *candidates; /* scratch */
};

void machine_init(struct machine *machine, const struct cluster *cluster);
void machine_clear(struct machine *machine);

/* Forgets all bookings. */
void machine_begin_pass(struct machine *machine);

/* Finds room for one task, on what is free or, failing that, by preemption. */
bool machine_place(struct machine *machine, const struct submission *submission, int64_t now);

/* A job that must go before `portion` fits, or NULL. */
struct tenant *machine_victim(const struct machine *machine, const struct portion *portion);

/* Books whole nodes from the time at which the task is expected to fit, outside `closed`. */
bool machine_book(struct machine *machine, const struct submission *submission, int64_t now,
                  struct period closed);

void machine_occupy(struct machine *machine, struct tenant *tenant);
void machine_vacate(struct machine *machine, const struct tenant *tenant, int64_t now);

#endif
