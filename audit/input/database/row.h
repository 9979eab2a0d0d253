/* The rows of a prepared statement. The binary protocol saves the server a third of its work. */
#ifndef SWHY_DATABASE_ROW_H
#define SWHY_DATABASE_ROW_H

#include "audit/model/texts.h"

#include <mysql.h>

struct row_cell {
    const char *name;
    bool is_number;
    my_bool is_null, is_truncated;
    uint64_t number;
    char *bytes;
    unsigned long length;
    text_id last_text;
};

struct row {
    struct row_cell *cells;
    unsigned count;
};

typedef void row_visitor(struct row *row, void *context);

/* Visits each row of a statement that has been executed. On failure the statement or its
 * connection holds the error. */
bool rows_visit(MYSQL_STMT *statement, row_visitor *visit, void *context);

/* NULL reads as 0 or as "". Text is valid until the next row. */
uint64_t cell_parse_number(const struct row_cell *cell);
const char *row_text(struct row *row, unsigned column);

static inline uint64_t row_number(const struct row *row, unsigned column)
{
    const struct row_cell *cell = &row->cells[column];
    if (cell->is_null)
        return 0;
    return cell->is_number ? cell->number : cell_parse_number(cell);
}

/* These two saturate, so that nonsense cannot wrap into something plausible. */
static inline uint32_t row_uint32(const struct row *row, unsigned column)
{
    uint64_t number = row_number(row, column);
    return (uint32_t)MIN(number, UINT32_MAX);
}

static inline int64_t row_time(const struct row *row, unsigned column)
{
    return row_uint32(row, column);
}

/* Of a text column. */
static inline size_t row_length(const struct row *row, unsigned column)
{
    return row->cells[column].is_null ? 0 : row->cells[column].length;
}

/* Of a text column, always into the same pool. Cheap if the last row held the same. */
text_id row_intern(struct row *row, unsigned column, struct texts *texts);

#endif
