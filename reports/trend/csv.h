/* A trend as CSV files, which docs/trend.md describes. */
#ifndef SWHY_TREND_CSV_H
#define SWHY_TREND_CSV_H

#include "audit/tally/trend.h"

#include <stdio.h>

bool trend_csv_write(const struct trend *trend, const char *folder, GError **error);

/* Only trend.csv. */
void trend_csv_print(FILE *stream, const struct trend *trend);

#endif
