#include "audit/input/database/row.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_CAPACITY = 1024 };

static bool is_integer(enum enum_field_types type)
{
    return type == MYSQL_TYPE_TINY || type == MYSQL_TYPE_SHORT || type == MYSQL_TYPE_INT24 ||
           type == MYSQL_TYPE_LONG || type == MYSQL_TYPE_LONGLONG;
}

static MYSQL_BIND bind_cell(struct row_cell *cell, const MYSQL_FIELD *field)
{
    cell->name = field->name;
    cell->is_number = is_integer(field->type);
    cell->bytes = g_malloc(FIRST_CAPACITY + 1);
    return (MYSQL_BIND){
        .buffer_type = cell->is_number ? MYSQL_TYPE_LONGLONG : MYSQL_TYPE_STRING,
        .buffer = cell->is_number ? (void *)&cell->number : cell->bytes,
        .buffer_length = FIRST_CAPACITY,
        .is_unsigned = (field->flags & UNSIGNED_FLAG) != 0,
        .length = &cell->length,
        .is_null = &cell->is_null,
        .error = &cell->is_truncated,
    };
}

static bool fetch_long_cells(MYSQL_STMT *statement, struct row *row, MYSQL_BIND *binds)
{
    for (unsigned i = 0; i < row->count; i++) {
        struct row_cell *cell = &row->cells[i];
        if (cell->is_null || cell->is_number || cell->length <= binds[i].buffer_length)
            continue;
        binds[i].buffer_length = cell->length;
        binds[i].buffer = cell->bytes = g_realloc(cell->bytes, cell->length + 1);
        if (mysql_stmt_fetch_column(statement, &binds[i], i, 0))
            return false;
    }
    return true;
}

bool rows_visit(MYSQL_STMT *statement, row_visitor *visit, void *context)
{
    MYSQL_RES *metadata = mysql_stmt_result_metadata(statement);
    if (!metadata)
        return false;
    struct row row = {.count = mysql_num_fields(metadata)};
    row.cells = g_new0(struct row_cell, row.count);
    g_autofree MYSQL_BIND *binds = g_new(MYSQL_BIND, row.count);
    for (unsigned i = 0; i < row.count; i++)
        binds[i] = bind_cell(&row.cells[i], mysql_fetch_field_direct(metadata, i));

    int status = mysql_stmt_bind_result(statement, binds) != 0;
    while (status == 0) {
        status = mysql_stmt_fetch(statement);
        bool grown = status == MYSQL_DATA_TRUNCATED && fetch_long_cells(statement, &row, binds);
        if (status == 0 || grown)
            visit(&row, context);
        /* Only after the visit: some releases of the client library zero the lengths as they bind.
         */
        if (grown)
            status = mysql_stmt_bind_result(statement, binds) != 0;
    }

    for (unsigned i = 0; i < row.count; i++)
        g_free(row.cells[i].bytes);
    g_free(row.cells);
    mysql_free_result(metadata);
    return status == MYSQL_NO_DATA;
}

uint64_t cell_parse_number(const struct row_cell *cell)
{
    cell->bytes[cell->length] = '\0';
    return g_ascii_strtoull(cell->bytes, NULL, 10);
}

const char *row_text(struct row *row, unsigned column)
{
    struct row_cell *cell = &row->cells[column];
    if (cell->is_null)
        return "";
    if (cell->is_number)
        snprintf(cell->bytes, FIRST_CAPACITY, "%" PRId64, (int64_t)cell->number);
    else
        cell->bytes[cell->length] = '\0';
    return cell->bytes;
}

text_id row_intern(struct row *row, unsigned column, struct texts *texts)
{
    struct row_cell *cell = &row->cells[column];
    size_t length = row_length(row, column);
    if (!length)
        return 0;
    if (texts_length(texts, cell->last_text) != length ||
        memcmp(texts_get(texts, cell->last_text), cell->bytes, length) != 0)
        cell->last_text = texts_add_bytes(texts, cell->bytes, length);
    return cell->last_text;
}
