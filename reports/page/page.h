/* report.html */
#ifndef SWHY_PAGE_H
#define SWHY_PAGE_H

#include "audit/tally/review.h"
#include "audit/tally/trend.h"

#define PAGE_FILE "report.html"

/* What the page shows. */
struct page_content {
    const struct review *review;
    const char *label;         /* the site's own words under the heading; may be NULL */
    const struct trend *weeks; /* this and earlier ones; may be NULL */
};

/* The caller frees the result. */
GString *page_format(const struct page_content *content);

#endif
