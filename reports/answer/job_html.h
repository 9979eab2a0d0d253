/* Post-mortems as one page: each wait's story, with its timeline above a chart of the nodes. */
#ifndef SWHY_JOB_HTML_H
#define SWHY_JOB_HTML_H

#include "reports/answer/phrases.h"

/* `answers` holds at least one struct post_mortem *. The caller frees the page. */
GString *job_html(const GPtrArray *answers, enum audience audience);

#endif
