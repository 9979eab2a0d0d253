/* The few lines that cron mails. The first works as a subject. */
#ifndef SWHY_DIGEST_H
#define SWHY_DIGEST_H

#include "audit/tally/review.h"

#include <stdio.h>

/* `alerts` are phrases (char *). `page` is where the reader finds report.html. */
void digest_print(FILE *stream, const struct review *review, const GPtrArray *alerts,
                  const char *page);

#endif
