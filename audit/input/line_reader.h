/* Streams a command's saved output from a file, standard input ("-") or memory. Files may be
 * compressed with gzip. */
#ifndef SWHY_LINE_READER_H
#define SWHY_LINE_READER_H

#include "audit/model/base.h"

/* A longer line is refused. */
enum { LINE_READER_MAX_BYTES = 64 << 20 };

struct line_reader;

/* On failure returns NULL and sets `error`. */
struct line_reader *line_reader_open(const char *path, GError **error);
/* Takes `text` over. `name` is for errors. */
struct line_reader *line_reader_from_text(const char *name, GString *text);
/* Accepts NULL. */
void line_reader_close(struct line_reader *reader);

/* An empty array that closes the readers put into it. */
GPtrArray *line_reader_array(void);

/* The next line, without its LF or CRLF, which the caller may change until the next call. NULL at
 * the end, and on failure: ask line_reader_check(). */
char *line_reader_next(struct line_reader *reader, size_t *length);
/* The next byte or EOF, for text that does not come in lines. */
int line_reader_byte(struct line_reader *reader);
/* Whether what is still unread begins like a JSON object. */
bool line_reader_sees_json(struct line_reader *reader);

/* False if reading stopped before the end. */
bool line_reader_check(const struct line_reader *reader, GError **error);

const char *line_reader_name(const struct line_reader *reader);
/* How many lines have been read. */
long line_reader_number(const struct line_reader *reader);

#endif
