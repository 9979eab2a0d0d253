/* The tables behind the page, as schemas/report.md describes them. */
#ifndef SWHY_REVIEW_CSV_H
#define SWHY_REVIEW_CSV_H

#include "audit/tally/review.h"

bool review_csv_write(const struct review *review, const char *folder, GError **error);

#endif
