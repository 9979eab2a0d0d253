/* A trend as HTML. */
#ifndef SWHY_TREND_PAGE_H
#define SWHY_TREND_PAGE_H

#include "audit/tally/trend.h"

/* trend.html, which links the CSV files beside it. The caller frees it. */
GString *trend_page_create(const struct trend *trend);

/* What the weekly report shows of the trend's one cluster: both ledgers, and the changes. Adds
 * nothing, and returns false, unless there are several periods. */
bool trend_page_add_summary(GString *page, const struct trend *trend);

#endif
