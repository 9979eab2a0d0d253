/* Times and durations as people type them, and whole periods of the local calendar. */
#ifndef SWHY_MOMENT_H
#define SWHY_MOMENT_H

#include "audit/model/base.h"

/* For messages about a time that was not understood. */
#define MOMENT_FORMS "YYYY-MM-DD[THH:MM[:SS]], MM/DD, HH:MM, today or now-3days"

/* sacct's forms, with an optional offset or Z, or epoch seconds. */
bool moment_parse(const char *text, int64_t now, int64_t *time);

/* See settings_duration(). */
bool moment_parse_duration(const char *text, int64_t *seconds);

/* The start of the local day that is `days` after the one that holds `time`. */
int64_t moment_midnight(int64_t time, int days);

/* The last whole "day", "week" (from Monday), "month" or "quarter" before `now`. */
bool moment_last_period(const char *unit, int64_t now, struct period *period);

/* Local time as -S takes it, into `buffer`, which is returned. */
enum { MOMENT_TEXT = 32 };
const char *moment_text(int64_t time, char buffer[MOMENT_TEXT]);

#endif
