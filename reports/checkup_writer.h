/* swhy check's output (docs/check.md). */
#ifndef SWHY_CHECKUP_WRITER_H
#define SWHY_CHECKUP_WRITER_H

#include "audit/advice/checkup.h"

#include <stdio.h>

void checkup_print_text(FILE *stream, const struct checkup *checkup);
void checkup_print_json(FILE *stream, const struct checkup *checkup);

#endif
