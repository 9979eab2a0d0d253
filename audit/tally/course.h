/* Both ledgers over time, in steps of whole hours that are few enough to draw. */
#ifndef SWHY_COURSE_H
#define SWHY_COURSE_H

#include "audit/tally/tally.h"

enum { COURSE_STEPS = 250 };

/* Each value is a mean over the part of its step that lies in the window. */
struct course {
    struct period period; /* from the start of the window's first hour */
    int64_t step;
    int count;
    double capacity[RESOURCES][CLASSES][COURSE_STEPS];
    double queue[CAUSES][COURSE_STEPS]; /* jobs */

    /* From sdiag's reports, in steps of their own: entries in backfill's queue, and those that it
     * looked at. A step without a report repeats the one before. */
    int64_t pass_step;
    int pass_count;
    double pass_queue[COURSE_STEPS], pass_depth[COURSE_STEPS];
};

/* `reported` runs from the first sdiag report to use to the last. The caller frees the result. */
struct course *course_create(const struct tally *tally, struct period reported);

#endif
