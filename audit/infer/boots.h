/* A job on a powered-down node has it from when the boot begins. Its stored start time is the
 * controller's first look, one in each 30 seconds, after the boot. */
#ifndef SWHY_BOOTS_H
#define SWHY_BOOTS_H

#include "audit/infer/history.h"

/* Gives those jobs their prelude, and their nodes an outage. */
void boots_find(struct history *history);

/* When the job took its nodes. */
uint32_t boots_run_start(const struct history *history, uint32_t number);

#endif
