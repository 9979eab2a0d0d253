/* When a waiting job was eligible. The database keeps only the last time that it became so, which
 * erases any wait before a hold; snapshots bring that back. */
#ifndef SWHY_PHASES_H
#define SWHY_PHASES_H

#include "audit/infer/history.h"

/* Adds the phases of a cohort that snapshots saw. Needs its members, bids and hold-up. */
void phases_add(struct history *history, struct cohort *cohort);

struct phase phase_search(const struct history *history, const struct cohort *cohort, int64_t time);

/* As the job's row has it. */
static inline struct phase phase_of_row(const struct cohort *cohort, int64_t time)
{
    if (time >= cohort->eligible)
        return (struct phase){UNLIMITED, cohort->eligible, UNLIMITED, .eligible = true};
    return (struct phase){cohort->eligible, cohort->submit, cohort->eligible, cohort->hold_up,
                          .estimated = cohort->hold_up_estimated};
}

static inline struct phase phase_at(const struct history *history, const struct cohort *cohort,
                                    int64_t time)
{
    return cohort->phase_count ? phase_search(history, cohort, time) : phase_of_row(cohort, time);
}

#endif
