/* Thresholds on a period's figures. */
#ifndef SWHY_ALERTS_H
#define SWHY_ALERTS_H

#include "audit/tally/recap.h"

#define ALERT_FORMS                                                                                \
    "idle[=PERCENT], impossible[=JOBS], unexplained[=PERCENT], audit[=PERCENT], stale or all"

enum alert { ALERT_IDLE, ALERT_IMPOSSIBLE, ALERT_UNEXPLAINED, ALERT_AUDIT, ALERT_STALE, ALERTS };

/* Zeroed, it watches nothing. */
struct alerts {
    bool watched[ALERTS];
    double most[ALERTS]; /* that is no cause for alarm */
};

/* One of ALERT_FORMS. False if it is malformed. */
bool alerts_add(struct alerts *alerts, const char *text);

/* What was crossed, for people; NULL if it was not. The caller frees it. */
char *alerts_test(const struct alerts *alerts, enum alert alert, const struct recap *recap);

#endif
