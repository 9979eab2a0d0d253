/* What the digest and the page both say. The caller frees each string. */
#ifndef SWHY_HEADLINES_H
#define SWHY_HEADLINES_H

#include "audit/model/figure.h"
#include "audit/tally/review.h"

/* "main, Dec 21-27", with the filter if there is one. */
char *headline_subject(const struct recap *recap);

/* "3 things to fix; 10% of CPU time sat idle while jobs waited (4-week mean 7%)" */
char *headline_verdict(const struct recap *recap);

/* "81% used, 3% down, 4% no demand" */
char *headline_bands(const struct ledger *ledger, enum resource resource);

/* "52% hardware, 31% policy, 15% the request" */
char *headline_remedies(const struct recap *recap);

/* "NEW", "3rd wk", or "" where there was no report to compare with. */
struct figure headline_age(const struct recap *recap, const struct action *action);

/* What a reader must know before trusting the figures: char *. */
GPtrArray *headline_warnings(const struct review *review);

#endif
