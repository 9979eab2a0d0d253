/* Finds which delimiters of a row belong to its values, from what each column can hold. */
#ifndef SWHY_LISTING_REPAIR_H
#define SWHY_LISTING_REPAIR_H

#include "audit/input/listing/layout.h"

bool shape_fits(enum shape shape, struct span value);
/* For errors: "a whole number". */
const char *shape_description(enum shape shape);
/* Whether values may hold line breaks. */
bool shape_is_free(enum shape shape);

/* Joins `count` pieces into one cell for each column. False if no way of doing so suits the
 * columns. `ambiguous` says that another way, as good, gives a column that matters another value.
 */
bool listing_repair(const struct layout *layout, const struct span *pieces, int count,
                    struct span *cells, bool *ambiguous);

#endif
