/* The plain replay: the verdicts of one second, from the history alone and by simple loops.
 * It is the specification of the fast one, with which it shares only pure functions. */
#ifndef SWHY_TESTS_PLAIN_H
#define SWHY_TESTS_PLAIN_H

#include "audit/causes/sweep.h"

struct plain_verdict {
    uint32_t cohort;
    struct ruling ruling;
};

/* For the seconds of `period`, which lies in the history's window. Ask about them in order. */
struct plain *plain_create(const struct history *history, struct period period,
                           struct replay_settings settings);
void plain_destroy(struct plain *plain);

/* One struct plain_verdict for each waiting cohort, in their order. The caller frees them. */
GArray *plain_verdicts(struct plain *plain, int64_t time);

/* Compares the sweep's verdicts, at its present, with the plain ones. Adds a line to `report` for
 * each difference, and returns how many cohorts are waiting. */
guint plain_compare(struct plain *plain, const struct sweep *sweep, GString *report);

/* Moves to `time`, starting the sweep if it is zeroed, or if its description has ended. */
void plain_move_sweep(struct sweep *sweep, const struct history *history, int64_t time,
                      struct replay_settings settings);

/* Appends "limit/AssocGrpCpuLimit/physics fits certain". */
void ruling_describe(const struct history *history, const struct ruling *ruling, GString *out);

#endif
