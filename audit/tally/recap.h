/* What one period amounts to, in a form that outlives its history: the content of report.json.
 * Sums of seconds add up across adjacent periods; counts of jobs and users do not. */
#ifndef SWHY_RECAP_H
#define SWHY_RECAP_H

#include "audit/tally/histogram.h"
#include "audit/tally/tally.h"

/* What would have shortened a wait. */
enum remedy { REMEDY_HARDWARE, REMEDY_POLICY, REMEDY_REQUEST, REMEDY_UNEXPLAINED, REMEDIES };

/* Summed over tasks: as such, and times the CPUs and GPUs that each asked for. */
struct waited {
    uint64_t seconds, cpu_seconds, gpu_seconds;
};

/* Seconds of a CPU, a MiB or a GPU. */
struct ledger {
    int64_t seconds[RESOURCES][CLASSES];
};

struct recap_group {
    const char *name, *gpu_type;
    int64_t nodes, size[RESOURCES]; /* of all its nodes, at the end of the period */
    struct ledger capacity;
    /* CPU-seconds waited for want of each resource. A job's are divided among the groups that it
     * could use, by their size. */
    uint64_t short_of[RESOURCES];
};

/* The jobs of one partition, or list of partitions, that can or cannot be preempted. */
struct recap_partition {
    const char *name;
    bool preemptible;
    uint64_t users;
    struct waited by_cause[CAUSES];
    struct histogram waits;
};

struct action {
    const char *key; /* the same in every period: "limit:account genomics:AssocGrpMemLimit" */
    const char *kind, *cause, *blocker;
    const char *problem;       /* for people, with the numbers */
    const char *step, *advice; /* in a few words, and in full; "" where advice is withheld */
    const char *example;       /* a job, or "" */
    bool expected;             /* the price of something intended, and nothing to fix */
    bool minor;                /* too small for the digest */
    uint64_t weight;           /* for ranking: the largest of `idle`, in CPU-seconds */
    uint64_t idle[RESOURCES];  /* resource-seconds */
    struct waited waited;
    uint64_t jobs, users;
    int64_t since;   /* the start of the first of the consecutive reports that list it */
    int64_t periods; /* how many those are; 1 if it is new, 0 with no report to compare */
};

/* A limit of an account or QOS, as it stood at the end of the period. */
struct recap_limit {
    const char *owner; /* "account genomics", "qos long" */
    const char *name;  /* "GrpTRES mem" */
    const char *value; /* "3360G" */
};

/* Within the period. */
struct recap_change {
    int64_t time;
    const char *kind; /* "hardware" or "limit" */
    const char *text; /* "account genomics: GrpTRES mem 3360G to 4T" */
};

/* The headline share of an earlier period. */
struct recap_earlier {
    struct period window;
    double idle_while_waiting;
};

/* Strings are never NULL, and belong to the recap. */
struct recap {
    const char *cluster;
    struct period window;
    const char *scope; /* "" for all jobs, else "user=ann account=bio"; capacity ignores it */
    bool anonymized;
    bool knows_idle; /* else the ledgers say nothing of idle capacity */
    bool stale;      /* the records stop well before the end that was asked for */
    bool purged;     /* they begin well after the window does */
    bool incomplete; /* jobs are known to be missing, as from one user's sacct */

    uint64_t jobs, users; /* that were eligible in the period, if only for a moment */
    uint64_t impossible_jobs;
    int64_t starts, failed_starts; /* the self-audit */
    struct waiting_totals totals;
    struct waited by_cause[CAUSES], by_remedy[REMEDIES];
    struct ledger capacity;
    const char *scarce_resource,
        *scarce_group; /* the largest short_of: "cpu", "mem", "gpu" or "" */

    GArray *groups;     /* struct recap_group */
    GArray *partitions; /* struct recap_partition, by name */
    GArray *actions;    /* struct action, in rank order: to fix, minor, expected */
    GArray *limits;     /* struct recap_limit */
    GArray *changes;    /* struct recap_change, oldest first */
    GArray *earlier;    /* struct recap_earlier: up to four, the latest first */

    GStringChunk *strings; /* private */
};

/* An empty one. */
struct recap *recap_create(void);
/* Accepts NULL. */
void recap_destroy(struct recap *recap);

/* A string that the recap owns, made valid UTF-8. Any thread may call this. */
const char *recap_text(struct recap *recap, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a job's name; of a row of unsplit tasks, the first's. */
const char *recap_example(struct recap *recap, const struct history *history, uint32_t job);

/* "fix", "minor" or "expected". */
const char *action_status(const struct action *action);

/* Of the starts, those that pass the self-audit. */
double recap_clean_share(const struct recap *recap);

/* Of the CPU-seconds waited. */
double recap_remedy_share(const struct recap *recap, enum remedy remedy);

/* The waits of all partitions' jobs that cannot be preempted, or of all jobs if every one can. */
struct histogram recap_waits(const struct recap *recap);

/* How many actions are neither minor nor expected. They come first. */
guint recap_things_to_fix(const struct recap *recap);

/* Eligible waiting, so without CAUSE_NOT_ELIGIBLE. */
struct waited waited_total(const struct waited by_cause[CAUSES]);
void waited_add(struct waited *sum, const struct waited *other);

/* The classes, gathered as the digest gives them. */
enum band {
    BAND_USED,
    BAND_DOWN, /* or powered down */
    BAND_RESERVED,
    BAND_STRANDED,
    BAND_HELD_BACK, /* a waiting job fitted there */
    BAND_UNUSABLE,  /* jobs waited, but needed more or could not use those nodes */
    BAND_NO_DEMAND,
    BANDS
};

enum band band_of(enum capacity_class class_number);
const char *band_name(enum band band);

int64_t ledger_total(const struct ledger *ledger, enum resource resource);
/* Fractions of that total. Idle while jobs waited is what was stranded or held back. */
double ledger_share(const struct ledger *ledger, enum resource resource, enum band band);
double ledger_idle_while_waiting(const struct ledger *ledger, enum resource resource);

const char *remedy_name(enum remedy remedy);

#endif
