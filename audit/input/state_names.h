/* States and flags as Slurm's commands print them, in listings or JSON, and as it stores them.
 * Letter case does not count, and flags that swhy has no use for are skipped. */
#ifndef SWHY_STATE_NAMES_H
#define SWHY_STATE_NAMES_H

#include "audit/model/records.h"

/* "CANCELLED by 1234" or "PENDING,REQUEUED", as an enum job_state. False if it is no state. */
bool job_state_from_names(const char *text, uint32_t *state);

/* "DRAIN*", "IDLE~" or "MIXED+DRAIN+COMPLETING", as in event_record.state. */
uint32_t node_state_from_names(const char *text);

uint16_t job_flags_from_names(const char *text);
enum exclusive exclusive_from_name(const char *text);
uint64_t qos_flags_from_names(const char *text);
uint64_t preempt_mode_from_names(const char *text);
uint64_t reservation_flags_from_names(const char *text);

#endif
