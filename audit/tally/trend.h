/* Periods side by side, from any number of reports.
 *
 * A reader adds the reports and says which spans each speaks for, lays out the periods, posts each
 * report's journals from the coarsest on for as long as any of it is unread, and finishes. */
#ifndef SWHY_TREND_H
#define SWHY_TREND_H

#include "audit/model/calendar.h"
#include "audit/tally/journal.h"
#include "audit/tally/recap.h"

enum { MOST_TREND_PERIODS = 5000, PERCENTILES = 3 /* the 50th, 90th and 99th */ };

/* Waits that ended in a period, and those that still went on at its end. */
struct trend_waits {
    const char *partition; /* "" for the whole cluster, which is as in recap_waits() */
    bool preemptible;
    uint64_t jobs[OUTCOMES], all_jobs;
    int64_t percentiles[PERCENTILES];
};

struct trend_period {
    struct period period;
    struct figure label;
    int64_t covered;   /* seconds for which there is a report; 0 makes the period a gap */
    int64_t last_seen; /* the end of the last of them */
    struct waited by_cause[CAUSES];
    struct ledger capacity; /* empty where the reports know nothing of idle capacity */
    int64_t sized;          /* the seconds for which they do */
    struct trend_waits waits;
    GArray *partitions; /* struct trend_waits, by name */
    uint64_t short_of[RESOURCES];
    const char *scarce_resource, *scarce_group; /* as in struct recap */
    GString *changes;                           /* their texts, joined; empty if there are none */
};

struct trend_action {
    const char *key, *step; /* as the latest report words it; the step may be "" */
    bool expected;
    int64_t amounts[ACTION_AMOUNTS];
    uint64_t weight; /* as in struct action */
    int periods;     /* in how many it cost anything */
    const struct trend_period *first, *last;
};

struct trend_cluster {
    const char *name;
    GArray *periods;      /* struct trend_period: consecutive, gaps included */
    struct journal *sums; /* by those periods */
    GArray *actions;      /* struct trend_action: those to fix first, each kind by weight */
    GArray *changes;      /* struct recap_change, oldest first */
    GPtrArray *reports;   /* struct trend_report *, by the end of the window */
};

struct trend_report {
    struct recap *recap;
    char *origin;  /* its folder, or its number in the store */
    GArray *spans; /* struct period, in order. No other report of the cluster may overlap them */

    /* Once laid out: */
    struct trend_cluster *cluster;
    GArray *unread; /* struct period: the spans, cut at the ends of periods, less what was read */
    GArray *posted; /* private: struct period, of the present journal */
};

struct trend {
    enum calendar_unit unit;
    struct period range;           /* whole periods; {0, NEVER} for all that there is */
    char **only;                   /* clusters, in lower case; NULL for all */
    GPtrArray *reports, *clusters; /* struct trend_report *; struct trend_cluster *, by name */
};

/* Widens `range` to whole periods. */
struct trend *trend_create(enum calendar_unit unit, struct period range, const char *const *only);
/* Accepts NULL. */
void trend_destroy(struct trend *trend);

/* Why the report cannot stand for its cluster, such as "it is anonymised"; NULL if it can. */
const char *trend_objection(const struct recap *recap);

/* Takes over `recap`. NULL if it is about another cluster or time. */
struct trend_report *trend_add_report(struct trend *trend, struct recap *recap, const char *origin);

/* Gives each hour to the first report that was added with all of it. Part of an hour goes to the
 * first report that has it, if that overlaps nothing. */
void trend_share_out(struct trend *trend);

bool trend_lay_out(struct trend *trend, GError **error);

/* Passes over what the report does not speak for, or a coarser journal has told. */
void trend_post(struct trend_report *report, enum grain grain, const struct posting *posting);
/* After each journal's postings. */
void trend_end_journal(struct trend_report *report);

void trend_finish(struct trend *trend);

/* The period that holds `time`, or NULL. */
struct trend_period *trend_period_at(const struct trend_cluster *cluster, int64_t time);

/* The share of the period for which there is a report. */
double trend_coverage(const struct trend_period *period);

#endif
