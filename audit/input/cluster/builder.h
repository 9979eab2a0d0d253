/* Makes a cluster from lines of Key=Value pairs, whichever file or command they came from. */
#ifndef SWHY_CLUSTER_BUILDER_H
#define SWHY_CLUSTER_BUILDER_H

#include "audit/input/config_file.h"
#include "audit/model/cluster.h"

enum {
    BUILDER_MAX_NODES = 500000,
    BUILDER_MAX_NOTES = 20,
    BUILDER_MAX_GRES = 256, /* on one node */
    BUILDER_MAX_LINES = 1000000,
    BUILDER_MAX_DEFAULTS = 1000,    /* DEFAULT lines in force at once */
    BUILDER_MAX_MEMBERS = 20000000, /* names in all the lists together */
};

struct builder;

/* `release` is as for slurm_conf_read(). */
struct builder *builder_create(const char *release);
/* Accepts NULL. */
void builder_destroy(struct builder *builder);

/* A config_visitor for the lines of slurm.conf and topology.conf. One more kind of line stands for
 * an entry of topology.yaml: "TopologyName=x Kind=tree Default=YES" owns the lines after it. */
bool builder_add(const struct config_line *line, void *builder, GError **error);
/* The same for a record of scontrol's, which replaces what was said of that thing before. */
bool builder_add_observed(const struct config_line *line, struct builder *builder, GError **error);
/* A config_visitor for the lines of gres.conf. */
bool builder_add_device(const struct config_line *line, void *builder, GError **error);

/* Whether the lines so far name a cluster, or describe nodes, partitions or a topology. */
bool builder_has_cluster(const struct builder *builder);
/* Whether TopologyPlugin, as given so far, reads topology.conf. */
bool builder_wants_topology(const struct builder *builder);

/* Adds a sentence to the cluster's notes, unless there are too many to read. */
void builder_note(struct builder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Call once. Returns NULL on failure. */
struct cluster *builder_finish(struct builder *builder, const char *source, GError **error);

#endif
