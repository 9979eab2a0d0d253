/* A verdict's numbers, as one plain sentence. */
#ifndef SWHY_EVIDENCE_H
#define SWHY_EVIDENCE_H

#include "audit/causes/verdict.h"

/* Appends, for example, "genomics held 2897G of GrpTRES mem=3360G; this job needs 560G". */
void evidence_write(const struct history *history, const struct cohort *cohort,
                    const struct verdict *verdict, GString *out);

/* Appends an amount of a TRES in its own unit: "560G", "12". */
void evidence_amount(uint32_t tres_id, int64_t amount, GString *out);

/* Appends a limit as sacctmgr would set it: "GrpTRES mem=3360G", "MaxJobs=1". */
void evidence_limit(const struct history *history, enum policy_field field, uint32_t tres_id,
                    int64_t cap, GString *out);

#endif
