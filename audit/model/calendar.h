/* Days, weeks from Monday, months and quarters of the local calendar. */
#ifndef SWHY_CALENDAR_H
#define SWHY_CALENDAR_H

#include "audit/model/figure.h"

#include <time.h>

enum calendar_unit { UNIT_DAY, UNIT_WEEK, UNIT_MONTH, UNIT_QUARTER, CALENDAR_UNITS };

/* "day", "week", "month" or "quarter". */
const char *calendar_unit_name(enum calendar_unit unit);
/* In any letter case. */
bool calendar_unit_parse(const char *name, enum calendar_unit *unit);

/* The local date and time of day. */
struct tm calendar_fields(int64_t time);

/* The one that holds `time`. */
struct period calendar_period(enum calendar_unit unit, int64_t time);
/* "2027-03-01", "2027-W09", "2027-03" or "2027-Q1". */
struct figure calendar_label(enum calendar_unit unit, int64_t time);

/* The start of the local hour that holds `time`. */
int64_t calendar_hour(int64_t time);

#endif
