/* Advance reservations, and whom they admit. */
#ifndef SWHY_RESERVATIONS_H
#define SWHY_RESERVATIONS_H

#include "audit/infer/history.h"

/* Fills history.reservations. Needs the split. */
void reservations_build(struct history *history);

/* Whether the job asked for this reservation, or for an earlier or later repeat of it. */
bool reservation_is_own(const struct history *history, const struct reservation *reservation,
                        const struct job_record *job);

/* Whether it keeps the job off its nodes. */
bool reservation_shuts_out(const struct history *history, const struct reservation *reservation,
                           const struct job_record *job);

static inline const struct reservation *history_reservation(const struct history *history,
                                                            int number)
{
    return &ARRAY_DATA(history->reservations, struct reservation)[number];
}

#endif
