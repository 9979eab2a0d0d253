/* What running jobs add up to on each gauge. Suspended jobs still count. */
#ifndef SWHY_METER_H
#define SWHY_METER_H

#include "audit/infer/policies.h"

struct meter_reading {
    int64_t value;     /* what is in use now; for gauges of minutes, unscaled */
    double rate;       /* TRES scaled by UsageFactor */
    double rate_due;   /* the same, times when each job is due, from the window's start */
    uint16_t *sharers; /* for distinct nodes: the jobs on each node; NULL while there are none */
    int64_t value_before;
    bool changed;
};

struct meter {
    const struct history *history;
    struct meter_reading *readings;
    GArray *changed; /* int: the gauges that changed since meter_settle() */
};

/* A job on its nodes, whether recorded or simulated. */
struct charge {
    const struct job_record *job;
    const struct request *request;
    const char *tres;
    uint32_t payer;
    int64_t start, due;
    const struct piece *pieces, *pieces_end;
};

void meter_init(struct meter *meter, const struct history *history);
void meter_clear(struct meter *meter);

struct charge charge_of_run(const struct history *history, const struct run *run);

/* `sign` is 1 as the job starts and -1 as it ends. */
void meter_charge(struct meter *meter, const struct charge *charge, int sign);
/* Forgets which gauges changed. */
void meter_settle(struct meter *meter);

/* TRES-minutes that the gauge's running jobs have left until their time limits. */
double meter_minutes_left(const struct meter *meter, int gauge, int64_t time);

#endif
