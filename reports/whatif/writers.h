/* The output of swhy whatif (schemas/whatif.md). */
#ifndef SWHY_WHATIF_WRITERS_H
#define SWHY_WHATIF_WRITERS_H

#include "audit/tally/comparison.h"

/* The caller frees these. */
GString *whatif_text(const struct comparison *comparison);
GString *whatif_page(const struct comparison *comparison);

/* Into a directory that exists. */
bool whatif_csv_write(const struct comparison *comparison, const char *directory, GError **error);

#endif
