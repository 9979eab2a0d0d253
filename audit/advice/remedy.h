/* One change with which a job would have started. Each was tested by a probe, and says nothing of
 * what the change would have done to other jobs. */
#ifndef SWHY_REMEDY_H
#define SWHY_REMEDY_H

#include "audit/advice/node_set.h"
#include "audit/advice/probe.h"

enum remedy_kind {
    REMEDY_TIME_LIMIT, /* value: minutes */
    REMEDY_MEMORY,     /* value: in the form of remedy.request */
    REMEDY_SWITCHES,
    REMEDY_SWITCH_WAIT,
    REMEDY_NOT_CONTIGUOUS,
    REMEDY_NOT_EXCLUSIVE,
    REMEDY_ANY_FEATURES,
    REMEDY_ANY_NODES,
    REMEDY_NODES,
    REMEDY_TASKS,
    REMEDY_CPUS_PER_TASK,
    REMEDY_GPUS,
    REMEDY_PARTITION,
    REMEDY_OWN_MEMORY, /* value: per CPU, for all the owner's jobs that set no size */
    REMEDY_THROTTLE,
    REMEDY_LIMIT, /* from here on, for the administrator */
    REMEDY_LICENSES,
    REMEDY_PARTITION_SETTING,
    REMEDY_DEFAULT_MEMORY, /* value: per CPU */
    REMEDY_KINDS
};

struct remedy {
    enum remedy_kind kind;
    int64_t value;
    int64_t time; /* at which it was tested */
    struct outcome outcome;
    struct verdict cured;   /* the job's own verdict then */
    struct request request; /* as altered */
    struct rule rule;       /* for a limit or licence: as it stood */
    bool scaled;            /* that cap is not what is set: a factor or percentage made it */
    int64_t stopped_ahead;  /* jobs ahead in the queue that the same rule stopped */
    uint32_t first_in_line; /* of the jobs that wait alike, the one that would have started */
    int partition;          /* in which it would have started */
    bool untried;           /* the records show no job of the owner's in that partition */
    /* Where an impossible job would be possible but not start at once: the plan's latest start
     * there, or NEVER, and on which nodes. */
    int64_t latest_start;
    struct node_set nodes;
};

static inline bool remedy_is_for_administrator(const struct remedy *remedy)
{
    return remedy->kind >= REMEDY_LIMIT;
}

static inline struct remedy remedy_for(const struct subject *subject, enum remedy_kind kind)
{
    return (struct remedy){.kind = kind,
                           .time = subject->replay->now,
                           .cured = subject->verdict,
                           .first_in_line =
                               history_member(subject->history, subject->waiter->next_member)->head,
                           .request = subject->entry->shape->request,
                           .partition = subject->entry->bid.partition};
}

#endif
