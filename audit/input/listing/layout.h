/* The columns and the delimiter of one listing, and how they cut a line into values. */
#ifndef SWHY_LISTING_LAYOUT_H
#define SWHY_LISTING_LAYOUT_H

#include "audit/input/listing.h"

enum { LAYOUT_MAX_COLUMNS = 256, LAYOUT_MAX_DELIMITER = 32 };

/* Part of a line. */
struct span {
    const char *start, *end;
};

struct layout {
    const struct listing_column *columns[LAYOUT_MAX_COLUMNS];
    int count;
    char delimiter[LAYOUT_MAX_DELIMITER + 1]; /* "" for columns of fixed width */
    size_t edges[LAYOUT_MAX_COLUMNS + 1];     /* where those begin */
    bool quoted;                              /* a spreadsheet may have saved it */
};

/* False if `line` is not a header of `format`. */
bool layout_from_header(struct layout *layout, const struct listing_format *format,
                        const char *line);
/* False unless `ruler` is the line of dashes under the header of fixed-width output. */
bool layout_from_ruler(struct layout *layout, const struct listing_format *format,
                       const char *header, const char *ruler);
/* From format.headerless, with the delimiter that suits the first row. */
bool layout_from_names(struct layout *layout, const struct listing_format *format,
                       struct span first_row, GError **error);

/* Cuts `text` at every delimiter, into `pieces` (struct span). Returns how many there are, but
 * stops counting at a number that no row can reach. */
int layout_split(const struct layout *layout, struct span text, GArray *pieces);

struct span span_trim(struct span span);

#endif
