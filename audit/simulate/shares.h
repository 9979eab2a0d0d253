/* Each association's decayed usage, and the fair-share factor that Slurm would give it. */
#ifndef SWHY_SHARES_H
#define SWHY_SHARES_H

#include "audit/simulate/workload.h"

struct shares;

/* Past usage is not on record. Each association is taken to have used, for as long as usage is
 * remembered, what it submits in the window; then siblings are put into the order that the
 * priorities stored before the window show. `history` is that of the workload's records. */
struct shares *shares_create(const struct history *history, const struct workload *workload);
void shares_destroy(struct shares *shares);

/* From `time` on, the association, which may be NONE, uses so much more each second. */
void shares_charge(struct shares *shares, int assoc, double rate, int64_t time);

/* Brings usage and the factors up to date. */
void shares_calculate(struct shares *shares, int64_t time);

/* From 0 to 1, as last calculated. */
double shares_factor(const struct shares *shares, int assoc);

/* What a job with these TRES uses each second. */
double shares_rate(const struct history *history, const char *tres, int qos);

#endif
