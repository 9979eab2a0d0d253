/* What swhy report keeps for later trends, and takes from earlier ones. */
#ifndef SWHY_ARCHIVE_H
#define SWHY_ARCHIVE_H

#include "audit/cli/settings.h"
#include "audit/tally/review.h"
#include "audit/tally/trend.h"
#include "reports/output_folder.h"

struct archive {
    const struct recap *recap;
    struct journal *journals[GRAINS];
};

/* Refuses --store beside a filter or --anonymize, before any work is done. */
bool archive_check_options(const struct settings *settings, GError **error);

/* Borrows the review's recap. */
void archive_init(struct archive *archive, const struct review *review);
void archive_clear(struct archive *archive);

bool archive_write(const struct archive *archive, const char *folder, GError **error);

/* The last 13 weeks, from the staged report and those that --out's pattern leads to. NULL if the
 * report cannot stand for its cluster, or with a message if the others cannot be read. */
struct trend *archive_recent_weeks(const struct archive *archive, const struct settings *settings,
                                   const struct output_folder *folder);

/* Does what --store asks for, if anything. Prints why, and returns false, if that fails. */
bool archive_store(const struct archive *archive, const struct settings *settings);

/* Fails, without --overwrite, if `folder` has a report on the same window with over twice the jobs.
 */
bool archive_may_replace(const struct archive *archive, const struct settings *settings,
                         const char *folder, GError **error);

#endif
