/* The forms of scontrol's output. Each is visited as records in the words of the text form, with
 * one record for each setting of `show config`. */
#ifndef SWHY_SCONTROL_FORMS_H
#define SWHY_SCONTROL_FORMS_H

#include "audit/input/config_file.h"
#include "audit/input/line_reader.h"

/* `known` is set if the input is scontrol's, even if it lists nothing. */
bool scontrol_text_visit(struct line_reader *reader, config_visitor *visit, void *context,
                         bool *known, GError **error);
bool scontrol_json_visit(struct line_reader *reader, config_visitor *visit, void *context,
                         bool *known, GError **error);

#endif
