/* Everything that is worked out once from the records, whatever their source, and then only read.
 * Each result that rests on an estimate says so, and confidence follows from that. */
#ifndef SWHY_HISTORY_H
#define SWHY_HISTORY_H

#include "audit/infer/request.h"
#include "audit/infer/site.h"
#include "audit/model/job_options.h"
#include "audit/model/keyed.h"
#include "audit/model/timed.h"

/* Rows of one moment can be stored up to this many seconds apart, in either order. */
enum { CLOCK_SLACK = 2 };

/* Consecutive nodes. */
struct node_range {
    int32_t first, count;
};

/* A hostlist, as a slice of history.ranges. */
struct node_list {
    uint32_t first_range, range_count;
    int32_t node_count;
};

/* In rising precedence, where a node has several at once. */
enum node_status {
    NODE_UP,
    NODE_POWERED_DOWN, /* still schedulable */
    NODE_NOT_READY,    /* seen completing or powering up */
    NODE_BOOTING,      /* for a job that holds it already, although its start time comes later */
    NODE_MAYBE_DRAINING,
    NODE_DRAINING,
    NODE_DOWN,
    NODE_FUTURE,
    NODE_ABSENT, /* not yet added, or removed */
    NODE_STATUSES
};

struct outage {
    struct period period;
    int node;
    enum node_status status;
    bool powering_up; /* with NODE_NOT_READY; otherwise it is completing */
};

/* What one run holds on each node of a range. */
struct piece {
    int32_t first_node;
    uint16_t node_count, gpus;
    int32_t memory;
    uint16_t cpus;
    uint16_t unused; /* of those CPUs: threads that only come with the cores, and are not charged */
    uint16_t doubt;  /* so many of these CPUs may really have been on the run's other nodes */
    uint16_t extras; /* number in history.extras; 0 for none */
};

/* Shares of the counters beyond CPUs, memory and GPUs. */
struct extras {
    int32_t counters[SLOTS - RESOURCES]; /* NONE ends the list */
    int32_t amounts[SLOTS - RESOURCES];
};

enum run_flag {
    RUN_SPLIT_ESTIMATED = 1 << 0,
    RUN_RUNAWAY = 1 << 1, /* the row never ended; it is taken to end at its time limit */
    RUN_SHARES_CORES = 1 << 2,
    RUN_OWNS_NODES = 1 << 3, /* no other user may join it */
    RUN_MEMORY_PER_CPU = 1 << 4,
};

/* A job's time on its nodes. */
struct run {
    uint32_t job;
    uint32_t start, end;  /* end is UNLIMITED while it still runs */
    uint32_t due;         /* when the scheduler expected it to end */
    uint32_t first_piece; /* up to the next run's */
    uint32_t payer;
    uint16_t partition;
    uint16_t flags; /* enum run_flag */
};

/* One way in which a waiting job may start: a request in a partition. */
struct bid {
    uint32_t request, payer;
    uint16_t partition;
    uint16_t as_submitted; /* the job was edited, and this is what it first asked for */
};

enum hold_up { HOLD_UP_UNKNOWN, HOLD_UP_HELD, HOLD_UP_DEPENDENCY, HOLD_UP_BEGIN_TIME };

/* A part of a wait throughout which the job was eligible, or had one hold-up. */
struct phase {
    uint32_t end;          /* UNLIMITED for the last */
    uint32_t since, until; /* of the whole stretch in which it was eligible, or was not */
    uint8_t hold_up;       /* enum hold_up */
    bool eligible;
    bool estimated;
};

/* Backfill's passes between two of sdiag's reports. */
struct pace {
    uint32_t pass_seconds;
    uint32_t reach; /* the jobs that they looked at; 0 unless they stopped short */
};

/* The time between a snapshot with a partition up and the next, with it down. */
struct closing {
    struct period period;
    int partition;
};

/* What the records show of the moments before a job started. */
enum prelude { PRELUDE_NONE, PRELUDE_POWERING_UP, PRELUDE_PREEMPTING };

/* One job of a cohort, or one row of array tasks that never split off. */
struct member {
    uint32_t job;
    uint32_t leave; /* its start or cancellation; UNLIMITED while it still waits */
    uint32_t tasks;
    uint32_t head; /* the job that is first in the queue among this member and those after it */
};

/* Jobs that wait alike: the tasks of an array, or equal jobs submitted in the same second. */
struct cohort {
    double base_priority; /* less age, fair share and partition */
    uint32_t job_id;      /* the lowest, or the array's: it breaks ties in the queue */
    uint32_t submit;
    uint32_t eligible;                   /* UNLIMITED if never */
    uint32_t first_member, member_count; /* in history.members, in order of leaving */
    uint32_t first_bid;                  /* in history.bids */
    uint32_t edited_by;                  /* bids as submitted apply only before this */
    uint32_t edited_after;               /* and before this, only they apply */
    uint32_t first_phase, phase_count;   /* in history.phases; none unless it is sighted */
    uint32_t prelude_start;
    int32_t throttle_gauge; /* NONE without an array throttle */
    int32_t throttle;
    int32_t next_component; /* a ring of a heterogeneous job's cohorts, or NONE */
    uint16_t bid_count;
    uint16_t label;  /* the partition, or list of them, under which it is reported */
    uint16_t reason; /* a stored reason that can stand in for `unexplained` */
    uint8_t hold_up; /* enum hold_up */
    uint8_t prelude; /* enum prelude */
    bool hold_up_estimated;
    bool sighted;          /* in snapshots */
    bool throttle_unknown; /* the array shows signs of one that the source lacks */
    bool is_array;
    bool asks_reservation;
    bool started; /* a member did start, so the request was possible by then */
};

struct reservation {
    struct period period;
    int64_t known_from; /* before this it cannot have existed, since a job ran into it */
    const struct reservation_record *record;
    const struct node_list *nodes; /* NULL if it has none, or the source lacks them */
    int32_t cpus_per_node;         /* 0 for whole nodes */
};

struct history {
    const struct records *records;
    struct period window;
    struct texts *words; /* strings that the records do not hold as such */

    GPtrArray *node_names;    /* in the controller's order, then those that only jobs name */
    GHashTable *node_numbers; /* name to number + 1 */
    GArray *ranges;           /* struct node_range */
    struct keyed node_lists;  /* struct node_list, by hostlist */
    uint32_t *list_of_text;   /* for each text of the records: its node list + 1, or 0 */

    struct keyed partitions; /* const char *: names, and the lists that pending rows hold */
    GArray *sites;           /* struct site, oldest first; never empty */
    GArray *groups;          /* struct node_group */
    GArray *counters;        /* struct counter */
    GPtrArray *owned;        /* memory to free with the history */
    struct cluster *default_cluster;
    bool tracks_gpus; /* they are a TRES */

    struct keyed options;  /* struct job_options, by a job's option texts */
    struct keyed requests; /* struct request */
    uint32_t *request_of;  /* for each job */

    struct policies *policies;
    struct fair_share *fair_share;

    GArray *runs; /* struct run, by start, and one more that only ends the pieces */
    GArray *pieces;
    struct keyed extras;
    GHashTable *node_owners; /* the users with a run that admits no other user to its nodes */
    GHashTable *resized;     /* the ids of the jobs that changed size while they ran */
    GArray *ends;            /* struct timed: runs */
    GArray *pauses;          /* struct timed: 2 x run, + 1 where it resumes */

    GArray *passes;        /* struct timed: those of backfill that a start dates */
    GArray *outages;       /* struct outage */
    GArray *outage_edges;  /* struct timed: 2 x outage, + 1 where it ends */
    GArray *resizes;       /* struct timed: nodes joined or left the cluster */
    GArray *blackouts;     /* struct period: the controller was recorded as gone */
    struct period silence; /* nothing was recorded, and then the controller registered */
    GArray *reservations;  /* struct reservation, by start */

    GArray *snapshots;      /* struct timed */
    GArray *sightings;      /* const struct job_sighting *, by job id and time */
    GArray *phases;         /* struct phase */
    GArray *closings;       /* struct closing */
    GArray *unready;        /* struct timed: the outages of NODE_NOT_READY, by start */
    GArray *unready_counts; /* struct timed: how many of those are open from then on */
    GArray *paces;          /* struct pace */
    GArray *pace_edges;     /* struct timed: when each begins */
    uint32_t longest_pass;

    GArray *cohorts; /* struct cohort, by submit time */
    GArray *members, *bids;
    GHashTable
        *task_lists;      /* job to word: the tasks that a row of unsplit ones really stands for */
    GHashTable *preludes; /* job to 4 x the prelude's start + enum prelude */
    GArray *departures;   /* struct timed: cohorts, at each second in which members leave */

    struct self_audit *audit;
};

/* Borrows `records` and `clusters` (struct cluster *, oldest first, possibly none), which must
 * outlive the result. Only what happened in `window` will be replayed. */
struct history *history_create(const struct records *records, const GPtrArray *clusters,
                               struct period window);
/* Accepts NULL. */
void history_destroy(struct history *history);

const struct site *history_site_at(const struct history *history, int64_t time);
/* When the next description takes over from `site`, or NEVER. */
int64_t history_site_end(const struct history *history, const struct site *site);

/* The number of a partition name, which is added if it is new. Only while the history is built. */
uint16_t history_add_partition(struct history *history, const char *name);

/* Only while the history is built. A job keeps the first prelude that it is given. */
void history_add_prelude(struct history *history, uint32_t job, enum prelude prelude,
                         uint32_t start);
enum prelude history_prelude(const struct history *history, uint32_t job, uint32_t *start);

/* The number of a partition name, or NONE. */
int history_find_partition(const struct history *history, const char *name);

/* The number of the cohort to which a member belongs. */
uint32_t history_cohort_of_member(const struct history *history, uint32_t member);

/* Appends the job's name as squeue gives it: 12, 12_3, 12+1 or 12_[3-5,9]. */
void history_job_name(const struct history *history, uint32_t number, GString *out);
/* The same, but of a row of unsplit tasks only the first. */
void history_first_task_name(const struct history *history, uint32_t job, GString *out);

static inline int history_node_count(const struct history *history)
{
    return (int)history->node_names->len;
}

static inline const char *history_node_name(const struct history *history, int node)
{
    return g_ptr_array_index(history->node_names, node);
}

static inline const char *history_partition_name(const struct history *history, int partition)
{
    return *KEYED_VALUE(&history->partitions, const char *, partition);
}

static inline const char *history_word(const struct history *history, text_id word)
{
    return texts_get(history->words, word);
}

static inline const struct request *history_request(const struct history *history, uint32_t number)
{
    return KEYED_VALUE(&history->requests, struct request, number);
}

static inline const struct run *history_run(const struct history *history, uint32_t run)
{
    return &ARRAY_DATA(history->runs, struct run)[run];
}

static inline uint32_t history_run_count(const struct history *history)
{
    return history->runs->len - 1;
}

static inline const struct piece *history_piece(const struct history *history, uint32_t piece)
{
    return &ARRAY_DATA(history->pieces, struct piece)[piece];
}

static inline const struct cohort *history_cohort(const struct history *history, uint32_t cohort)
{
    return &ARRAY_DATA(history->cohorts, struct cohort)[cohort];
}

static inline const struct member *history_member(const struct history *history, uint32_t member)
{
    return &ARRAY_DATA(history->members, struct member)[member];
}

static inline const struct bid *cohort_bids(const struct history *history,
                                            const struct cohort *cohort)
{
    return &ARRAY_DATA(history->bids, struct bid)[cohort->first_bid];
}

/* A row that stands for the whole cohort: its owner, request and reservation are everyone's. */
static inline const struct job_record *cohort_job(const struct history *history,
                                                  const struct cohort *cohort)
{
    return records_job(history->records, history_member(history, cohort->first_member)->job);
}

/* When the last member leaves the queue; UNLIMITED if it is still there. */
static inline uint32_t cohort_end(const struct history *history, const struct cohort *cohort)
{
    return history_member(history, cohort->first_member + cohort->member_count - 1)->leave;
}

/* How long a job that could start may wait for the scheduler's next pass. */
static inline int64_t cycle_allowance(const struct cluster *cluster)
{
    const struct scheduler_settings *settings = &cluster->scheduler;
    return MAX(1, settings->backfill ? settings->bf_interval : settings->sched_interval) + 2;
}

/* Slurm leaves a start time on some jobs that were cancelled while pending. */
static inline bool job_ran(const struct job_record *job)
{
    return job->start && job->nodelist;
}

#endif
