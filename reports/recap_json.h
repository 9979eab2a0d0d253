/* report.json, as schemas/report.md describes it. */
#ifndef SWHY_RECAP_JSON_H
#define SWHY_RECAP_JSON_H

#include "audit/tally/recap.h"

#define RECAP_FILE "report.json"

/* Members may be added within a version. A reader refuses a later one. */
enum { RECAP_FORMAT_VERSION = 1 };

/* The file's content. The caller frees it. */
GString *recap_json_format(const struct recap *recap);

/* Reads RECAP_FILE in `folder`. NULL on failure. */
struct recap *recap_json_read(const char *folder, GError **error);
/* The same from text. `name` is for errors. */
struct recap *recap_json_parse(const char *json, const char *name, GError **error);

#endif
