/* All that goes to standard error: messages, --verbose's phases and the progress bar.
 * The bar appears once a run has taken a second, and only on a terminal. */
#ifndef SWHY_PROGRESS_H
#define SWHY_PROGRESS_H

#include "audit/model/base.h"

/* For main(). */
void progress_start(bool verbose);
void progress_stop(void);

/* Phases do not nest; end one before writing to stdout. `name` is a literal such as "replay".
 * `total` is in any unit, or 0 if unknown. */
void progress_begin(const char *name, uint64_t total);
/* Any thread may call this. It takes a lock, so not for every row. */
void progress_advance(uint64_t amount);
/* The same, for work that knows how much it has done in all. */
void progress_reach(uint64_t done);
/* With --verbose, prints the phase's time and `rows`. */
void progress_end(uint64_t rows);

/* One line, "swhy: ...", safe for a terminal whatever the arguments hold. */
void progress_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
