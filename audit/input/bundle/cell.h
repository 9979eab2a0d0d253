/* Reads one cell of a bundle into its field. */
#ifndef SWHY_BUNDLE_CELL_H
#define SWHY_BUNDLE_CELL_H

#include "audit/input/bundle/format.h"
#include "audit/input/csv_reader.h"

/* What cells refer to, and who owns what is made of them. */
struct cell_scope {
    struct records *records;
    struct cluster *cluster; /* with its nodes indexed, before any COLUMN_NODES */
    GHashTable *jobs;        /* made by the first COLUMN_JOB; the caller frees it */
};

/* False if the cell is not of the column's type. */
bool cell_read(struct cell_scope *scope, const struct bundle_column *column,
               const struct csv_cell *cell, void *row);

/* What the column should hold, for an error: "a whole number". */
const char *cell_expectation(const struct bundle_column *column);

#endif
