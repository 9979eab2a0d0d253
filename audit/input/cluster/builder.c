#include "audit/input/cluster/builder.h"

#include <string.h>

#include "audit/input/cluster/parts.h"

struct builder *builder_create(const char *release)
{
    struct builder *builder = g_new(struct builder, 1);
    *builder = (struct builder){
        .cluster = cluster_create(),
        .strings = g_string_chunk_new(4096),
        .stanzas = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new(),
        .nodes = g_ptr_array_new(),
        .node_sets = g_hash_table_new(g_str_hash, g_str_equal),
        .partitions = g_ptr_array_new(),
        .topology = g_ptr_array_new(),
        .licenses = g_ptr_array_new(),
        .devices = g_ptr_array_new(),
        .node_stanzas = g_ptr_array_new(),
    };
    builder->release = g_string_chunk_insert(builder->strings, release ? release : "");
    return builder;
}

void builder_destroy(struct builder *builder)
{
    if (!builder)
        return;
    GPtrArray *arrays[] = {builder->stanzas,    builder->notes,       builder->nodes,
                           builder->partitions, builder->topology,    builder->licenses,
                           builder->devices,    builder->node_stanzas};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_hash_table_unref(builder->node_sets);
    g_string_chunk_free(builder->strings);
    g_clear_error(&builder->fault);
    cluster_destroy(builder->cluster);
    g_free(builder);
}

static struct stanza *keep_line(struct builder *builder, const struct config_line *line,
                                GError **error)
{
    if (builder->stanzas->len == BUILDER_MAX_LINES) {
        set_error(error, "the description has more than %d lines", BUILDER_MAX_LINES);
        return NULL;
    }
    /* Quotes around a whole line would make its settings part of a name. */
    const struct config_pair *first = line->pairs;
    if (g_str_has_suffix(first->key, "Name") && strchr(first->value, '=')) {
        set_error(error, "%s=\"%.60s\" is not a name; only a value may be quoted", first->key,
                  first->value);
        return NULL;
    }
    struct stanza *stanza = stanza_create(line, builder->strings);
    stanza->fault = &builder->fault;
    g_ptr_array_add(builder->stanzas, stanza);
    return stanza;
}

static bool hides(const struct stanza *later, const struct stanza *earlier)
{
    enum { MOST_KEYS = 64 };
    bool hidden = earlier->line.count < MOST_KEYS;
    for (size_t i = 0; hidden && i < earlier->line.count; i++)
        hidden = config_line_get(&later->line, earlier->line.pairs[i].key);
    return hidden;
}

/* DEFAULT lines accumulate, and apply only to the lines after them. */
static bool add_with_defaults(struct stanza *stanza, GPtrArray *list,
                              const struct stanza **defaults, GError **error)
{
    stanza->earlier = stanza->observed ? NULL : *defaults;
    if (stanza->observed || g_ascii_strcasecmp(stanza_name(stanza), "DEFAULT") != 0) {
        g_ptr_array_add(list, stanza);
        return true;
    }
    while (stanza->earlier && hides(stanza, stanza->earlier))
        stanza->earlier = stanza->earlier->earlier;
    *defaults = stanza;
    int count = 0;
    for (const struct stanza *line = stanza; line; line = line->earlier)
        count++;
    return count <= BUILDER_MAX_DEFAULTS ||
           set_error(error, "more than %d DEFAULT lines are in force", BUILDER_MAX_DEFAULTS);
}

static bool is_any(const struct stanza *stanza, const char *const *keys)
{
    while (*keys && !stanza_is(stanza, *keys))
        keys++;
    return *keys;
}

static bool file_stanza(struct builder *builder, struct stanza *stanza, GError **error)
{
    static const char *const topology[] = {"TopologyName", "SwitchName",      "BlockName",
                                           "BlockSizes",   "AggregatedBlock", NULL};
    static const char *const unused[] = {"DownNodes", "FrontendName", "PowerAction", "RingName",
                                         NULL};
    if (stanza_is(stanza, "NodeName"))
        return add_with_defaults(stanza, builder->nodes, &builder->node_defaults, error);
    if (stanza_is(stanza, "PartitionName"))
        return add_with_defaults(stanza, builder->partitions, &builder->partition_defaults, error);
    if (stanza_is(stanza, "NodeSet")) {
        g_hash_table_insert(builder->node_sets, (char *)stanza_name(stanza), stanza);
    } else if (stanza_is(stanza, "LicenseName")) {
        g_ptr_array_add(builder->licenses, stanza);
    } else if (is_any(stanza, topology)) {
        g_ptr_array_add(builder->topology, stanza);
    } else if (!is_any(stanza, unused)) {
        stanza->earlier = builder->settings;
        builder->settings = stanza;
    }
    return true;
}

bool builder_add(const struct config_line *line, void *builder, GError **error)
{
    struct stanza *stanza = keep_line(builder, line, error);
    return stanza && file_stanza(builder, stanza, error);
}

bool builder_add_observed(const struct config_line *line, struct builder *builder, GError **error)
{
    struct stanza *stanza = keep_line(builder, line, error);
    if (!stanza)
        return false;
    stanza->observed = true;
    return file_stanza(builder, stanza, error);
}

bool builder_add_device(const struct config_line *line, void *builder, GError **error)
{
    struct stanza *stanza = keep_line(builder, line, error);
    if (!stanza)
        return false;
    stanza->fault = NULL;
    g_ptr_array_add(((struct builder *)builder)->devices, stanza);
    return true;
}

bool builder_has_cluster(const struct builder *builder)
{
    return stanza_text(builder->settings, "ClusterName") || builder->nodes->len ||
           builder->partitions->len || builder->topology->len;
}

bool builder_wants_topology(const struct builder *builder)
{
    return stanza_mentions(builder->settings, "TopologyPlugin", "tree") ||
           stanza_mentions(builder->settings, "TopologyPlugin", "block");
}

void builder_note(struct builder *builder, const char *format, ...)
{
    if (builder->notes->len == BUILDER_MAX_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(builder->notes,
                    cluster_own(builder->cluster, g_strdup_vprintf(format, arguments)));
    va_end(arguments);
}

const char *builder_keep(struct builder *builder, const char *text)
{
    return text ? cluster_own(builder->cluster, g_strdup(text)) : NULL;
}

const char *builder_keep_lower(struct builder *builder, const char *text)
{
    return text ? cluster_own(builder->cluster, g_ascii_strdown(text, -1)) : NULL;
}

static const char *const *keep_pointers(struct builder *builder, const GPtrArray *items)
{
    if (!items->len)
        return NULL;
    void *list = cluster_own(builder->cluster, g_new0(char *, items->len + 1));
    return memcpy(list, items->pdata, items->len * sizeof(char *));
}

const char *const *builder_keep_list(struct builder *builder, const char *text)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (char *rest = (char *)builder_keep(builder, text); rest;) {
        char *item = g_strstrip(strsep(&rest, ","));
        if (*item)
            g_ptr_array_add(items, item);
    }
    builder->members += text ? strlen(text) / sizeof(char *) + items->len : 0;
    return keep_pointers(builder, items);
}

void *builder_keep_array(struct builder *builder, GArray *array, int *count)
{
    *count = (int)array->len;
    return cluster_own(builder->cluster, g_array_free(array, FALSE));
}

const int *builder_keep_indexes(struct builder *builder, GArray *indexes, int *count)
{
    g_array_sort(indexes, compare_ints);
    int *data = ARRAY_DATA(indexes, int);
    guint kept = 0;
    for (guint i = 0; i < indexes->len; i++)
        if (!kept || data[i] != data[kept - 1])
            data[kept++] = data[i];
    return builder_keep_array(builder, g_array_set_size(indexes, kept), count);
}

bool builder_spend(struct builder *builder, const struct stanza *stanza, size_t members)
{
    builder->members += members;
    if (builder->members > BUILDER_MAX_MEMBERS)
        stanza_fail(stanza, NULL, "the lists hold more than %d names in all", BUILDER_MAX_MEMBERS);
    return !builder->fault && builder->members <= BUILDER_MAX_MEMBERS;
}

void builder_visit(struct builder *builder, const struct stanza *stanza, const char *key,
                   hostlist_visitor *visit, void *context)
{
    const char *list = stanza_text(stanza, key);
    g_autoptr(GError) error = NULL;
    size_t count = 0;
    if (list && !hostlist_count(list, &count, &error))
        stanza_fail(stanza, key, "%s", error->message);
    else if (list && builder_spend(builder, stanza, count))
        hostlist_visit(list, visit, context, NULL);
}

struct cluster *builder_finish(struct builder *builder, const char *source, GError **error)
{
    build_settings(builder);
    build_nodes(builder);
    check_devices(builder);
    g_autoptr(GHashTable) topologies = build_topologies(builder);
    build_partitions(builder, topologies);
    if (builder->fault) {
        g_propagate_error(error, g_steal_pointer(&builder->fault));
        return NULL;
    }
    builder->cluster->source = builder_keep(builder, source);
    builder->cluster->notes = keep_pointers(builder, builder->notes);
    return g_steal_pointer(&builder->cluster);
}
