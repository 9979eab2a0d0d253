/* An answer in words, laid out in labelled lines. The text, JSON and HTML writers all take their
 * sentences from here. */
#ifndef SWHY_PASSAGE_H
#define SWHY_PASSAGE_H

#include "audit/model/base.h"

#include <stdio.h>

enum line_kind {
    LINE_VERDICT, /* a paragraph of its own */
    LINE_TEXT,
    LINE_ITEM,    /* under a line of text. Its cells line up with those of its neighbours */
    LINE_ROW,     /* the same, but not under anything */
    LINE_COMMAND, /* under a line of text; never wrapped */
};

enum { LINE_CELLS = 6 };

/* Strings are the passage's, or outlive it. */
struct line {
    enum line_kind kind;
    const char *label;             /* "Blocker"; neighbours with the same one show it once */
    const char *cells[LINE_CELLS]; /* short, before the text; NULL ends them */
    const char *text;
    const char *mark;   /* "certain" or "inferred", or NULL */
    const char *colour; /* a cause or capacity class, or NULL */
};

struct passage {
    GArray *lines;
    GStringChunk *strings;
};

void passage_init(struct passage *passage);
void passage_clear(struct passage *passage);

/* A string that lasts as long as the passage. */
const char *passage_say(struct passage *passage, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same from a GString, which is freed. */
const char *passage_keep(struct passage *passage, GString *text);

void passage_add(struct passage *passage, struct line line);
void passage_text(struct passage *passage, const char *label, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Within TERMINAL_COLUMNS, safe for a terminal, and in colour only on one. */
void passage_print(const struct passage *passage, FILE *stream);

#endif
