#include "audit/input/topology_yaml.h"

#include <errno.h>
#include <stdio.h>
#include <yaml.h>

enum { MAX_BYTES = 4 << 20, MAX_DEPTH = 32 };

struct walk {
    yaml_document_t document;
    const char *path;
    config_visitor *visit;
    void *context;
    GError **error;
};

static const char *scalar(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

/* NULL if `map` is no mapping or lacks `key`. */
static const yaml_node_t *member(struct walk *walk, const yaml_node_t *map, const char *key)
{
    if (!map || map->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
         pair++)
        if (g_str_equal(scalar(yaml_document_get_node(&walk->document, pair->key)), key))
            return yaml_document_get_node(&walk->document, pair->value);
    return NULL;
}

/* NULL if `list` is no sequence or is shorter. */
static const yaml_node_t *item(struct walk *walk, const yaml_node_t *list, ptrdiff_t index)
{
    if (!list || list->type != YAML_SEQUENCE_NODE ||
        index >= list->data.sequence.items.top - list->data.sequence.items.start)
        return NULL;
    return yaml_document_get_node(&walk->document, list->data.sequence.items.start[index]);
}

/* A scalar, or a sequence of them joined by commas. */
static char *joined(struct walk *walk, const yaml_node_t *node)
{
    GString *text = g_string_new(scalar(node));
    for (ptrdiff_t i = 0; item(walk, node, i); i++)
        g_string_append_printf(text, "%s%s", i ? "," : "", scalar(item(walk, node, i)));
    return g_string_free(text, FALSE);
}

static bool emit(struct walk *walk, const yaml_node_t *node, const struct config_pair *pairs,
                 size_t count)
{
    struct config_line line = {walk->path, (int)node->start_mark.line + 1, pairs, count};
    if (*pairs->value ? walk->visit(&line, walk->context, walk->error)
                      : set_error(walk->error, "this entry has no name"))
        return true;
    g_prefix_error(walk->error, "%s, line %d: ", line.file, line.number);
    return false;
}

static bool walk_parts(struct walk *walk, const yaml_node_t *parts, const char *name_key,
                       const char *line_key)
{
    const yaml_node_t *part = NULL;
    for (ptrdiff_t i = 0; (part = item(walk, parts, i)); i++) {
        g_autofree char *nodes = joined(walk, member(walk, part, "nodes"));
        g_autofree char *children = joined(walk, member(walk, part, "children"));
        struct config_pair pairs[] = {{line_key, scalar(member(walk, part, name_key))},
                                      {"Nodes", nodes},
                                      {"Switches", children}};
        if (!emit(walk, part, pairs, G_N_ELEMENTS(pairs)))
            return false;
    }
    return true;
}

static bool walk_topology(struct walk *walk, const yaml_node_t *entry)
{
    static const char *const kinds[] = {"tree", "block", "ring", "torus3d", "flat"};
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(kinds) - 1 && !member(walk, entry, kinds[kind]))
        kind++;
    const yaml_node_t *body = member(walk, entry, kinds[kind]);
    g_autofree char *sizes = joined(walk, member(walk, body, "block_sizes"));
    struct config_pair heading[] = {{"TopologyName", scalar(member(walk, entry, "topology"))},
                                    {"Kind", kinds[kind]},
                                    {"Default", scalar(member(walk, entry, "cluster_default"))},
                                    {"BlockSizes", sizes}};
    return emit(walk, entry, heading, G_N_ELEMENTS(heading)) &&
           walk_parts(walk, member(walk, body, "switches"), "switch", "SwitchName") &&
           walk_parts(walk, member(walk, body, "blocks"), "block", "BlockName");
}

static bool walk_document(struct walk *walk)
{
    const yaml_node_t *root = yaml_document_get_root_node(&walk->document);
    bool ok =
        item(walk, root, 0) || set_error(walk->error, "%s is not a list of topologies", walk->path);
    for (ptrdiff_t i = 0; ok && item(walk, root, i); i++)
        ok = walk_topology(walk, item(walk, root, i));
    yaml_document_delete(&walk->document);
    return ok;
}

static bool fail_to_parse(const yaml_parser_t *parser, const char *path, GError **error)
{
    return set_error(error, "%s, line %zu: %s", path, parser->problem_mark.line + 1,
                     parser->problem ? parser->problem : "not YAML");
}

/* libyaml's time grows with the square of the nesting, and aliases multiply a document's size. */
static bool check_shape(yaml_parser_t *parser, const char *path, GError **error)
{
    int depth = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return fail_to_parse(parser, path, error);
        size_t line = event.start_mark.line + 1;
        type = event.type;
        yaml_event_delete(&event);
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        if (type == YAML_ALIAS_EVENT)
            return set_error(error, "%s, line %zu: aliases are not read", path, line);
        if (depth > MAX_DEPTH)
            return set_error(error, "%s, line %zu: nested more than %d deep", path, line,
                             MAX_DEPTH);
        if (parser->offset > MAX_BYTES)
            return set_error(error, "%s is larger than %d MiB", path, MAX_BYTES >> 20);
    }
    return true;
}

static void start_parser(yaml_parser_t *parser, FILE *stream)
{
    fseek(stream, 0, SEEK_SET);
    yaml_parser_initialize(parser);
    yaml_parser_set_input_file(parser, stream);
}

bool topology_yaml_read(const char *path, config_visitor *visit, void *context, GError **error)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return set_error(error, "cannot read %s: %s", path, g_strerror(errno));
    struct walk walk = {.path = path, .visit = visit, .context = context, .error = error};
    yaml_parser_t parser;
    start_parser(&parser, stream);
    bool ok = check_shape(&parser, path, error);
    yaml_parser_delete(&parser);
    start_parser(&parser, stream);
    ok = ok && (yaml_parser_load(&parser, &walk.document) ? walk_document(&walk)
                                                          : fail_to_parse(&parser, path, error));
    yaml_parser_delete(&parser);
    fclose(stream);
    return ok;
}
