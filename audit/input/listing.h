/* The tables that sacct, sacctmgr and squeue print: delimited, or in columns of fixed width.
 * Slurm escapes nothing, so a value may hold the delimiter or a line break. */
#ifndef SWHY_LISTING_H
#define SWHY_LISTING_H

#include "audit/input/json_items.h"
#include "audit/model/records.h"

/* What a column's values look like, which is how a row with too many delimiters is put right.
 * Any value may be empty. */
enum shape {
    SHAPE_WORD,       /* anything that holds no delimiter */
    SHAPE_NUMBER,     /* digits */
    SHAPE_AMOUNT,     /* a size, count, duration or exit code */
    SHAPE_TIME,       /* see printed_time.h */
    SHAPE_JOB_ID,     /* 12, 12_[3-5%2], 12+1, 12.batch */
    SHAPE_KEYWORD,    /* begins with a letter */
    SHAPE_LIST,       /* names or hosts, with commas */
    SHAPE_TRES,       /* cpu=1,mem=2G */
    SHAPE_EXPRESSION, /* features or licences, in which "|" means "or" */
    SHAPE_CONDITION,  /* SQL, in which "||" means "or" */
    SHAPE_TEXT,       /* anything at all */
    SHAPE_LABEL,      /* the same, but no verdict depends on it */
    SHAPE_NOTHING,    /* what follows the last delimiter of -p */
};

enum { LISTING_IDS = 64 };
#define LISTING_BIT(id) (UINT64_C(1) << (id))

struct listing_column {
    const char *name; /* letter case, spaces and underscores do not count */
    enum shape shape;
    int id; /* below LISTING_IDS; 0 if the column is not used */
};

struct cell {
    const char *text; /* trimmed, and ended by NUL */
    size_t length;
};

struct listing_row {
    const char *file;
    long line;
    uint64_t present;               /* LISTING_BIT() of each id that the table has */
    int width;                      /* how many columns it has, used or not */
    bool ambiguous;                 /* the cells are one of several ways to read the row */
    struct cell cells[LISTING_IDS]; /* by id; empty for columns that are not present */
};

typedef bool listing_visitor(const struct listing_row *row, void *context, GError **error);

struct listing_format {
    const char *command; /* "sacct" */
    const char *advice;  /* ends each error: how to make a file that can be read */
    const struct listing_column *columns;
    size_t column_count;
    const char *headerless;     /* the columns of a table with no header, with commas; or NULL */
    const char *without_header; /* advice in its place where no header is found; or NULL */
    const char *last_line;      /* nothing is read from this line on; or NULL */
    listing_visitor *visit_header, *visit_row;
    void *context;
};

/* Visits each table's header and rows. Lines that cannot be read as rows are named in a note, and
 * counted in `lost` if they look like parts of rows. */
bool listing_read(struct line_reader *reader, const struct listing_format *format,
                  struct records *records, long *lost, GError **error);

/* Where --json output keeps a column's value. Of several paths for one id, the first found wins. */
struct listing_path {
    int id;
    const char *path;
};

/* Fills the cells and `present` from a JSON item. The cells point into `storage`. */
void listing_row_from_json(struct listing_row *row, const json_t *item,
                           const struct listing_path *paths, size_t count, GString *storage);

/* Sets `error` to "FILE:LINE: NAME is 'VALUE', which is not EXPECTED", and returns false. */
bool listing_bad_value(const struct listing_row *row, const char *name, const char *value,
                       const char *expected, GError **error);

/* Decimal digits, with ".0" allowed after them. Empty is 0. */
bool listing_number(const char *text, uint32_t *number);

#endif
