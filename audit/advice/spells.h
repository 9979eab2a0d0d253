/* Every verdict on a few chosen jobs, exactly as a report on the same history gives them. */
#ifndef SWHY_SPELLS_H
#define SWHY_SPELLS_H

#include "audit/causes/sweep.h"

/* A cohort's time under one ruling. */
struct spell {
    struct period period;
    struct verdict verdict; /* with the facts of its start, like the next two */
    int gauge;              /* that a blocking limit or licence watches, or NONE */
    int32_t room;           /* the nodes that suited it; CPUs, where its tasks are placed freely */
    uint32_t cohort;
};

/* The spells of the cohorts for which `watched` is set, by cohort and then start. */
GArray *spells_trace(const struct history *history, const bool *watched,
                     struct replay_settings settings, int threads);

/* Those of one cohort, up to `end`. */
GArray *spells_of(const GArray *all, uint32_t cohort, int64_t end);

/* The check behind a verdict on this entry, or NULL if it is about no limit or licence. */
const struct check *spell_check(const struct entry *entry, const struct verdict *verdict);

/* Whether a person would call these the same reason. Which job was ahead makes no difference. */
bool ruling_same_reason(const struct ruling *a, const struct ruling *b);

#endif
