/* The few lines that cron mails. */
#ifndef SWHY_DIGEST_H
#define SWHY_DIGEST_H

#include "audit/tally/tally.h"

#include <stdio.h>

void digest_print(FILE *stream, const struct tally *tally, const char *folder);

#endif
