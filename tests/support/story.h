/* A small history, written by hand or by a generator. Its times count from STORY_START.
 *
 * The accounts are root > science > physics and biology. ann and bob belong to physics, cat and dan
 * to biology. The QOS are normal, high and low. Limits are enforced, and none is set. */
#ifndef SWHY_TESTS_STORY_H
#define SWHY_TESTS_STORY_H

#include "audit/infer/history.h"
#include "audit/model/scheduler_report.h"

/* A full hour in UTC. */
enum { STORY_START = 1800000000, STORY_NEVER = -1 };

enum { STORY_GPU = TRES_FIRST_SITE, STORY_A100, STORY_T4, STORY_FPGA, STORY_SOLVER };

struct story {
    struct records *records;
    GPtrArray *clusters;
    struct history *history; /* once told */
};

/* Where a field is 0 or NULL, the job is ann's, in batch, for 1 CPU, 1 node, 100M and 10 minutes.
 */
struct story_job {
    uint32_t id; /* by default the next from 1 */
    const char *user, *partition, *qos;
    int submit, eligible; /* eligible: 0 is at once, and STORY_NEVER never */
    int start, end;       /* end: 0 if not reached */
    const char *on;       /* its hostlist; NULL if it never started */
    int cpus, nodes;      /* in all */
    int mem, mem_per_cpu; /* mem is for each node; STORY_NEVER for all of it */
    int minutes;          /* STORY_NEVER for no limit */
    uint32_t priority;    /* by default it falls with the id */
    const char *tres;     /* further TRES, as "1001=2" */
    const char *received; /* tres_alloc, if that is not what it asked for */
    const char *options;  /* of its submit line */
    const char *constraint;
    unsigned reason;
};

/* `conf` is added to a slurm.conf of cons_tres, CR_Core_Memory and bf_interval=10. It is NULL for a
 * history with no description. `topology` is topology.conf, or topology.yaml if it begins with "-".
 */
struct story *story_create(const char *conf, const char *topology);
void story_destroy(struct story *story);
/* Adds a later description. */
void story_describe(struct story *story, int since, const char *conf, const char *topology);

text_id story_text(struct story *story, const char *text);

/* Each result may be changed until the next call. */
struct job_record *story_job(struct story *story, struct story_job job);
/* `node` may be NULL; `end` is 0 while it lasts. */
struct event_record *story_event(struct story *story, const char *node, int start, int end,
                                 uint32_t state);
struct reservation_record *story_reservation(struct story *story, const char *name,
                                             const char *nodes, int start, int end);
/* Snapshots at every multiple of `interval` from 0 to `last`. */
void story_snapshots(struct story *story, int interval, int last);
/* The job was seen waiting in the snapshots from `start` up to `end`. */
struct job_sighting *story_sighting(struct story *story, uint32_t id, int start, int end,
                                    unsigned reason);
struct scheduler_report *story_report(struct story *story, int time);
/* Suspends the job that was added last. */
void story_suspend(struct story *story, int start, int end);

/* Of a user, an account or a QOS. */
struct policy *story_policy(struct story *story, const char *owner);
/* Sets a field as it has always been. */
void story_set(struct story *story, const char *owner, enum policy_field field, const char *value);
/* Sets it at that time, and logs the change. Changes must come in order. */
void story_change(struct story *story, int time, const char *owner, enum policy_field field,
                  const char *value);

/* Works out the history of a window. It replaces any earlier one. */
const struct history *story_tell(struct story *story, int start, int end);

#endif
