/* Formats the rows of a large CSV file on several threads, and writes them in order. */
#ifndef SWHY_CSV_CHUNKS_H
#define SWHY_CSV_CHUNKS_H

#include "reports/csv_writer.h"

/* Adds the rows for the items from `first` up to `end`. Called from any thread. */
typedef void csv_chunk_formatter(struct csv_writer *writer, size_t first, size_t end,
                                 const void *context);

void csv_chunks_write(struct csv_writer *writer, size_t count, int threads,
                      csv_chunk_formatter *format, const void *context);

#endif
