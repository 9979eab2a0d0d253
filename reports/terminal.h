/* Text for people at a terminal or in cron's mail. */
#ifndef SWHY_TERMINAL_H
#define SWHY_TERMINAL_H

#include "audit/model/base.h"

#include <stdio.h>

enum { TERMINAL_COLUMNS = 100 };

/* A copy in which control characters, line breaks, changes of writing direction and bytes that are
 * not UTF-8 are spelled out: \n, \x1b, \u202e. Doing so twice changes nothing more. */
char *terminal_safe(const char *text);

/* Columns that safe text takes. */
int terminal_width(const char *text);

/* Appends `label`, padded to `indent` columns, then `text` wrapped at TERMINAL_COLUMNS with that
 * hanging indent, then a line break. `text` is made safe. `label` is ours, and may be styled. */
void terminal_wrap(GString *out, const char *label, int indent, const char *text);

/* One safe line, however long. */
void terminal_print_line(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether `stream` is a terminal that understands escape sequences. */
bool terminal_is_interactive(FILE *stream);

enum terminal_style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_GREEN, STYLE_YELLOW };

/* The sequence that starts a style; "" unless `stream` is interactive and NO_COLOR is empty. */
const char *terminal_style(FILE *stream, enum terminal_style style);

#endif
