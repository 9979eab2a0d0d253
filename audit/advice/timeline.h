/* A wait's spells, summed by reason and folded so that any wait fits a screen. */
#ifndef SWHY_TIMELINE_H
#define SWHY_TIMELINE_H

#include "audit/advice/spells.h"

enum { TIMELINE_ROWS = 10, ROW_REASONS = 3 };

/* All of some spells' time with one reason. */
struct reason_share {
    const struct spell *longest;
    int64_t seconds;
    int spells;
    bool certain;
};

struct timeline_row {
    struct period period;
    int turns; /* how often the reason changed within it */
    int reason_count;
    struct reason_share reasons[ROW_REASONS]; /* the longest, in order */
    bool certain;
};

/* The reasons (struct reason_share) of `count` spells, longest first. They borrow the spells. */
GArray *timeline_reasons(const struct spell *spells, size_t count);

/* At most TIMELINE_ROWS of struct timeline_row, which borrow the spells. */
GArray *timeline_fold(const GArray *spells);

#endif
