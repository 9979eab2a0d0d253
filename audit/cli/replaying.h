/* What the commands that replay have in common: the depth of the plan and, for job and at, loading
 * a short time. */
#ifndef SWHY_REPLAYING_H
#define SWHY_REPLAYING_H

#include "audit/cli/source.h"
#include "audit/replay/replay.h"
#include "reports/answer/phrases.h"

/* The window reaches this far on either side. The readers add their own margins to it. */
enum { REPLAY_MARGIN = HOUR };

#define PLAN_DEPTH_OPTION                                                                          \
    {                                                                                              \
        "plan-depth", 0, OPTION_TEXT, "JOBS",                                                      \
            "Jobs planned per partition (0: all; the default if affordable)"                       \
    }

bool replaying_settings(const struct settings *settings, struct replay_settings *replay,
                        GError **error);

/* -S and -E from the command line, or all of time. A window in swhy.conf is meant for reports. */
bool replaying_bounds(const struct source *source, struct period *bounds, GError **error);

/* Loads `period` and its margins, within `bounds` and the records. NULL on failure. */
struct history *replaying_load(struct source *source, struct period period, struct period bounds,
                               GError **error);

/* "the database covers A to B". The caller frees it. */
char *replaying_coverage(const struct source *source);

enum audience replaying_audience(const struct settings *settings);

#endif
