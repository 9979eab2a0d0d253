/* When and where a job could start, if every running job takes its whole time limit. */
#ifndef SWHY_FORECAST_H
#define SWHY_FORECAST_H

#include "audit/replay/layout.h"
#include "audit/replay/plan.h"
#include "audit/replay/room_times.h"

/* An advance reservation that the job must keep clear of. */
struct barrier {
    struct period period;
    const uint64_t *kinds;
};

struct forecast_question {
    const struct shape *shape;
    enum layout layout;
    const uint64_t *kinds; /* of the shape's, those that it may use at all; NULL for every one */
    const GArray *barriers;
    int32_t rank;          /* bookings up to this rank stand in its way */
    struct period horizon; /* in which it has to start */
    int64_t guess;         /* a likely answer, which only shortens the search; or 0 */
    bool again; /* it is the last question, and nothing but bookings has been added since */
};

struct forecast {
    const struct occupancy *occupancy;
    const struct plan *plan;
    int64_t now;
    struct room_times room_times;
    uint32_t *ready_at; /* for each node of the span, a time before which the job cannot have it */
    uint32_t *scratch;
    GArray *candidates, *chosen;
    GArray *nodes; /* int: the answer */
};

void forecast_init(struct forecast *forecast, const struct occupancy *occupancy,
                   const struct plan *plan);
void forecast_clear(struct forecast *forecast);

/* Call whenever the time has changed. */
void forecast_reset(struct forecast *forecast, int64_t now);

/* The start, with the nodes in forecast.nodes; NEVER if there is none within the horizon. */
int64_t forecast_start(struct forecast *forecast, const struct forecast_question *question);

/* The time for which a job that is to start then is booked. */
static inline struct period forecast_slot(const struct shape *shape, int64_t start)
{
    int64_t grain = MAX(1, shape->site->cluster->scheduler.bf_resolution);
    return (struct period){start - start % grain, start + MAX(shape->seconds, grain)};
}

#endif
