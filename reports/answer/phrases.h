/* The small phrases of which answers are made. Results last as long as the voice's passage. */
#ifndef SWHY_PHRASES_H
#define SWHY_PHRASES_H

#include "audit/advice/holders.h"
#include "audit/advice/node_set.h"
#include "audit/causes/verdict.h"
#include "reports/answer/passage.h"

enum audience {
    AUDIENCE_ADMINISTRATOR,
    AUDIENCE_FILTERED, /* -u or -A: no names of other people, or names that may hold one */
    AUDIENCE_USER,     /* and nothing that is meant for the administrator */
};

struct voice {
    struct passage *passage;
    const struct history *history;
    enum audience audience;
    int64_t today; /* times on the same local day go without a date */
};

#define SAY(voice, ...) passage_say((voice)->passage, __VA_ARGS__)

/* "1 node", "3 nodes". */
const char *phrase_count(const struct voice *voice, int64_t count, const char *noun);
const char *phrase_duration(const struct voice *voice, int64_t seconds);
/* A time limit: "2 days", "10 hours", "1h30m". */
const char *phrase_length(const struct voice *voice, int64_t minutes);
const char *phrase_memory(const struct voice *voice, int64_t mib);
/* "12 CPUs", "64G", "2 GPUs". */
const char *phrase_resource(const struct voice *voice, enum resource resource, int64_t amount);
/* "07:31:03", or on another day "Jan 7 07:31". */
const char *phrase_time(const struct voice *voice, int64_t time);
/* With strftime's `format`, in local time. */
const char *phrase_date(const struct voice *voice, const char *format, int64_t time);
bool same_local_day(int64_t a, int64_t b);

const char *phrase_job(const struct voice *voice, uint32_t job);
/* "job 3", "jobs 1, 2 and 5", "jobs 1, 2 and 40 more". */
const char *phrase_holders(const struct voice *voice, const struct holders *holders);
/* A hostlist, or where that is long its beginning and, unless it is 0, the count. */
const char *phrase_nodes(const struct voice *voice, const char *hostlist, int count);
/* The name in a ruling; "" for a reservation whose name the audience may not see. */
const char *phrase_blocker(const struct voice *voice, const struct verdict *verdict);
/* "maintenance (fw-update)", "reservation course", "an advance reservation". */
const char *phrase_reservation(const struct voice *voice, const struct verdict *verdict);

/* "account genomics", "user ana", "QOS long". */
const char *phrase_owner(const struct voice *voice, int number);
/* "GrpTRES mem=3360G". */
const char *phrase_limit(const struct voice *voice, const struct rule *rule);
/* What a limit counts: "memory", "CPU", "running-job", "CPU-minute". */
const char *phrase_measure(const struct voice *voice, enum policy_field field, uint32_t tres_id);
/* An amount in a limit's unit. */
const char *phrase_amount(const struct voice *voice, const struct rule *rule, int64_t amount);

/* The same with its noun: "12 CPUs". */
const char *phrase_quantity(const struct voice *voice, const struct rule *rule, int64_t amount);

/* "2 CPUs, 560G, 2d", for lists. */
const char *phrase_size(const struct voice *voice, const struct request *request);
/* "2 CPUs, 560G (280G per CPU), 2 days". */
const char *phrase_request(const struct voice *voice, const struct request *request);
/* For people: "kept for other jobs". */
const char *phrase_cause(enum cause cause);
/* A verdict in a few words: "account memory limit (AssocGrpMemLimit)". */
const char *phrase_reason(const struct voice *voice, const struct verdict *verdict);
/* Its numbers, as a report words them. */
const char *phrase_evidence(const struct voice *voice, const struct cohort *cohort,
                            const struct verdict *verdict);

/* With its first letter in upper case. */
const char *phrase_opening(const struct voice *voice, const char *text);

static inline const char *phrase_confidence(bool certain)
{
    return certain ? "certain" : "inferred";
}

static inline const char *was_or_were(int64_t count)
{
    return count == 1 ? "was" : "were";
}

#endif
