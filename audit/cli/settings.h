/* The value of each option, by its long name, from wherever it was set. */
#ifndef SWHY_SETTINGS_H
#define SWHY_SETTINGS_H

#include "audit/cli/option.h"
#include "audit/model/filter.h"

/* A higher layer hides the lower ones. */
enum settings_layer { LAYER_UNSET, LAYER_ALL_CLUSTERS, LAYER_CLUSTER, LAYER_COMMAND_LINE };

struct settings;

struct settings *settings_create(void);
/* Accepts NULL. */
void settings_destroy(struct settings *settings);

/* Where a value comes from. */
struct settings_origin {
    enum settings_layer layer;
    const char *cluster; /* for LAYER_CLUSTER, in lower case */
    const char *label;   /* for errors: "--mode" or "/etc/swhy.conf:3: mode" */
};

/* Replaces the layer's value, or adds to it if the option repeats. A flag is "yes" or "no". */
void settings_set(struct settings *settings, const struct option_spec *option, const char *value,
                  const struct settings_origin *origin);

/* From now on the section for `cluster` applies; for NULL, none does. */
void settings_select_cluster(struct settings *settings, const char *cluster);
/* As selected, in lower case, or NULL. */
const char *settings_cluster(const struct settings *settings);
/* The clusters (char *) that have a section. Borrowed. */
const GPtrArray *settings_sections(const struct settings *settings);
/* Whether -M names several clusters, or all. */
bool settings_several_clusters(const struct settings *settings);

/* Results below belong to the settings. An option that the command lacks is unset. */

enum settings_layer settings_layer(const struct settings *settings, const char *name);
/* NULL if unset. */
const char *settings_text(const struct settings *settings, const char *name);
/* Ends in NULL; NULL if unset or empty. */
const char *const *settings_list(const struct settings *settings, const char *name);
bool settings_flag(const struct settings *settings, const char *name);
struct filter settings_filter(const struct settings *settings);
/* --threads or its default. main() has checked it. */
int settings_threads(const struct settings *settings);

/* These leave `value` alone if the option is unset, and set a usage error if it is malformed. */
bool settings_integer(const struct settings *settings, const char *name, int64_t min, int64_t max,
                      int64_t *value, GError **error);
/* Seconds, from "90", "90s", "30m", "1h30m", "2days" or Slurm's "1:30:00" and "2-0". */
bool settings_duration(const struct settings *settings, const char *name, int64_t *value,
                       GError **error);

/* Sets a usage error that says where the option was set, its value and `format`; returns false. */
bool settings_refuse(const struct settings *settings, const char *name, GError **error,
                     const char *format, ...) G_GNUC_PRINTF(4, 5);

#endif
