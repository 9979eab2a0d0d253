/* Records what happens as slurmdbd would. */
#ifndef SWHY_BENCH_ROWS_H
#define SWHY_BENCH_ROWS_H

#include "tests/bench/generator/machine.h"

/* The TRES, the controller's registration and the maintenance reservation. */
void rows_begin(struct world *world);

void rows_submit(struct world *world, struct submission *submission);
/* Starts the submission's next task, and returns its row. */
guint rows_start(struct world *world, const struct tenant *tenant, int64_t now, bool in_pass);
void rows_end(struct world *world, guint row, int64_t now, enum job_state state);
void rows_drain(struct world *world, int node, struct period period);

/* Completes the rows of what never started, and says what the tables cover. */
void rows_finish(struct world *world);

#endif
