/* Times as Slurm's commands print them. Local times carry no offset, so the hour in which clocks
 * go back is printed twice. */
#ifndef SWHY_PRINTED_TIME_H
#define SWHY_PRINTED_TIME_H

#include "audit/model/base.h"

enum { PRINTED_ZONE_DAYS = 512 };

/* Zeroed, it is the local zone. */
struct printed_zone {
    bool utc;
    long skipped; /* how many times fell in an hour that the local clock skipped */
    struct {
        int64_t day;
        int before, after;     /* offsets from UTC */
    } days[PRINTED_ZONE_DAYS]; /* private */
};

struct printed_time {
    int64_t earliest; /* 0 for "Unknown", "None" and the like */
    int fold;         /* if not 0, the time may also be this much later */
};

/* Reads Unix seconds, "2024-01-31T08:00:00" (with a space for the T, or with an offset) and
 * "Wed Jan 31 08:00:00 2024". False for other forms, and for years outside 1973 to 2105. */
bool printed_time_parse(struct printed_zone *zone, const char *text, struct printed_time *time);

/* The earliest reading, or 0 if there is none. */
int64_t printed_time_or_zero(struct printed_zone *zone, const char *text);

#endif
