/* The content of each section of report.html. One with nothing to say adds a single line. */
#ifndef SWHY_SECTIONS_H
#define SWHY_SECTIONS_H

#include "reports/html/chart.h"
#include "reports/html/table.h"
#include "reports/page/page.h"

/* Further rows are only in the CSV files, so that the page stays small. */
enum { MOST_ROWS = 60, MOST_BARS = 12 };

typedef void section_writer(GString *page, const struct page_content *content);

section_writer section_verdict, section_to_do, section_never_starts;
section_writer section_capacity, section_shortage, section_limits;
section_writer section_waiting, section_service, section_requests, section_sharing;
section_writer section_unexplained, section_scheduler, section_trend, section_data;

static inline size_t rows_left_out(size_t rows)
{
    return rows - MIN(rows, MOST_ROWS);
}

/* Adds the single line and returns true, if nothing is known of idle capacity. */
bool section_lacks_capacity(GString *page, const struct review *review);

#endif
