/* Where output goes, and who may read it: --out, --mode and --group. */
#ifndef SWHY_DESTINATION_H
#define SWHY_DESTINATION_H

#include "audit/cli/settings.h"
#include "reports/output_folder.h"

bool destination_access(const struct settings *settings, struct output_access *access,
                        GError **error);

/* --out, with a folder for each cluster added where -M names several and it has no {cluster}.
 * NULL if unset. The caller frees it. */
char *destination_pattern(const struct settings *settings);

/* Opens --out for the selected cluster and a window that begins at `start`. `kind` is as for
 * output_folder_open(). NULL on failure, which includes an unset --out. */
struct output_folder *destination_open(const struct settings *settings, const char *kind,
                                       int64_t start, GError **error);

#endif
