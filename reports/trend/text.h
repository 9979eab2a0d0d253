/* A trend at the terminal. */
#ifndef SWHY_TREND_TEXT_H
#define SWHY_TREND_TEXT_H

#include "audit/tally/trend.h"

#include <stdio.h>

void trend_text_print(FILE *stream, const struct trend *trend);

/* Wording that the page shares. The caller frees each result. */

/* "mem in batch 64c 250G", or "". */
char *trend_scarce_text(const struct trend_period *period);
/* "13 weeks, 2026-W40 to 2026-W52; 2 with no report" */
char *trend_extent_text(const struct trend *trend, const struct trend_cluster *cluster);

#endif
