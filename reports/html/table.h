/* Tables that the reader can sort and, if they are long, filter.
 * Begin the table, then for each row call table_row() and add its cells. */
#ifndef SWHY_HTML_TABLE_H
#define SWHY_HTML_TABLE_H

#include "reports/html/html.h"

/* `headings` are ours, joined by "|". One that starts with "#" is over numbers: "Cause|#Jobs". */
void table_begin(GString *page, const char *headings);
void table_row(GString *page);
/* `files` is as for html_file_links(). `left_out` counts the rows that only they hold. */
void table_end(GString *page, const char *files, size_t left_out);

void table_text(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A command or a job id. */
void table_code(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A cause or a capacity class, by its name, with its colour. */
void table_cause(GString *page, const char *name);
/* Shows `shown`, and sorts by `value`. */
void table_figure(GString *page, double value, struct figure shown);
void table_count(GString *page, uint64_t count);
void table_duration(GString *page, double seconds);
void table_percent(GString *page, double fraction);
/* Resource-seconds, shown as hours. */
void table_hours(GString *page, double seconds);

#endif
