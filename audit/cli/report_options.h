/* The options of swhy report that shape its figures. */
#ifndef SWHY_REPORT_OPTIONS_H
#define SWHY_REPORT_OPTIONS_H

#include "audit/cli/source.h"
#include "audit/tally/alerts.h"

struct report_options {
    struct tally_options tally;
    struct alerts alerts;
    GArray *intentions;     /* struct intention */
    struct recap *previous; /* NULL if there is nothing to compare with */

    char *compared;    /* private: its folder */
    bool must_compare; /* private */
    GError *fault;     /* private: why the previous period's report is not used */
};

/* Once the source's window is chosen. Clear the options even if this fails. */
bool report_options_read(struct report_options *options, const struct source *source,
                         GError **error);

/* Once the source is loaded: takes its filter and aliases. For a view of some users or accounts,
 * hides other people in the names of reservations. */
bool report_options_finish(struct report_options *options, const struct source *source,
                           GError **error);

void report_options_clear(struct report_options *options);

#endif
