/* Who waits, and how long: by partition, size and time limit, and for owners and their guests. */
#ifndef SWHY_SERVICE_H
#define SWHY_SERVICE_H

#include "audit/tally/recap.h"
#include "audit/tally/roles.h"
#include "audit/tally/waits.h"

/* The classes are the same on every cluster, so that periods can be merged. */
enum { SIZE_CLASSES = 6, LIMIT_CLASSES = 6 };

/* In any but `role`, NONE stands for all. */
struct service_key {
    int32_t role; /* enum role */
    int32_t partition, size, limit;
};

struct service_row {
    struct service_key key;
    struct waits waits;
    /* Only in service.by_role: */
    struct waited by_cause[CAUSES];
    struct headcount preempted; /* jobs that ended so within the window */
    uint64_t lost_cpu_seconds;  /* their whole runs */
};

/* Each list holds struct service_row *, sorted by key, with partitions in order of name. */
struct service {
    GPtrArray *rows;    /* every combination that has jobs; owners count as ordinary */
    GPtrArray *by_role; /* for each partition and role */
    struct headcount everyone;
};

void service_init(struct service *service, const struct tally *tally);
void service_clear(struct service *service);

/* Fills recap.partitions, jobs and users. */
void service_recap(const struct service *service, const struct history *history,
                   struct recap *recap);

/* "2-8 CPUs", "up to 6h"; "" for NONE. */
const char *size_class_name(int size);
const char *limit_class_name(int limit);

#endif
