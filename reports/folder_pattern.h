/* Names of output folders, such as "/srv/swhy/{cluster}/%G-W%V". */
#ifndef SWHY_FOLDER_PATTERN_H
#define SWHY_FOLDER_PATTERN_H

#include "audit/model/base.h"

#define FOLDER_PATTERN_CLUSTER "{cluster}"

/* Expands {cluster}, and strftime's patterns for `start` in local time. `cluster` may be NULL.
 * The caller frees the result. */
char *folder_pattern_expand(const char *pattern, const char *cluster, int64_t start);

/* The folder of the period just before `window`, whether or not it exists: as many whole months,
 * whole days or seconds earlier. NULL if the pattern gives both periods the same name. */
char *folder_pattern_previous(const char *pattern, const char *cluster, struct period window);

#endif
