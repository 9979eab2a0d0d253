/* Under --anonymize, names in options must go on meaning the same: -u alice selects the same jobs
 * once alice is user7. */
#ifndef SWHY_ALIASES_H
#define SWHY_ALIASES_H

#include "audit/cli/source.h"

/* For source_load(): renames the source's records, clusters and filter. */
void aliases_apply(struct source *source);

/* After source_load(): the name that --anonymize gave to a user or an account with an association;
 * without --anonymize, `name` itself. "" if there is no such association. */
const char *aliases_of_owner(const struct source *source, const char *name, bool is_user);
/* The same for a partition or QOS. The caller frees it. */
char *aliases_of_label(const struct source *source, const char *name);

#endif
