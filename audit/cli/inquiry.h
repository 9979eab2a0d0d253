/* From job ids on the command line to their post-mortems. Each job is loaded with its own window;
 * jobs that waited at about the same time share one. */
#ifndef SWHY_INQUIRY_H
#define SWHY_INQUIRY_H

#include "audit/advice/post_mortem.h"
#include "audit/cli/source.h"

struct inquiry {
    GPtrArray *answers; /* struct post_mortem *, in the order asked, less those that failed */
    GPtrArray *faults;  /* char *: one line for each id that has no answer */
    GPtrArray *sources, *histories;
};

void inquiry_init(struct inquiry *inquiry);
void inquiry_clear(struct inquiry *inquiry);

/* False if an id is malformed or the source fails; an unknown id is only a fault. */
bool inquiry_run(struct inquiry *inquiry, struct settings *settings, const char *const *ids,
                 GError **error);

#endif
