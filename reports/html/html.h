/* One page that needs no other file, no network and no JavaScript.
 * Whatever a `format` produces is text, and is escaped. A `tag` is ours, and is not.
 * page.css lists the classes. */
#ifndef SWHY_HTML_H
#define SWHY_HTML_H

#include "audit/model/figure.h"

/* Everything up to and including the heading. html_end() finishes the page. */
GString *html_begin(const char *title, const char *subtitle);
void html_end(GString *page);

/* Safe between tags and in a quoted attribute. See terminal_safe() for unprintable bytes. */
void html_text(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A whole element. `tag` may have attributes: "p class=\"note\"". */
void html_element(GString *page, const char *tag, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* `question` stands beside the title, and may be NULL. */
void html_section_begin(GString *page, const char *id, const char *title, const char *question);
void html_section_end(GString *page);

/* Links to files beside the page, named in a list with spaces. Nothing for NULL. */
void html_file_links(GString *page, const char *files);

/* A small square and a name. A colour is the name of a cause, capacity class or remedy, or "a" to
 * "g" for anything else. */
void html_swatch(GString *page, const char *colour, const char *name);

/* For people: "kept for other jobs" for "priority_reservation". `name` is that of a cause or a
 * capacity class; any other is returned as it is. */
const char *html_label(const char *name);

/* A headline figure. Put these inside <div class="cards">. `note` may be NULL. */
void html_card(GString *page, const char *value, const char *label, const char *note);

#endif
