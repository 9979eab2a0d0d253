/* What happened in the second in which a job's last obstacle went. */
#ifndef SWHY_RELEASE_H
#define SWHY_RELEASE_H

#include "audit/advice/spells.h"

enum release_kind {
    RELEASE_UNKNOWN,
    RELEASE_JOB_ENDED,
    RELEASE_RIVAL_STARTED, /* the job for which nodes were kept */
    RELEASE_RIVAL_CANCELLED,
    RELEASE_LIMIT_CHANGED,
    RELEASE_NODE_RETURNED,
    RELEASE_RESERVATION_ENDED,
};

struct release {
    enum release_kind kind;
    const struct spell *spell; /* that it ended; NULL if nothing had stopped the job */
    uint32_t job;              /* that ended, started or was cancelled */
    int others;                /* that ended with it */
    int64_t amount;            /* of the limit or licence, that they gave back */
    int node;
};

/* For a job that started after these spells. */
struct release release_find(const struct history *history, uint32_t job, const GArray *spells);

#endif
