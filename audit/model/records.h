/* One cluster's accounting rows as Slurm stores them, whichever source they came from.
 * Readers copy and decode; they estimate nothing. A value that the source lacks is 0. */
#ifndef SWHY_RECORDS_H
#define SWHY_RECORDS_H

#include "audit/model/texts.h"

/* job_record.state, with Slurm's numbers. The last three are whole values, not flags. */
enum job_state {
    JOB_PENDING,
    JOB_RUNNING,
    JOB_SUSPENDED,
    JOB_COMPLETED,
    JOB_CANCELLED,
    JOB_FAILED,
    JOB_TIMEOUT,
    JOB_NODE_FAIL,
    JOB_PREEMPTED,
    JOB_BOOT_FAIL,
    JOB_DEADLINE,
    JOB_OUT_OF_MEMORY,
    JOB_REQUEUED = 1024,
    JOB_RESIZING = 8192,
    JOB_REVOKED = 524288,
};

/* job_record.flags: Slurm's own bits, then ours. */
enum job_flag {
    JOB_STARTED_AT_SUBMIT = 2,
    JOB_STARTED_BY_MAIN = 4,
    JOB_STARTED_BY_BACKFILL = 8,
    JOB_ALTERED = 32,
    JOB_SUSPENDED_SOMETIME = 1 << 13, /* sacct gives only how long */
    JOB_MEM_FORM_UNKNOWN = 1 << 14, /* no mem_req, only the total in tres_req (sacct from 21.08) */
};

/* The `exclusive` column of 26.05, and --exclusive. */
enum exclusive {
    EXCLUSIVE_UNKNOWN,
    EXCLUSIVE_NO,
    EXCLUSIVE_NODE,
    EXCLUSIVE_USER,
    EXCLUSIVE_MCS,
    EXCLUSIVE_TOPO,
};

#define MEM_PER_CPU (UINT64_C(1) << 63)

/* One run attempt, or the row that stands for an array's tasks that have not split off. */
struct job_record {
    uint64_t mem_req;                      /* per node, or per CPU with MEM_PER_CPU set */
    uint32_t submit, eligible, start, end; /* 0: not reached. eligible may be UNLIMITED */
    uint32_t modified;                     /* mod_time: any edit came no later */
    uint32_t job_id;
    uint32_t array_job_id;  /* 0 outside an array */
    uint32_t array_task_id; /* UNSET outside an array, and on the row for unsplit tasks */
    uint32_t array_throttle;
    uint32_t het_job_id; /* 0 outside a heterogeneous job */
    uint32_t assoc_id, qos_id, reservation_id;
    uint32_t priority;
    uint32_t time_limit; /* minutes, UNSET or UNLIMITED */
    uint32_t cpus_req;
    uint32_t state;      /* enum job_state */
    text_id array_tasks; /* the unsplit tasks, as "3-5,9" */
    text_id name, user, account;
    text_id partition;   /* a comma list while pending */
    text_id nodelist;    /* a hostlist; 0 if the job never had nodes */
    text_id node_shares; /* CPUs:GPUs on each of those, "32:0,16:0". Only simulated rows have it */
    text_id constraints; /* the feature expression */
    text_id licenses;    /* "solver:3,viewer" */
    text_id tres_req, tres_alloc; /* "1=4,2=4096", by tres_record.id; energy is left out */
    /* Scheduling options in job_options_format()'s form, never the line or script itself. */
    text_id submit_options, script_options;
    uint16_t het_offset;
    uint16_t reason; /* state_reason_prev */
    uint16_t flags;  /* enum job_flag */
    uint16_t segment_size;
    uint8_t exclusive;  /* enum exclusive */
    bool oversubscribe; /* the job offered to share cores */
};

enum { TRES_CPU = 1, TRES_MEM, TRES_ENERGY, TRES_NODE, TRES_BILLING, TRES_FIRST_SITE = 1001 };

struct tres_record {
    uint32_t id;
    text_id type, name; /* "gres" and "gpu:a100" */
};

/* What an association or QOS can set. Limits come in the order in which Slurm tests them. */
enum policy_field {
    POLICY_GRP_JOBS,
    POLICY_GRP_WALL,
    POLICY_MAX_JOBS_PER_ACCOUNT,
    POLICY_MAX_JOBS_PER_USER,
    POLICY_MAX_JOBS,
    POLICY_MAX_WALL,
    POLICY_GRP_TRES_MINS, /* this and the next ten hold TRES strings */
    POLICY_GRP_TRES,
    POLICY_GRP_TRES_RUN_MINS,
    POLICY_MAX_TRES_MINS,
    POLICY_MAX_TRES,
    POLICY_MAX_TRES_PER_NODE,
    POLICY_MIN_TRES,
    POLICY_MAX_TRES_PER_ACCOUNT,
    POLICY_MAX_TRES_PER_USER,
    POLICY_MAX_TRES_RUN_MINS_PER_ACCOUNT,
    POLICY_MAX_TRES_RUN_MINS_PER_USER,
    POLICY_MIN_PRIO_THRESHOLD,
    POLICY_PRIORITY,
    POLICY_SHARES,       /* 2147483647 is "parent" */
    POLICY_QOS_FLAGS,    /* enum qos_flag, in decimal */
    POLICY_USAGE_FACTOR, /* this and the next may have decimals */
    POLICY_LIMIT_FACTOR,
    POLICY_PREEMPT, /* ids of the QOS that this one may preempt: "3,5" */
    POLICY_PREEMPT_MODE,
    POLICY_FIELDS
};

static inline bool policy_counts_tres(enum policy_field field)
{
    return field >= POLICY_GRP_TRES_MINS && field <= POLICY_MAX_TRES_RUN_MINS_PER_USER;
}

enum qos_flag {
    QOS_PARTITION_MIN_NODES = 0x1,
    QOS_PARTITION_MAX_NODES = 0x2,
    QOS_PARTITION_TIME_LIMIT = 0x4,
    QOS_NO_RESERVE = 0x10,
    QOS_DENY_ON_LIMIT = 0x40,
    QOS_OVER_PART_QOS = 0x80,
    QOS_NO_DECAY = 0x100,
    QOS_USAGE_FACTOR_SAFE = 0x200,
    QOS_RELATIVE = 0x400,
};

/* Today's settings, as the database spells them (wall limits in minutes). 0 is "not set". */
struct policy {
    text_id fields[POLICY_FIELDS];
    int64_t modified; /* mod_time */
    bool deleted;     /* Slurm then wipes the limits */
};

struct assoc_record {
    uint32_t id;
    text_id user; /* 0 for an account */
    text_id account, parent_account, partition;
    struct policy policy;
};

struct qos_record {
    uint32_t id;
    text_id name;
    struct policy policy;
};

enum owner_kind { OWNER_ASSOC, OWNER_QOS };

enum change_kind {
    CHANGE_SET,     /* `field` became `value` */
    CHANGE_CREATED, /* every field was unset; CHANGE_SET rows of the same second follow */
    CHANGE_REMOVED,
};

/* From txn_table, oldest first. Only new values are logged. */
struct policy_change {
    int64_t time;
    enum change_kind kind;
    enum owner_kind owner_kind;
    uint32_t owner_id;
    enum policy_field field;
    text_id value;
};

/* event_record.state: the base state in the low four bits, then flags. */
enum node_state_bits {
    NODE_BASE_MASK = 0xf,
    NODE_BASE_DOWN = 1,
    NODE_BASE_FUTURE = 6,
    NODE_FLAG_CLOUD = 0x80,
    NODE_FLAG_DRAIN = 0x200,
    NODE_FLAG_COMPLETING = 0x400,
    NODE_FLAG_POWERED_DOWN = 0x1000,
    NODE_FLAG_FAIL = 0x2000,
    NODE_FLAG_POWERING_UP = 0x4000,
    NODE_FLAG_MAINT = 0x8000,
    NODE_FLAG_POWERING_DOWN = 0x40000,
};

/* A node out of service. Without a node: the cluster's size (state 0) or its controller gone. */
struct event_record {
    int64_t start, end; /* end 0: still open */
    uint32_t state;
    text_id node, cluster_nodes, reason, tres;
    bool observed; /* seen in a snapshot, so a drain is dated from its real beginning */
};

#define RESERVATION_MAINT UINT64_C(0x1)
#define RESERVATION_ANY_NODES UINT64_C(0x100)
#define RESERVATION_OVERLAP UINT64_C(0x4000)
#define RESERVATION_FLEX UINT64_C(0x2000000)
#define RESERVATION_MAGNETIC (UINT64_C(1) << 32)

struct reservation_record {
    int64_t start, end;
    uint64_t flags;
    uint32_t id;
    text_id name, nodelist, tres;
    text_id assocs; /* ids that may use it: "4,9" */
    /* From snapshots: when it was made, and when it was deleted or moved. Each is 0 if not seen. */
    int64_t created, removed;
};

struct suspension_record {
    int64_t start, end; /* end 0: still suspended */
    uint32_t job;       /* index into records.jobs */
};

/* A licence that slurmdbd serves, with this cluster's share worked out. */
struct license_record {
    text_id name; /* "name@server" */
    uint32_t count;
};

/* slurmdbd's rollup of the time before the window, read only where a limit counts minutes. */
struct usage_record {
    struct period period;
    uint64_t tres_seconds;
    enum owner_kind owner_kind;
    uint32_t owner_id, tres_id;
};

/* A partition seen DOWN or INACTIVE in snapshots. */
struct partition_outage {
    struct period period;
    text_id partition;
};

struct snapshot_record {
    int64_t time;
};

/* A pending job as consecutive snapshots showed it. */
struct job_sighting {
    struct period period;
    int64_t planned_start; /* backfill's StartTime, or 0 */
    uint32_t job_id;
    uint32_t priority;
    uint16_t reason;
    text_id planned_nodes; /* SchedNodeList */
    text_id options;       /* in job_options_format()'s form */
};

enum table {
    TABLE_JOBS,
    TABLE_ASSOCS,
    TABLE_QOS,
    TABLE_TRES,
    TABLE_EVENTS,
    TABLE_RESERVATIONS,
    TABLE_SUSPENSIONS,
    TABLE_TRANSACTIONS,
    TABLE_SNAPSHOTS,
    TABLES
};

/* "jobs", "associations" and so on. Ends in NULL. */
extern const char *const table_names[TABLES + 1];

struct coverage {
    bool available;      /* the source has this table, even if it is empty */
    int64_t first, last; /* its oldest and newest times, within the window or not; 0 if empty */
};

/* What a source cannot say, although its tables are there. Verdicts that need it are inferred. */
enum records_gap {
    GAP_SUBMIT_LINES = 1 << 0,
    GAP_SCRIPTS = 1 << 1,
    GAP_ASSOC_PARENTS = 1 << 2,
    GAP_RESERVATION_NODES = 1 << 3,
    GAP_PRIORITIES = 1 << 4,
    GAP_TRES = 1 << 5,       /* tres_req and tres_alloc were put together from other columns */
    GAP_OTHER_JOBS = 1 << 6, /* jobs are missing, so nodes would look freer than they were */
};

struct records {
    struct texts *texts;
    text_id cluster_name;
    text_id source;     /* for people: "database slurm_acct_db" */
    text_id release;    /* "22.05", as far as the source shows */
    int64_t registered; /* when the controller last registered with slurmdbd */
    /* The jobs are those that waited or ran in this period, or near it: see job_selection.h. */
    struct period window;
    struct coverage coverage[TABLES];
    unsigned gaps; /* enum records_gap */
    bool anonymized;
    GPtrArray *notes; /* char *: sentences on what is missing or odd, for check and the report */

    GArray *jobs;              /* struct job_record */
    GArray *tres;              /* struct tres_record */
    GArray *assocs;            /* struct assoc_record, deleted ones too */
    GArray *qos;               /* struct qos_record, deleted ones too */
    GArray *changes;           /* struct policy_change */
    GArray *events;            /* struct event_record */
    GArray *reservations;      /* struct reservation_record */
    GArray *suspensions;       /* struct suspension_record */
    GArray *licenses;          /* struct license_record */
    GArray *usage;             /* struct usage_record */
    GArray *partition_outages; /* struct partition_outage */
    GArray *snapshots;         /* struct snapshot_record */
    GArray *sightings;         /* struct job_sighting */
    GArray *scheduler_reports; /* struct scheduler_report, oldest first */
};

struct records *records_create(void);
/* Accepts NULL. */
void records_destroy(struct records *records);
/* Shares nothing with the original. Texts keep their ids. */
struct records *records_copy(const struct records *from);

void records_note(struct records *records, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether the oldest job came well after the window began, as when Slurm has purged the others. */
static inline bool records_begin_late(const struct records *records)
{
    return records->coverage[TABLE_JOBS].first > records->window.start + DAY;
}

static inline const char *records_text(const struct records *records, text_id id)
{
    return texts_get(records->texts, id);
}

static inline const struct job_record *records_job(const struct records *records, size_t index)
{
    return &ARRAY_DATA(records->jobs, struct job_record)[index];
}

#endif
