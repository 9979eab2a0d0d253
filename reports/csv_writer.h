/* CSV as swhy writes it: UTF-8, LF, quoted only where needed, and safe to open in a spreadsheet.
 * Add a row's cells in order, then end the row. A writer belongs to one thread at a time. */
#ifndef SWHY_CSV_WRITER_H
#define SWHY_CSV_WRITER_H

#include "audit/model/base.h"

struct csv_writer;

/* Creates or truncates `path`, with the mode that the umask allows. NULL on failure. */
struct csv_writer *csv_writer_open(const char *path, GError **error);
/* Keeps its rows in memory, for csv_writer_take() or csv_writer_bytes(). */
struct csv_writer *csv_writer_create(void);
/* Writes what is left and frees the writer. False if any write failed. Accepts NULL. */
bool csv_writer_close(struct csv_writer *writer, GError **error);

/* A whole row, from names that need no quotes: "job_id,user". */
void csv_writer_header(struct csv_writer *writer, const char *names);

/* NULL is empty. Bytes that are not UTF-8 become U+FFFD. Text that a spreadsheet would take for a
 * formula gets a leading apostrophe, as does text that starts with one, so it can be undone. */
void csv_writer_text(struct csv_writer *writer, const char *text);
void csv_writer_int(struct csv_writer *writer, int64_t value);
void csv_writer_uint(struct csv_writer *writer, uint64_t value);
/* With at most `decimals` decimals and no trailing zeros. */
void csv_writer_real(struct csv_writer *writer, double value, int decimals);
/* ISO 8601 in the local zone: 2026-03-01T07:31:10+01:00. Empty outside the years 1970 to 9999, so
 * for 0 and NEVER. */
void csv_writer_time(struct csv_writer *writer, int64_t time);
void csv_writer_empty(struct csv_writer *writer);
void csv_writer_end_row(struct csv_writer *writer);

/* Moves the finished rows of `chunk`, a writer in memory, to `writer`. */
void csv_writer_take(struct csv_writer *writer, struct csv_writer *chunk);
/* What a writer in memory holds, ended by NUL, and valid until its next use. */
const char *csv_writer_bytes(struct csv_writer *writer);

#endif
