/* The inside of the builder, shared by the files that each build one part of the cluster. They
 * report a bad value through its stanza, and go on with a harmless one. */
#ifndef SWHY_CLUSTER_PARTS_H
#define SWHY_CLUSTER_PARTS_H

#include "audit/input/cluster/builder.h"
#include "audit/input/cluster/stanza.h"
#include "audit/model/hostlist.h"

struct builder {
    struct cluster *cluster;
    const char *release;
    GError *fault;
    GStringChunk *strings;
    GPtrArray *stanzas; /* all that were added, in order */
    GPtrArray *notes;
    const struct stanza *settings, *node_defaults, *partition_defaults; /* the latest of each */
    /* Of const struct stanza *. */
    GPtrArray *nodes, *partitions, *topology, *licenses, *devices;
    GHashTable *node_sets;   /* by name */
    GPtrArray *node_stanzas; /* for each of the cluster's nodes; NULL where only a name is known */
    size_t members;
};

/* In the order in which they must run. */
void build_settings(struct builder *builder);
void build_nodes(struct builder *builder);
void check_devices(struct builder *builder);
/* Returns each topology's index, or NONE for a flat one, by name; "" names the cluster's own. */
GHashTable *build_topologies(struct builder *builder);
void build_partitions(struct builder *builder, GHashTable *topologies);

enum partition_state partition_state_read(const struct stanza *stanza);
unsigned preempt_mode_read(const struct stanza *stanza, unsigned absent);

/* Copies that belong to the cluster. */
const char *builder_keep(struct builder *builder, const char *text);
const char *builder_keep_lower(struct builder *builder, const char *text);
/* The items of a comma list, or NULL if there are none. */
const char *const *builder_keep_list(struct builder *builder, const char *text);
/* Frees `array`, and returns its elements. */
void *builder_keep_array(struct builder *builder, GArray *array, int *count);
/* Frees `indexes` (int), and returns them in ascending order, each once. */
const int *builder_keep_indexes(struct builder *builder, GArray *indexes, int *count);

/* Counts work against BUILDER_MAX_MEMBERS. False once anything has failed. */
bool builder_spend(struct builder *builder, const struct stanza *stanza, size_t members);
/* Visits the names in the host list that `key` holds, if any. */
void builder_visit(struct builder *builder, const struct stanza *stanza, const char *key,
                   hostlist_visitor *visit, void *context);

#endif
