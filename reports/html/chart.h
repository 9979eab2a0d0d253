/* Charts as inline SVG, with axes, a legend and tooltips. They take the width that they are given,
 * and their text keeps its size. */
#ifndef SWHY_HTML_CHART_H
#define SWHY_HTML_CHART_H

#include "reports/html/html.h"

/* A series that is zero throughout is left out, also from the legend. */
struct series {
    const char *name;
    const char *colour;   /* see html_swatch() */
    const double *values; /* one for each position; none negative */
    bool line;            /* drawn over the stack, not in it. Not for chart_bars() */
};

struct chart {
    const char *title; /* the conclusion */
    const char *unit;  /* of the values: "CPUs" */
    const char *files; /* as for html_file_links() */
    const struct series *series;
    int series_count;
    int count;                       /* positions */
    struct figure (*format)(double); /* of values; NULL for figure_rounded */
    int height;                      /* of the plot, in pixels; 0 for the usual */

    /* For chart_area(): each position lasts `step` seconds, but the last stops with the period. */
    struct period period;
    int64_t step;

    /* For the others: a label for each position. `notes` and any one of them may be NULL. A note
     * stands beside a bar; on a column it is a mark, with the text in the tooltip. */
    const char *const *labels, *const *notes;
    bool no_legend;   /* the labels name the series already */
    const bool *gaps; /* columns of which nothing is known; may be NULL */
};

/* Stacked, over time. A few hundred positions are enough. */
void chart_area(GString *page, const struct chart *chart);
/* Stacked and upright: histograms, or periods side by side. */
void chart_columns(GString *page, const struct chart *chart);
/* Stacked and level, one under the other. */
void chart_bars(GString *page, const struct chart *chart);

#endif
