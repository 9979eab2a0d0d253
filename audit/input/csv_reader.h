/* CSV files as spreadsheets save them: with any usual separator, a title above the header, empty
 * rows, and columns in any order and letter case. */
#ifndef SWHY_CSV_READER_H
#define SWHY_CSV_READER_H

#include "audit/model/base.h"

struct csv_cell {
    const char *text; /* NULL if the file has no such column */
    size_t length;
};

/* `cells` are in the order of the names that were asked for, and valid during the call only.
 * Returns false, with `error` set, to stop. */
typedef bool csv_visitor(const struct csv_cell *cells, void *context, GError **error);

/* Visits each row. Other columns are passed over, and the apostrophe that csv_writer_text() puts
 * before a formula is taken off. An error starts with the file and line, the visitor's too. */
bool csv_reader_read(const char *path, const char *const *names, size_t count, csv_visitor *visit,
                     void *context, GError **error);

#endif
